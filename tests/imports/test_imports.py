from pathlib import Path

import pytest
from django.core.management import CommandError

from annotation import speech
from annotation.coding import editing
from annotation.domain.labels import Change, Interval
from annotation.models import Clip, Coding, Edit, Study
from tests.study_files import write_study

HEADER = "subject,clip,coder,au,onset,offset\n"
TABLE = HEADER + "s1,c1,bo,25,14,20\ns1,c1,ana,25,15,20\ns2,c1,ana,26,1,2\n"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def edit_by_hand(coding):
    editing.reopen(None, coding)
    editing.edit(None, coding, editing.Ticket(coding.revision), Change(add=(Interval("25", 50, 51),)))


def test_a_folder_and_a_table_make_a_study_and_a_second_run_changes_nothing(run, tmp_path):
    takes = write_study(tmp_path, subjects=1, clips=1)
    run("import new clips labels.csv")
    (clip,), (take,) = Clip.objects.all(), takes.values()
    assert Study.objects.get().protocol == "articulatory"
    assert clip.codings.curated().get().labels().events("25") == take.labels.events("25")
    assert [word.label for word in speech.speech_of(clip).words] == [w.label for w in take.speech.words]
    edits = Edit.objects.count()
    assert "0 new, 1 unchanged" in run("import new clips labels.csv")
    assert Edit.objects.count() == edits


def test_a_table_that_names_a_missing_clip_stops_the_import_before_any_video_is_copied(run):
    write("clips/s1/c1.mp4", "")
    write("a.csv", TABLE)
    with pytest.raises(CommandError, match=r"a\.csv: Row 4: the study has no clip “s2/c1”"):
        run("import new clips a.csv")
    assert not Study.objects.exists()


def test_a_file_that_is_not_video_is_named_and_leaves_nothing_behind(run):
    write("clips/s1/c1.mp4", "not a video")
    with pytest.raises(CommandError, match=r"c1\.mp4"):
        run("import new clips")
    assert not Study.everything.exists()


def test_the_coder_named_first_is_primary_and_unnamed_aus_stay_not_coded(run, clips):
    write("a.csv", TABLE)
    assert "Codings: 3 new." in run("import speech a.csv")
    codings = Coding.objects.order_by("pk")
    assert [(c.coder, c.kind) for c in codings] == [("bo", "primary"), ("ana", "second"), ("ana", "primary")]
    assert {(c.status, *c.coded_aus) for c in codings} == {("submitted", "25", "26")}


def test_imported_labels_are_not_masked_by_the_standard_protocol(run, study, clips):
    Study.objects.update(protocol="standard")
    write("a.csv", HEADER + "s1,c1,bo,25,14,20\ns1,c1,bo,50,0,99\n")
    run("import speech a.csv")
    assert Coding.objects.get().submissions.get().labels().events("25") == [(14, 20)]


def test_one_bad_row_stores_nothing(run, clips):
    write("a.csv", TABLE)
    write("b.csv", HEADER + "s1,c2,bo,12,90,100\n")
    with pytest.raises(CommandError, match=r"b\.csv: Row 2.*outside the clip"):
        run("import speech a.csv b.csv")
    assert not Coding.objects.exists()
    assert "12" not in Study.objects.get().aus


def test_a_changed_file_updates_only_what_nobody_has_edited(run, clips):
    write("a.csv", TABLE)
    run("import speech a.csv")
    edit_by_hand(edited := Coding.objects.get(coder="bo"))
    assert "3 unchanged" in run("import speech a.csv")
    write("a.csv", TABLE.replace("26,1,2", "26,1,3"))
    assert "2 unchanged, 1 updated" in run("import speech a.csv")
    write("a.csv", TABLE.replace("14,20", "13,20"))
    with pytest.raises(CommandError, match=r"bo on s1/c1.*--overwrite"):
        run("import speech a.csv")
    assert edited.labels().events("25") == [(14, 20), (50, 51)]
    run("import speech a.csv --overwrite")
    assert edited.labels().events("25") == [(13, 20)]
    assert editing.labels_at(edited, 3).events("25") == [(14, 20), (50, 51)]


def test_a_second_table_adds_its_aus_to_the_coding_and_the_study(run, clips):
    write("a.csv", TABLE)
    write("b.csv", HEADER + "s1,c1,bo,4,0,3\n")
    run("import speech a.csv")
    assert "The study gains AU 4." in run("import speech b.csv")
    assert Coding.objects.get(coder="bo").labels().aus == ["4", "25", "26"]
    assert "3 unchanged" in run("import speech a.csv")


def test_a_coding_that_was_only_opened_gives_way(run, clips, coder):
    Coding.objects.create(clip=clips[0], coder="coder", user=coder, kind="primary")
    write("a.csv", TABLE)
    run("import speech a.csv")
    assert clips[0].codings.curated().get().coder == "bo"


def test_disfa_files_for_one_subject_become_one_coding(run, clips):
    write("disfa/s2/s2_au25.txt", "1,0\n2,3\n")
    write("disfa/s2/s2_au26.txt", "1,1\n2,0\n")
    run("import speech disfa")
    labels = clips[2].codings.get().labels()
    assert [labels.intensities(au)[:2].tolist() for au in ("25", "26")] == [[0, 3], [1, 0]]


@pytest.mark.parametrize(("name", "which"), [("c2.csv", 1), ("S2_c1.csv", 2), ("s2/c1.csv", 2)])
def test_a_file_is_matched_to_its_clip_by_name(run, clips, name, which):
    write(name, "frame,AU25\n0,1\n")
    run(f"import speech {name}")
    assert Coding.objects.get().clip == clips[which]


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [("c1.csv", "c1.csv", "could be s1/c1 or s2/c1"), ("all/s9/c2.csv", "all", "names no clip")],
)
def test_a_file_is_never_given_to_a_clip_by_guess(run, clips, name, given, message):
    write(name, "frame,AU25\n0,1\n")
    with pytest.raises(CommandError, match=message):
        run(f"import speech {given}")


def test_detector_output_is_a_suggestion_for_the_studys_aus(run, clips):
    write("c2.csv", "frame,AU01_c,AU25_c\n1,1,1\n")
    assert "Suggestions for AU 1 are left out" in run("import speech c2.csv")
    assert not Coding.objects.curated()
    assert Coding.objects.get().labels().aus == ["25"]
    assert "1 unchanged" in run("import speech c2.csv")


def test_a_subject_table_fills_attributes_and_asks_before_changing_one(run, study, clips):
    write("a.csv", "subject,age\ns1,30\ns7,41\n")
    assert "Subjects: 1 new, 1 updated." in run("import speech a.csv")
    write("a.csv", "subject,age\ns1,31\n")
    with pytest.raises(CommandError, match="subject s1"):
        run("import speech a.csv")
    assert study.subjects.get(code="s1").attributes == {"age": "30"}


def test_a_preview_stores_nothing(run, clips):
    write("a.csv", TABLE)
    assert "Interval table, frames counted from 1" in run("import speech a.csv --preview --first-frame 1")
    assert not Coding.objects.exists()


def test_the_number_of_queries_does_not_grow_with_the_rows(run, clips, django_assert_max_num_queries):
    write(
        "a.csv", HEADER + "".join(f"s1,c1,coder{n},25,{f},{f}\n" for n in range(40) for f in range(0, 99, 3))
    )
    with django_assert_max_num_queries(40):
        run("import speech a.csv")
