import csv

import pytest
from hypothesis import given, settings

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval
from annotation.formats import frame_rows
from annotation.formats.batches import append_csv
from annotation.formats.coded import Exported, Framed
from tests.imports.reading import AUS, CLOCK, any_labels, labels_in, understood, unread
from tests.processes import SHARED

FIVE = FrameClock.steady(5, 30000 / 1001)
DETECTORS = SHARED / "data/formats/detector-output"


def frames(path, content, au, **choices):
    return labels_in(path, content, FIVE, **choices).frames(au).tolist()


def test_frames_that_a_table_omits_are_not_coded(tmp_path):
    table = "frame,AU12,au 4\n0,1,0\n1,0,0\n3,,0\n4,unscorable,1\n"
    assert frames(tmp_path / "a.csv", table, "12") == [1, 0, -1, -1, -2]


def test_a_one_is_an_intensity_only_beside_higher_numbers(tmp_path):
    file = tmp_path / "a.csv"
    assert labels_in(file, "frame,L12\n0,1\n").intervals[0] == Interval("12", 0, 0, side="L")
    assert labels_in(file, "frame,AU1,AU2\n0,1,3\n").intervals[0] == Interval("1", 0, 0, intensity="A")


def test_times_rounded_down_still_find_their_frames(tmp_path):
    table = "time,AU12\n0,0\n0.033,1\n0.066,1\n0.100,0\n0.133,1\n"
    assert frames(tmp_path / "a.csv", table, "12") == [0, 1, 1, 0, 1]


def test_one_column_may_hold_each_frames_whole_score(tmp_path):
    assert frames(tmp_path / "a.csv", "frame,score\n0,0\n1,6+12B\n2,12C\n3,\n", "6") == [0, 1, 0, -1, -1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("frame,AU1\n0,1\n5,1\n", "Row 3.*outside the clip.*--first-frame"),
        ("frame,AU1\n2,1\n2,0\n", "Row 3.*same frame as row 2"),
        ("frame,AU1\n2,0.7\n", "Row 2, column “AU1”"),
        ("frame,AU1,AU3\n2,0,1\n", "“AU3” is not named for a FACS code"),
    ],
)
def test_an_error_names_the_row_or_column(tmp_path, table, message):
    with pytest.raises(UserError, match=message):
        frames(tmp_path / "a.csv", table, "1")


def test_disfa_counts_from_one_and_gives_intensities(tmp_path):
    file = tmp_path / "SN001_au12.txt"
    assert labels_in(file, "1,0\n2,1\n3,5\n4,0\n", FIVE).intensities("12").tolist() == [0, 1, 5, 0, 0]
    assert understood(file).drafts[0].hints == ("SN001",)
    assert frames(file, None, "12", first_frame=0) == [-1, 0, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "text"), [("s_au12.txt", "n/a,0\n2,1\n"), ("a.txt", "AU12\t\t?\t0.4\tB\nAU12\t\t0.5\t0.6\tC\n")]
)
def test_a_damaged_first_row_is_not_passed_over_as_a_title(tmp_path, name, text):
    with pytest.raises(UserError, match="Row 1"):
        understood(tmp_path / name, text)
    assert understood(tmp_path / name, "Sitting 2\n" + text.partition("\n")[2]).aus == {"12"}


def test_a_column_may_name_a_side_and_one_that_is_left_out_is_mentioned(tmp_path):
    file = tmp_path / "a.csv"
    assert labels_in(file, "frame,AU12_R,AU4 maybe\n0,1,1\n").intervals[0] == Interval("12", 0, 0, side="R")
    assert unread(file) == ["AU4 maybe"]


def test_bp4d_leaves_nines_not_coded(tmp_path):
    file = tmp_path / "F001_T1.csv"
    assert frames(file, "0,1,2,3,4\n2,1,9,9,0\n3,9,9,9,0\n4,0,9,9,1\n", "1") == [-1, 1, -1, 0, -1]
    assert understood(file).aus == {"1", "4"}


def test_openface_gives_suggestions_and_nothing_where_it_lost_the_face(tmp_path):
    file = tmp_path / "a.csv"
    table = "frame, success, AU12_r, AU12_c\n1, 1, 2.2, 1.00\n2, 0, 0, 0\n3, 1, 0.2, 0.00\n"
    assert frames(file, table, "12") == [1, -1, 0, -1, -1]
    assert labels_in(file).intervals[0] == Interval("12", 0, 0, intensity="B", provenance="suggested")
    assert frames(file, None, "25") == [-1] * 5


def test_pyfeat_counts_from_zero_and_is_cut_at_the_threshold(tmp_path):
    file = tmp_path / "a.csv"
    table = "FaceRectX,AU12,input,frame\n1,0.6,d/v.mp4,0\n,,d/v.mp4,1\n1,0.4,d/v.mp4,2\n"
    assert frames(file, table, "12") == [1, -1, 0, -1, -1]
    assert frames(file, None, "12", threshold=0.3) == [1, -1, 1, -1, -1]
    assert understood(file).drafts[0].hints == ("v", "d/v")


@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize(("name", "column"), [("OpenFace_Test.csv", "AU02_c"), ("py-feat_002.csv", "AU12")])
def test_real_detector_output_is_read_frame_for_frame(name, column):
    with (DETECTORS / name).open() as file:
        expected = [int(float(row[column]) >= 0.5) for row in csv.DictReader(file, skipinitialspace=True)]
    labels = labels_in(DETECTORS / name, clock=FrameClock.steady(len(expected), 30))
    assert labels.frames(str(int(column[2:4]))).tolist() == expected


@settings(max_examples=25, derandomize=True, deadline=None)
@given(any_labels(), any_labels())
@pytest.mark.parametrize("folds", [None, {"=s,1": 1}])
def test_a_written_frame_table_comes_back_frame_for_frame(tmp_path_factory, folds, first, second):
    path = tmp_path_factory.getbasetemp() / "frames.csv"
    codings = [
        Exported.of("=s,1", f"c{n}", "ana", "human", labels) for n, labels in enumerate((first, second))
    ]
    layout = frame_rows.Layout(AUS, "standard", frame_rows.details_in(codings), folds=folds)
    with path.open("wb") as file:
        append_csv(file, frame_rows.batch([Framed(coding, CLOCK) for coding in codings], layout))
    for draft, labels in zip(understood(path).drafts, (first, second), strict=True):
        assert draft.whose.subject == "=s,1"
        back = draft.labels(CLOCK)
        for au in AUS:
            assert back.frames(au).tolist() == labels.frames(au).tolist()
            assert back.intensities(au).tolist() == labels.intensities(au).tolist()
        assert {(i.au, i.side) for i in back.intervals if i.side} == {
            (i.au, i.side) for i in labels.intervals if i.side
        }
