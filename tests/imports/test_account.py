"""The account of an import, as the command, the API and the page give it, and as the study remembers it."""

import shutil
import subprocess
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotation.domain.labels import Interval
from annotation.models import Coding, LabelUpload, RememberedReading
from tests import factories
from tests.browsing import log_in
from tests.imports.elan_files import eaf, tier
from tests.imports.reading import in_short
from tests.imports.test_imports import write
from tests.imports.test_site import API, TABLE, post, send
from tests.processes import lacking

TWO_RATERS = "subject,clip,au,onset,offset,Who rated,Notes\ns1,c1,25,0,4,ana,hm\ns1,c1,25,8,9,bo,\n"


def stored():
    return {f"{coding.clip} {coding.coder}": in_short(coding.labels()) for coding in Coding.objects.all()}


def test_the_command_names_the_choice_takes_it_and_the_study_remembers_it(run, clips):
    write("a.csv", TWO_RATERS.replace("Who rated", "Who"))
    with pytest.raises(CommandError, match='--column "Who=ANSWER"'):
        run("import speech a.csv")
    run("import speech a.csv --column Who=coder --preview")
    assert not RememberedReading.objects.exists()
    assert "Columns not read: “Notes”." in run("import speech a.csv --column who=coder")
    write("b.csv", "subject,clip,Who,au,onset,offset\ns1,c2,cy,25,0,4\n")
    assert "“Who” as coder (remembered)" in run("import speech b.csv")
    assert stored() == {"s1/c1 ana": "25 0-4", "s1/c1 bo": "25 8-9", "s1/c2 cy": "25 0-4"}
    with pytest.raises(CommandError, match="“Who”"):
        run("import speech a.csv --forget")


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("Whom=coder", "no column is called that"),
        ("coder=chef", "cannot be read as “chef”"),
        ("x", "NAME=ANSWER"),
    ],
)
def test_a_mistyped_choice_stores_nothing(run, clips, choice, message):
    write("a.csv", TABLE.decode())
    with pytest.raises(CommandError, match=message):
        run(f"import speech a.csv --column {choice}")
    assert not stored()


def test_what_is_remembered_overrules_a_known_heading_only_in_a_like_table(run, clips):
    write("c2.csv", "au,onset,offset\n25,0,1000\n")
    run("import speech c2.csv --column onset=onset_ms")
    write("s2_c1.csv", "au,onset,offset\n25,0,2000\n")
    write("a.csv", TABLE.decode())
    run("import speech s2_c1.csv a.csv")
    assert stored() == {"s1/c2 imported": "25 0-29", "s2/c1 imported": "25 0-59", "s1/c1 ana": "25 14-20"}


@pytest.mark.parametrize("format", ["intervals", "frames", "eaf", "textgrid"])
def test_an_export_comes_back_with_no_question_whatever_the_study_remembers(run, study, clips, format):
    for coder, kind in (("mother", "primary"), ("s2", "second")):
        factories.submitted(clips[0], coder, [("25", 1, 2, "present", "A", "L"), ("26", 5, 9)], kind)
    for kind, name in (("tier", "words"), ("column", "word"), ("column", "time")):
        RememberedReading.objects.create(study=study, kind=kind, name=name, reading="AU26")
    out = "out" if format in ("eaf", "textgrid") else "out.csv"
    run(f"export speech {out} --format {format} --source all")
    assert "Codings: 2 unchanged." in run(f"import speech {out}")


def test_each_person_of_an_elan_file_can_go_to_a_subject_of_their_own(run, clips):
    tiers = (
        tier("AU25@MOT", (0, 100, "x"), participant="MOT"),
        tier("AU25@S2", (100, 200, "x"), participant="S2"),
    )
    write("c1.eaf", eaf(*tiers, media=[("c1.mp4", 0)]))
    run("import speech c1.eaf --name MOT=s1")
    assert stored() == {"s1/c1 imported": "25 0-2", "s2/c1 imported": "25 3-5"}
    assert not RememberedReading.objects.exists()


def test_the_linked_video_settles_the_clip_or_puts_it_in_doubt(run, clips):
    write("c1.eaf", eaf(tier("AU25", (0, 100, "x")), media=[("data/s2/c1.mp4", 0)]))
    assert "s2/c1 by imported" in run("import speech c1.eaf")
    Path("c1.eaf").rename("c2.eaf")
    with pytest.raises(CommandError, match="could be s1/c2 or s2/c1"):
        run("import speech c2.eaf")
    assert "s1/c2 by imported" in run("import speech c2.eaf --file c2.eaf=s1/c2")


