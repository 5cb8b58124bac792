import io
import wave

import cv2
import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotation.domain.errors import UserError
from annotation.imports.folders import look_through
from annotation.imports.videos import add_videos, filing_in_words
from annotation.media import stored
from annotation.media.alignment.transcript import words_of
from annotation.media.cutting import write_sound_beside
from annotation.media.frames import read_frames
from annotation.media.sound import sound_blocks
from annotation.models import Recording, Study
from annotation.recordings.options import FootageOptions
from tests.media.containers import FRAMES, numbered_frames, write_frames, write_video
from tests.numbered import numbered_pictures, read_number

TONE = 8000 * np.sin(np.arange(6400) / 5)
HIGHER = 8000 * np.sin(np.arange(6400) / 2)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "d/s1").mkdir(parents=True)
    return tmp_path / "d"


@pytest.fixture
def add(study, root):
    """Adds the folder's recordings as the command does, and returns what it says."""

    def add(**options):
        contents = look_through([root], FootageOptions(**options), study)
        said = list(filing_in_words(contents))
        add_videos(study, contents, False, said.append, lambda *step: None)
        return "\n".join(said)

    return add


def numbers_in(clip):
    return [read_number(picture) for picture in read_frames(clip.folder)]


def write_pictures(folder, suffix=".png", count=11):
    folder.mkdir(parents=True, exist_ok=True)
    for number, picture in enumerate(numbered_pictures(range(count), (161, 97))):
        cv2.imwrite(str(folder / f"frame{number + 1}{suffix}"), picture[..., ::-1])


def write_wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())


def write_parts(folder, name="h264.m2ts", packet=192):
    content = (whole := write_video(folder / name)).read_bytes()
    whole.unlink()
    third = len(content) // packet // 3 * packet
    for number, piece in enumerate(
        [content[:third], content[third : 2 * third], content[2 * third :], content]
    ):
        (folder / f"0000{number}{whole.suffix}").write_bytes(piece)


def sound_of(study):
    return pytest.approx(np.array(stored.read_sound(study.clips.get().folder)), abs=2)


def test_the_command_shows_who_is_filed_as_whom_and_a_preview_stores_nothing(db, root):
    for name in ("P01_task1.mp4", "P02_task1.odd"):
        write_frames(root / name, numbered_frames(2))
    (root / "notes.xyz").write_text("not a video")
    call_command("import", "new", root, preview=True, stdout=(out := io.StringIO()))
    for line in (
        "P02/task1  from d/P02_task1.odd",
        "Left out d/notes.xyz: not a video.",
        "It will take roughly",
    ):
        assert line in out.getvalue()
    assert not Study.objects.exists()


def test_the_command_asks_for_what_only_the_user_knows(db, root):
    write_pictures(root / "s1/a", count=3)
    with pytest.raises(CommandError, match=r"3 pictures in d/s1/a.*--picture-rate"):
        call_command("import", "new", root)
    for name in ("anna_smile.mp4", "ben_smile.mp4"):
        (root / name).touch()
    with pytest.raises(CommandError, match=r"whose recording d/anna_smile.mp4.*--names"):
        call_command("import", "new", root)


@pytest.mark.parametrize(("name", "packet"), [("h264.m2ts", 192), ("mpeg2.mpg", 2048)])
def test_split_parts_are_joined_without_a_lost_frame_and_the_next_take_is_not(study, root, add, name, packet):
    (stream := root / "P01/PRIVATE/AVCHD/BDMV/STREAM").mkdir(parents=True)
    write_parts(stream, name, packet)
    assert "3 parts were joined" in add()
    assert sorted(map(str, study.clips.all())) == ["P01/00000", "P01/00003"]
    assert numbers_in(study.clips.get(name="00000")) == list(range(FRAMES))
    assert "0 new, 2 unchanged" in add()


