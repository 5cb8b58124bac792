import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.domain.errors import UserError
from annotation.domain.labels import Interval
from annotation.formats.coded import Exported
from annotation.formats.csvfile import csv_text, disarmed, restored
from annotation.formats.intervals import write_intervals
from tests.imports.reading import AUS, CLOCK, any_labels, labels_in, meaning, understood

HEADER = "subject,clip,coder,au,onset,offset"
CLEAN = f"{HEADER}\ns1,c1,Zoë,25,14,20\ns1,c1,Zoë,12,3,3\n"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "labels.csv"


def test_every_au_that_the_table_names_counts_as_coded_in_each_coding(file):
    found = understood(file, CLEAN + "s1,c1,bo,1,0,2\n")
    assert [draft.whose.coder for draft in found.drafts] == ["Zoë", "bo"]
    assert [draft.labels(CLOCK).coded for draft in found.drafts] == [{"1", "12", "25"}] * 2


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", ";").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", " , "),
        "Study 3\n\n" + CLEAN.replace("\n", "\n,,,,,\n"),
        CLEAN.replace(HEADER, "Subject ID,Video,Rater,Action Unit,Start frame,End frame"),
        CLEAN.replace(",25,14,", ",au 25,14.0,"),
        CLEAN.replace(",14,20", ",1.4e+01,2E1"),
        CLEAN.replace("Zoë,12", "ZOE\u0308,12"),
        CLEAN.replace(",12,3,3", f",AU12,3,3\n{HEADER}"),
    ],
)
def test_a_table_as_people_save_it_reads_as_the_clean_one(file, content):
    assert labels_in(file, content) == labels_in(file.with_name("clean.csv"), CLEAN)
    assert understood(file).drafts[0].whose == ("s1", "c1", "Zoë", "human")


def test_a_score_may_hold_several_aus_with_side_and_intensity(file):
    assert labels_in(file, f"{HEADER}\ns,c,a,1C+L12B,4,6\n").intervals == (
        Interval("1", 4, 6, intensity="C"),
        Interval("12", 4, 6, intensity="B", side="L"),
    )


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("start;end", "0,56;0,84"),
        ("onset_ms;offset_ms", "560;840"),
        ("Begin Time;End Time", "0:00.56;0:00.84"),
    ],
)
def test_times_become_the_frames_that_they_cover(file, header, times):
    assert labels_in(file, f"au;{header}\n25;{times}\n").events("25") == [(14, 20)]


def test_frames_may_count_from_one(file):
    assert labels_in(file, CLEAN, first_frame=1).events("25") == [(13, 19)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s1,c1,Zoë,3,1,2", "Row 4, column “au”: “3” is not a FACS code"),
        ("s1,c1,Zoë,1,1.5,2", "Row 4, column “onset”: “1.5” is not a frame number.*--unit"),
        ("s1,c1,Zoë,1,1.000,2000", "Row 4.*not a frame number"),
        ("s1,c1,Zoë,1,9,2", "Row 4: AU1 at frames 9-2 ends before it starts"),
        ("s1,c1,Zoë,1,9,50", "Row 4:.*outside the clip"),
        ("s1,c1,Zoë,25,20,22", "Row 4:.*overlaps.*row 2"),
        ("s1,c1,Zoë,1,9", "Row 4: the offset is missing"),
        ("s1,c1,Zoë,1,9,10,11", "Row 4: it has 7 cells"),
        ("s1,,Zoë,1,9,10", "Row 4.*the clip is missing"),
    ],
)
def test_an_error_names_the_row(file, row, message):
    with pytest.raises(UserError, match=message):
        labels_in(file, f"{CLEAN}{row}\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("au,start,end\n25,3,9\n", "could be frames or times"),
        ("au,onset,offset\n25,3,9\0\n", "line 2 holds a null character"),
        ("subject,clip,au,onset\n", "no column “offset”"),
        ("au,onset,offset,state\n25,0,9,absent\n25,9,12,\n", "Row 3.*overlaps.*absent.*row 2"),
        ("subject,clip,coder,what,from,to\ns,c,a,25,1,2\n", "does the column “what” hold the AUs"),
        ("wer,was,von,bis\na,25,1,2\n", "No header that facslab knows.*columns of row 1"),
    ],
)
def test_an_ambiguous_table_is_refused(file, content, message):
    with pytest.raises(UserError, match=message):
        labels_in(file, content)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(any_labels(), st.sampled_from(["=cmd|x", "'+1", "@a,b", "ana"]))
def test_a_table_comes_back_unchanged(tmp_path_factory, labels, coder):
    first, second = (tmp_path_factory.getbasetemp() / name for name in ("first.csv", "second.csv"))
    write_intervals(first, [Exported.of("-s", "c", coder, "model", labels)], AUS, "standard")
    found = understood(first)
    back = found.drafts[0].labels(CLOCK)
    write_intervals(second, [Exported.of(*found.drafts[0].whose, back)], list(found.aus), found.protocol)
    assert found.drafts[0].whose == ("-s", "c", coder, "model")
    assert meaning(back) == meaning(labels)
    assert second.read_text() == first.read_text()


@settings(max_examples=100, derandomize=True)
@given(st.text("'=+-@\t a1", max_size=5))
def test_no_cell_can_run_as_a_formula_and_each_reads_back(text):
    assert restored(disarmed(text)) == text
    assert (
        not list(csv.reader(io.StringIO(csv_text(["a"], [[text]]))))[1][0].lstrip().startswith(tuple("=+-@"))
    )


def test_subjects_come_with_their_attributes(file):
    assert understood(file, "Subject;Age;Site\ns1;31;\ns2;40;Oslo\nTotal;71;\n").subjects == {
        "s1": {"Age": "31"},
        "s2": {"Age": "40", "Site": "Oslo"},
    }