def test_two_files_for_one_clip_are_not_merged_unasked(run, clips):
    write("c2_kim.eaf", eaf(tier("AU25", (0, 100, "x"))))
    write("c2_lou.eaf", eaf(tier("AU26", (0, 100, "x"))))
    with pytest.raises(CommandError, match=r"both label s1/c2.*s1/c2@kim"):
        run("import speech c2_kim.eaf c2_lou.eaf")
    run("import speech c2_kim.eaf c2_lou.eaf --file c2_kim.eaf=s1/c2@kim --file c2_lou.eaf=@lou")
    run("import speech c2_kim.eaf c2_lou.eaf --file *=read")
    assert stored() == {"s1/c2 kim": "25 0-2", "s1/c2 lou": "26 0-2", "s1/c2 imported": "25 0-2, 26 0-2"}


def test_a_corrected_file_says_what_is_kept_and_can_drop_it(run, clips):
    write("c2.eaf", eaf(tier("FACS", (0, 100, "25"), (200, 300, "25+26"))))
    run("import speech c2.eaf")
    write("c2.eaf", eaf(tier("FACS", (0, 100, "25"))))
    assert "Kept, as the files do not name these AUs: AU 26 by imported in s1/c2" in run(
        "import speech c2.eaf"
    )
    assert stored() == {"s1/c2 imported": "25 0-2, 26 6-8"}
    run("import speech c2.eaf --setting", "unnamed AUs=drop")
    assert stored() == {"s1/c2 imported": "25 0-2"}


def test_subjects_match_in_another_case_or_without_leading_zeros_when_only_one_fits(run, study, clips):
    for code in ("007", "P01", "P001"):
        factories.bare_clip(study, code)
    write("a.csv", "subject,age\nS1,30\n7,41\n")
    write("b.csv", "subject,clip,au,onset,offset\n7.0,C1,25,0,4\n")
    assert "Subjects: 2 updated." in run("import speech a.csv b.csv")
    assert stored() == {"007/c1 imported": "25 0-4"}
    write("b.csv", "subject,clip,au,onset,offset\nP1,c1,25,0,4\n")
    with pytest.raises(CommandError, match=r"which subject is “P1”.*P001, P01"):
        run("import speech b.csv")


def test_rows_for_a_clip_that_the_study_lacks_can_be_left_out_or_given_another(run, clips):
    write("a.csv", TABLE.decode() + "s1,old,ana,25,0,1\ns9,c1,ana,25,0,1\n")
    run("import speech a.csv --video s1/old=s1/c2 --name s9=skip")
    assert stored() == {"s1/c1 ana": "25 14-20", "s1/c2 ana": "25 0-1"}


def test_the_length_of_the_clip_in_a_message_is_its_own(run, clips):
    write("c2.csv", "frame,AU25\n100,1\n")
    with pytest.raises(CommandError, match=r"100 frames and lasts 4\.000 s"):
        run("import speech c2.csv")


def test_a_detector_that_knows_none_of_the_studys_aus_leaves_its_suggestions_alone(run, clips):
    write("c2.csv", "frame,AU01_c\n1,1\n")
    with pytest.raises(CommandError, match="none of the study's AUs"):
        run("import speech c2.csv")


@pytest.mark.parametrize("imports", [["F001_T1.csv F001_T1_AU25.csv"], ["F001_T1_AU25.csv", "F001_T1.csv"]])
def test_bp4d_intensities_grade_the_same_coding(run, study, imports):
    factories.bare_clip(study, "F001", "T1")
    write("F001_T1.csv", "0,25,26\n1,1,0\n2,1,1\n3,0,0\n")
    write("F001_T1_AU25.csv", "2,3\n3,0\n")
    for files in imports:
        run(f"import speech {files}")
    assert stored() == {"F001/T1 BP4D": "25 0-0, 25C 1-1, 26 1-1"}


