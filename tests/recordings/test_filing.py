from pathlib import PurePosixPath

import pytest

from annotation.domain.errors import UserError
from annotation.recordings.filing import file_away
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import as_frames


def filing_of(paths, clips=(), **options):
    return file_away(map(PurePosixPath, paths.split()), FootageOptions(**options), clips, lambda *pair: False)


def filed(paths, clips=(), **options):
    return " ".join("/".join(one.key) for one in filing_of(paths, clips, **options).recordings)


@pytest.mark.parametrize(
    ("paths", "clips"),
    [
        ("d/anna/p1.mp4 d/anna/p2.mp4 d/s2/take1.mov", "anna/p1 anna/p2 s2/take1"),
        ("s1/take1_front.mp4 s1/take2_front.mp4", "s1/take1_front s1/take2_front"),
        ("anna/01_smile.mp4 anna/02_frown.mp4", "anna/01_smile anna/02_frown"),
        ("anna/IMG_0001.MOV anna/IMG_0002.MOV", "anna/IMG_0001 anna/IMG_0002"),
        ("sub01/EP02_01f.avi sub01/EP03_01f.avi", "sub01/EP02_01f sub01/EP03_01f"),
        ("flat/P01_task1.mp4 flat/P01_task2.mp4 flat/P02_task1.mp4", "P01/task1 P01/task2 P02/task1"),
        ("wave1/pain-sub-07.mp4 wave1/P8.mp4", "P8/P8 sub-07/pain"),
        ("flat/101_heat.mp4 flat/102_heat.mp4", "101/heat 102/heat"),
        ("flat/anna_smile.mp4 flat/ben_smile.mp4", "/anna_smile /ben_smile"),
        ("flat/P01_a.mp4 flat/pilot.mp4", "/pilot P01/a"),
        ("deep/P01/session1/a.mp4 deep/anna/day2/a.mp4", "anna/day2_a P01/session1_a"),
        ("d/videos/anna/a.mp4 d/london/P02/a.mp4", "anna/a P02/london_a"),
        ("P01/session1/a.mp4", "P01/session1_a"),
        ("d/P01/PRIVATE/AVCHD/BDMV/STREAM/00000.MTS d/ben/DCIM/100CANON/MVI_1.MP4", "ben/MVI_1 P01/00000"),
        ("PRIVATE/AVCHD/BDMV/STREAM/00000.MTS loose.mp4", "/00000 /loose"),
        ("ck/S005/001/x_1.png ck/S005/001/x_2.png ck/S005/001/x_3.png", "S005/001"),
        ("d/s1/a/1_720p.png d/s1/a/2_720p.png d/s1/a/3_720p.png", "s1/a"),
        ("d/P01_a/1.jpg d/P01_a/2.jpg d/P01_a/3.jpg", "P01/a"),
        (
            "d/anna/a1.bmp d/anna/a2.bmp d/anna/a3.bmp d/anna/b1.bmp d/anna/b2.bmp d/anna/b3.bmp",
            "anna/a anna/b",
        ),
    ],
)
def test_recordings_are_filed_by_their_paths_and_an_unclear_subject_is_left_open(paths, clips):
    assert filed(paths) == clips


def test_a_pattern_or_a_subject_settles_what_is_open():
    assert filed("flat/anna_big_smile.mp4", names="{subject}_{clip}") == "anna/big_smile"
    assert filed("d/pain/anna.mp4 d/other.mp4", names="{clip}/{subject}") == "anna/pain other/d"
    assert filed("d/2024-anna.mp4 d/pilot.mp4", names="*-{subject}") == "/pilot anna/2024-anna"
    assert filed("d/a_1.mp4 d/b_1.mp4", subject="anna") == "anna/a_1 anna/b_1"


def test_a_flat_folder_that_is_already_a_subject_stays_one():
    assert filed("flat/P01_a.mp4 flat/P02_a.mp4", {("flat", "P01_a")}) == "flat/P01_a flat/P02_a"


def test_side_files_go_with_their_video_however_spelled_and_all_others_are_named():
    used = "s1/Take1.MP4 s1/take1.TextGrid s1/take1.txt s1/TAKE1.wav s1/zoe\u0308.mov s1/zo\u00eb.eaf"
    others = "s1/Take1.THM s1/take1.lab s1/take1.odd s1/take1_notes.txt s1/face.png s1/labels.csv"
    filing = filing_of(f"{used} {others} s1/.DS_Store")
    assert {str(path) for path in filing.left_out} == set(others.split())
    take, zoe = filing.recordings
    assert [path.name for path in (take.sound, *take.beside)] == ["TAKE1.wav", "take1.txt", "take1.TextGrid"]
    assert (zoe.name, zoe.beside[0].suffix) == ("zo\u00eb", ".eaf")


def test_a_textgrid_goes_to_a_clip_that_the_study_already_has():
    assert filed("d/s1/a.TextGrid d/s1/b.TextGrid", {("s1", "a")}) == "s1/a"


def test_a_missing_picture_does_not_shift_the_frames_after_it():
    frames, notes = as_frames([PurePosixPath(f"{number}.png") for number in (11, 8, 9, 12)])
    assert [frame.stem for frame in frames] == ["8", "9", "9", "11", "12"]
    assert "the first is number 10" in notes[1]
    assert not filing_of("d/IMG_1.jpg d/IMG_2.jpg d/IMG_90.jpg").recordings


@pytest.mark.parametrize(
    "options", [{"names": "{clip}"}, {"picture_rate": "0"}, {"picture_rate": "1/0"}, {"sound_track": "0"}]
)
def test_an_option_that_makes_no_sense_is_refused(options):
    with pytest.raises(UserError):
        FootageOptions(**options)
