"""Tables as labs keep them."""

import openpyxl
import pytest

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from tests.imports.reading import codings_in, labels_in, unread


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.csv"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("au,onset,offset,occurrence\n12,0,4,0\n12,5,9,1\n", "12 5-9"),
        ("au,onset,offset,present\n12,0,4,\n12,5,9,x\n", "12 5-9"),
        ("au,onset,offset,Peak intensity,Symmetry\n12,5,9,3,left\n", "L12C 5-9"),
        ("au,onset,offset,Max intensity\n12,0,4,0\n12,5,9,1\n", "12A 5-9"),
        ("au,onset,offset,value,absent\n12,0,4,0,\n12,5,9,3,0\n4,5,9,1,1\n", "12C 5-9"),
        ("tier,start,end,label\nAU12,0.2,0.4,2\nAU6,0.2,0.4,x\n", "6 5-9, 12B 5-9"),
        ("au,onset_s,apex_ms,offset_s\n12,0.2,300,0.4\n", "12 5-9 apex 7"),
        ("au,onset_frame,apex_s,offset_ms\n12,5,0.3,400\n", "12 5-9 apex 7"),
        ("Action Units,OnsetFrame,ApexFrame,OffsetFrame,Duration\n4+R7,5,/,9,5\n", "4 5-9, R7 5-9"),
        ("au,start_s,duration\n12,0.2,0.2\n", "12 5-9"),
        ("au,onset,duration\n12,5,5\n", "12 5-9"),
        ("au,start,end\n12,00:00:00:05,00:00:01:02\n", "12 5-27"),
        ("au,onset,offset\n12,0.2,0.4\n", "12 5-9"),
        ("time,behaviour,status\n0.2,AU12,START\n0.2,4,start\n0.4,AU12,STOP\n0.6,4,stop\n", "4 5-14, 12 5-9"),
        ("onset,offset,AU6,AU12\n5,9,,B\n10,14,x,C\n", "6 10-14, 12B 5-9, 12C 10-14"),
        ("onset,offset,Mimik\n5,9,AU6+AU12\n", "6 5-9, 12 5-9"),
        ("au,score,onset,offset,onset_s,offset_s\n12,0.93,5,9,7.0,8.0\n", "12 5-9"),
        (
            'au,onset,offset\n"AU1, AU2",0,1\nlip corner puller,5,9\n14 (R),5,9\n',
            "1 0-1, 2 0-1, 12 5-9, R14 5-9",
        ),
        ("frame,AU12L,AU12R\n0,1,0\n1,1,1\n2,0,1\n", "L12 0-0, 12 1-1, R12 2-2"),
        ("frame,AU12 smile,AU4_intensity\n0,1,1\n", "4A 0-0, 12 0-0"),
    ],
)
def test_a_column_is_read_for_what_it_says(file, table, expected):
    assert codings_in(file, table) == {"": expected}


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Coded by,au,onset,offset\nana,12,5,9\nbo,12,5,8\n", {"ana": "12 5-9", "bo": "12 5-8"}),
        ("frame,AU12_coder1,AU12_coder2\n0,1,0\n", {"coder1": "12 0-0", "coder2": ""}),
        (
            "subject,clip,coder,au,onset,offset\ns1,a,ana,1,0,1\n,,,2,0,1\n,b,,4,0,1\ns2,a,bo,5,0,1\n",
            {"s1 a ana": "1 0-1, 2 0-1", "s1 b ana": "4 0-1", "s2 a bo": "5 0-1"},
        ),
    ],
)
def test_rows_are_sorted_into_their_codings(file, table, expected):
    assert codings_in(file, table) == expected