def test_the_files_of_single_pictures_make_one_coding_for_each_sequence(run, study):
    clips = factories.bare_clip(study, "S005", "001"), factories.bare_clip(study, "042", "ll042t1aaaff")
    write(
        "ck/S005_001_00000011_facs.txt",
        "   2.5000000e+01   3.0000000e+00\n   2.6000000e+01   0.0000000e+00\n",
    )
    write("unbc/ll042t1aaaff001_facs.txt", "")
    write(
        "unbc/ll042t1aaaff002_facs.txt", "   2.5000000e+01   1.0000000e+00   0.0000000e+00   0.0000000e+00\n"
    )
    run("import speech ck")
    run("import speech unbc")
    assert stored() == {"S005/001 CK+": "25C 10-10, 26 10-10", "042/ll042t1aaaff UNBC": "25A 1-1"}
    assert clips[1].codings.get().labels().frames("25")[:3].tolist() == [0, 1, -1]


def test_the_api_gives_the_questions_and_takes_the_answers(lead, clips):
    client = factories.client_of(lead)
    upload = send(client, (TWO_RATERS + "s1,c1,3,0,1,bo,\n").encode()).json()
    assert upload["preview"] is None
    assert [line["name"] for line in upload["account"]["lines"] if not line["reading"]] == ["Who rated"]
    address = f"imports/{upload['id']}/"
    assert post(client, f"{address}store/").status_code == 409
    answers = {"readings": {"column:Who rated": "coder"}, "skip_bad_rows": True}
    upload = client.put(f"{API}/{address}", answers, content_type="application/json").json()
    assert upload["account"]["bad_rows"] == ["a.csv: Row 4, column “au”: “3” is not a FACS code."]
    post(client, f"{address}store/")
    assert len(stored()) == 2
    remembered = f"{API}/imports/remembered/"
    assert client.get(remembered).json()["results"] == [
        {"kind": "column", "name": "Who rated", "reading": "coder"}
    ]
    client.delete(remembered)
    assert not RememberedReading.objects.exists()


def test_store_with_changed_choices_previews_them_and_a_second_click_is_harmless(lead, clips):
    client = factories.client_of(lead)
    send(client)
    address = f"{LabelUpload.objects.get().get_absolute_url()}store/"
    assert "frames from 1" in client.post(address, {"first_frame": 1}, follow=True).text
    assert not stored()
    for _ in range(2):
        assert "Imported." in client.post(address, {"first_frame": 1}, follow=True).text
    assert stored() == {"s1/c1 ana": "25 13-19"}


@pytest.mark.browser
def test_a_lead_answers_in_the_browser_and_leaves_out_a_bad_row(live_server, page, lead, clips, tmp_path):
    (tmp_path / "a.csv").write_text(TWO_RATERS + "s1,c1,25,50,40,bo,\n")
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/import/")
    page.set_input_files("#files", tmp_path / "a.csv")
    page.click("button:text('Preview')")
    page.get_by_label("Read the column Who rated as").select_option("coder")
    page.click("button:text('Preview again')")
    page.check("[name=skip_bad_rows]")
    page.click("button:text('Preview again')")
    page.dblclick("button:text('Store')")
    page.wait_for_selector("text=Imported.")
    assert stored() == {"s1/c1 ana": "25 0-4", "s1/c1 bo": "25 8-9"}


R_SCRIPT = """
intervals <- subset(read.csv("intervals.csv", encoding = "UTF-8"), state == "present")
frames <- read.csv("frames.csv", encoding = "UTF-8")
stopifnot(is.integer(intervals$onset), is.integer(frames$AU25), is.numeric(frames$time))
stopifnot(identical(unique(frames$coder), "Zo\\u00eb, \\"B\\""))
cat(sum(intervals$offset - intervals$onset + 1), sum(frames$AU25, na.rm = TRUE), sum(is.na(frames$AU25)))
"""


def test_r_reads_the_exported_tables_with_their_types_and_values(run, clips):
    program = shutil.which("Rscript") or lacking("R on the PATH")
    events = Interval("25", 3, 9, intensity="B"), Interval("25", 20, 29, "not coded")
    factories.submitted(clips[0], 'Zoë, "B"', events)
    for format in ("intervals", "frames"):
        run(f"export speech {format}.csv --format {format}")
    write("read.R", R_SCRIPT)
    assert subprocess.run([program, "read.R"], capture_output=True, text=True, check=True).stdout == "7 7 10"