def test_a_later_part_by_itself_says_that_it_is_one(root, add):
    video = write_video(root / "s1/h264.m2ts")
    video.write_bytes(video.read_bytes()[video.stat().st_size // 384 * 192 :])
    assert "starts in the middle of a recording" in add()


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp"])
def test_numbered_pictures_become_frames_at_the_given_rate_with_no_loss(study, root, add, suffix):
    write_pictures(root / "S005/001", suffix)
    assert "Frame 0 is frame1." in add(picture_rate="30000/1001")
    clip = study.clips.get(subject__code="S005", name="001")
    assert numbers_in(clip) == list(range(11))
    assert stored.read_clock(clip.folder).edges == pytest.approx(np.arange(12) * 1001 / 30000)
    if suffix != ".jpg":
        assert (next(read_frames(clip.folder)) == next(numbered_pictures([0], (161, 97)))).all()
    assert "0 new, 1 unchanged" in add(picture_rate="30000/1001")


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_damaged_or_odd_sized_picture_is_named_and_nothing_is_stored(study, root, add, suffix):
    write_pictures(root / "s1/a", suffix, 4)
    odd = root / f"s1/a/frame3{suffix}"
    odd.write_bytes(odd.read_bytes()[: odd.stat().st_size // 2])
    with pytest.raises(UserError, match=f"{odd.name} is damaged"):
        add(picture_rate="25")
    cv2.imwrite(str(odd), np.zeros((8, 8, 3), np.uint8))
    with pytest.raises(UserError, match=f"{odd.name} has 8 × 8 pixels"):
        add(picture_rate="25")
    assert not study.subjects.exists()


def test_a_crashed_recording_says_how_much_it_holds(study, root, add):
    video = write_video(root / "s1/h264.mp4", options={"movflags": "frag_keyframe+empty_moov"})
    video.write_bytes(video.read_bytes()[: video.stat().st_size * 7 // 10])
    said, clip = add(), study.clips.get()
    assert f"What it holds is kept: {clip.frame_count} frames, {clip.duration:.1f} s." in said


@pytest.mark.parametrize(
    ("tracks", "options", "said"),
    [
        ([[TONE, -TONE]], {}, "cancel each other"),
        ([[0 * TONE], [TONE]], {}, "track 2 is used"),
        ([[TONE], [HIGHER]], {}, "track 1 is used: the first with sound"),
        ([[HIGHER], [TONE]], {"sound_track": "2"}, ""),
        ([[HIGHER, TONE]], {"sound_channel": "right"}, ""),
        ([[*[HIGHER] * 7, TONE]], {"sound_channel": "8"}, ""),
    ],
)
def test_the_sound_is_the_one_that_can_be_heard_or_was_chosen(study, root, add, tracks, options, said):
    write_frames(root / "s1/a.mkv", numbered_frames(10), tracks=tracks)
    assert said in add(**options)
    assert sound_of(study) == TONE


def test_importing_again_with_another_track_changes_the_sound_and_that_choice_stands(study, root, add):
    write_frames(root / "s1/a.mkv", numbered_frames(10), tracks=[[HIGHER], [TONE]])
    add()
    with pytest.raises(UserError, match="no sound track 3: the recording has 2"):
        add(sound_track="3")
    assert "Its sound was changed." in add(sound_track="2")
    assert "changed." not in add(sound_track="2").replace("unchanged", "") + add().replace("unchanged", "")
    assert sound_of(study) == TONE


def test_a_sound_file_beside_a_silent_video_is_its_sound_even_when_it_comes_later(study, root, add):
    write_frames(root / "s1/a.mp4", numbered_frames(10))
    (root / "s1/a.txt").write_text("bin blue")
    assert "as the video has no sound" in add()
    write_wav(root / "s1/a.wav", TONE)
    assert "Its sound is the file beside it" in add()
    assert (sound_of(study) == TONE, study.clips.get().recording.has_sound) == (True, True)


def test_a_sound_file_replaces_a_video_s_own_sound_only_when_chosen(study, root, add):
    write_frames(root / "s1/a.mkv", numbered_frames(10), tracks=[[HIGHER]])
    write_wav(root / "s1/a.wav", TONE)
    assert "beside it is not used" in add()
    assert sound_of(study) == HIGHER
    add(sound_track="file")
    assert sound_of(study) == TONE
    write_sound_beside(study.clips.get().folder, root / "copy.mkv")
    assert np.concatenate([*sound_blocks(root / "copy.wav", 16000)])[50:-50] == pytest.approx(
        TONE[50:-50], abs=80
    )


def test_the_same_video_under_two_subjects_is_stored_once(study, root, add):
    video = write_frames(root / "s1/a.mp4", numbered_frames(2))
    (root / "s2").mkdir()
    (root / "s2/a.mp4").write_bytes(video.read_bytes())
    assert "stored once" in add()
    assert (study.clips.count(), Recording.objects.count()) == (2, 1)


def test_a_video_that_is_named_by_itself_brings_its_side_files(root):
    for name in ("a.mp4", "A.txt", "b.mp4"):
        (root / "s1" / name).touch()
    ((key, found),) = look_through([root / "s1/a.mp4"]).videos.items()
    assert (key, found.beside) == (("s1", "a"), [root / "s1/A.txt"])


def test_who_speaks_is_not_among_the_words():
    assert words_of("P: Bin blue\n00:00:03 Speaker 2: she said: no") == ["bin", "blue", "she", "said", "no"]