@pytest.mark.parametrize(
    ("table", "question"),
    [
        (
            "au,onset,offset,Second rater\n12,0,4,ana\n12,5,9,bo\n",
            "“Second rater” .ana, bo. may give the coder",
        ),
        ("au,onset,offset,Bearbeitet\n12,0,4,ana\n4,0,4,ana\n12,2,9,bo\n", "“Bearbeitet” .* give the coder"),
        ("frame,door,AU12\n0,ana,1\n1,ana,1\n0,bo,0\n1,bo,1\n", "“door” .* may give the coder"),
        ("subject,start_s,end_s,condition\ns1,0.1,0.2,hot\n", "If this is a log of trials"),
        ("au,onset,offset,Wer\n12,0,4,mother\n12,5,9,infant\n", "may give the person"),
        ("subject,session,au,onset,offset\ns1,1,12,0,4\ns1,2,12,5,9\n", "may give the clip"),
        ("au,onset,offset,annotator,rater\n12,0,4,ana,bo\n", "both give the coder"),
        ("frame,AU12_kim,AU12_lou\n0,1,0\n", "Is “kim” a coder, or a face"),
        ("subject,time,behavior\ns1,0.2,AU12\ns2,0.2,AU4\n", "no column “offset”"),
        ("au,onset,offset,Max intensity\n1,0,1,B\n2,0,1,C\n4,0,1,C-D\n", "“C-D” is not an intensity"),
        ("au,onset,offset\nno AU12,0,4\n", "is not a FACS code"),
        (
            "time,au,status\n0.2,12,start\n0.4,4,stop\n",
            "(?s)Row 2: it starts, and never.*Row 3: it stops what",
        ),
    ],
)
def test_what_could_change_a_coding_is_not_guessed(file, table, question):
    with pytest.raises(UserError, match=question):
        codings_in(file, table)


def test_other_columns_are_reported_as_not_read(file):
    assert unread(file, "clip,au,onset,offset,Emotion,trial,,\nc,12,0,4,joy,1,,?\nc,4,5,9,ire,2\n") == [
        *("Emotion", "trial", "column 8")
    ]


def test_any_table_can_be_read_by_saying_what_its_columns_are(file):
    answers = {"wer": "coder", "was": "au", "von": "onset_ms", "bis": "offset"}
    readings = {f"column:{name}": role for name, role in answers.items()} | {"label:Lächeln": "6+12"}
    assert codings_in(file, "Studie 2\nwer;was;von;bis\nana;Lächeln;200;400\n", readings=readings) == {
        "ana": "6 5-9, 12 5-9"
    }


def test_all_bad_rows_are_listed_at_once_and_can_be_left_out(file):
    table = "au,onset,offset\n6 or 12,0,1\n4,0,x\n4,5,9\n4,8,12\n1,40,90\n"
    with pytest.raises(UserError, match=r"(?s)Row 2.*Row 3.*Row 5.*overlaps.*Row 6.*--skip-bad-rows"):
        codings_in(file, table, skip_bad_rows=False)
    assert codings_in(file, skip_bad_rows=True) == {"": "4 5-9"}


def test_timecodes_count_frames_at_the_clips_rate(file):
    ntsc = FrameClock.steady(2000, 30000 / 1001)
    assert codings_in(file, "au,start,end\n12,00:00:59;29,00:01:00;02\n", ntsc) == {"": "12 1799-1800"}
    with pytest.raises(UserError, match="At what rate"):
        codings_in(file, "au,start,end\n12,00:00:00:05,00:00:01:05\n", FrameClock.steady(100, 50))
    slower = {"setting:timecode rate": "25"}
    assert codings_in(file, None, FrameClock.steady(100, 50), readings=slower) == {"": "12 10-60"}


@pytest.mark.parametrize(
    "table",
    [
        "au,onset,offset\ngaze_away,0,0\nAU18i,1,1\n",
        "frame,gaze_away,AU18i\n0,1,0\n1,0,1\n",
        "au,onset,offset\nlooks away,0,0\n18I,1,1\n",
    ],
)
def test_a_studys_own_codes_are_read_wherever_aus_are(file, table):
    labels = labels_in(file, table, own_codes={"gaze_away": "looks away", "AU18i": "lip funnel"})
    assert (labels.events("gaze_away"), labels.events("AU18i"), labels.events("18")) == (
        [(0, 0)],
        [(1, 1)],
        [],
    )


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.append(["Made by", "the team"])
    for name, text in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "old" else "visible"
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(path)
    return path


def test_sheets_that_would_merge_are_asked_about_and_the_others_reported(tmp_path):
    early, late = "au,onset,offset\n12,0,4", "au,onset,offset\n4,5,9"
    book = workbook(tmp_path / "a.xlsx", kim=early, lou=late, old=early, log="clip,onset,offset\nc,0,9")
    with pytest.raises(UserError, match="the sheet “kim” and another would make one coding"):
        codings_in(book)
    assert codings_in(book, readings={"sheet:*": "coder"}) == {"kim": "12 0-4", "lou": "4 5-9"}
    book = workbook(tmp_path / "b.xlsx", kim=early, old=late, log="clip,onset,offset\nc,0,9")
    assert {"Sheet", "old", "log"} <= set(unread(book))
