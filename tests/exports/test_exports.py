import csv
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotation import speech
from annotation.coding import checkout, editing
from annotation.domain.errors import NotAllowed
from annotation.domain.labels import Interval, Labels
from annotation.domain.speech import Segment, Speech
from annotation.exports.folders import safe_name
from annotation.exports.run import ExportOptions, check_allowed
from annotation.media import stored
from annotation.models import Coding
from annotation.models.speech import Source
from annotation.studies import studies
from tests import factories

TABLE = """subject,clip,coder,au,onset,offset,intensity,side,apex,state,origin
s1,c1,=bo,25,14,20,B,L,15,,model
s1,c1,=bo,25,21,22,C,,,,model
s1,c1,=bo,26,30,39,,,,unscorable,model
s1,c1,=bo,18,,,,,,not coded,model
s1,c1,ana,25,60,70,,,,,human
s1,c1,consensus,25,14,21,,,,,human
s2,c1,ana,24,,,,,,absent,human
s1,c2,detector,25,1,2,,,,,suggestion
"""
SPOKEN = Speech((Segment("bee", 0.4, 0.8),), (Segment("B", 0.4, 0.5), Segment("IY1", 0.5, 0.8)))


def rows(name):
    with Path(name).open(newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def filled(run, clips):
    Path("in.csv").write_text(TABLE)
    run("import speech in.csv")
    speech.store_speech(clips[0], SPOKEN, Source.SYNTHETIC)


@pytest.mark.parametrize(
    ("source", "coders"),
    [("curated", ["consensus", "ana"]), ("all", ["consensus", "'=bo", "ana"]), ("suggestions", ["detector"])],
)
def test_each_source_holds_its_codings_and_says_the_protocol(run, filled, source, coders):
    assert "articulatory protocol" in run(f"export speech out.csv --format intervals --source {source}")
    assert list(dict.fromkeys(row["coder"] for row in rows("out.csv"))) == coders
    assert {row["protocol"] for row in rows("out.csv")} == {"articulatory"}


@pytest.mark.parametrize("format", ["intervals", "textgrid", "eaf"])
def test_an_export_comes_back_unchanged_in_another_study(run, clips, filled, format):
    other = studies.create_study(None, "other")
    for clip in clips:
        twin = factories.bare_clip(other, clip.subject.code, clip.name)
        stored.save_array(twin.folder.root / stored.CLOCK, stored.read_clock(clip.folder).edges)
    run(f"export speech out --format {format} --source all")
    run("import other out")
    for name in ("speech", "other"):
        run(f"export {name} {name}.csv --format intervals --source all")
    assert Path("other.csv").read_text() == Path("speech.csv").read_text()
    assert Coding.objects.filter(clip__study=other, kind="consensus").count() == 1
    assert "Codings: 4 unchanged." in run("import speech out")


def test_the_frame_table_keeps_absent_not_coded_and_unscorable_apart(run, filled):
    run("export speech out.csv --format frames --source all")
    bo = [row for row in rows("out.csv") if row["coder"] == "'=bo"]
    assert [bo[30][au] for au in ("AU18", "AU25", "AU26")] == ["", "0", "unscorable"]
    assert [bo[14][name] for name in ("time", "phoneme", "AU25", "AU25_intensity")] == [
        "0.467133",
        "B",
        "1",
        "B",
    ]


def test_events_can_be_marked_as_during_speech(run, filled):
    run("export speech out.csv --format intervals --source all --mark-speech")
    marks = {(r["coder"], r["onset"]): r["during_speech"] for r in rows("out.csv") if r["state"] == "present"}
    assert marks == {
        ("consensus", "14"): "yes",
        ("'=bo", "14"): "yes",
        ("'=bo", "21"): "yes",
        ("ana", "60"): "no",
    }
    run("export speech out.csv --format frames --mark-speech")
    assert [rows("out.csv")[n]["during_speech"] for n in (0, 14, 114)] == ["0", "1", ""]


def test_phonemes_are_in_seconds(run, filled):
    run("export speech out.csv --format phonemes")
    assert Path("out.csv").read_text().splitlines()[:3] == [
        "subject,clip,tier,label,start,end",
        "s1,c1,word,bee,0.4,0.8",
        "s1,c1,phone,B,0.4,0.5",
    ]


@pytest.mark.parametrize("format", ["intervals", "frames"])
def test_a_study_without_labels_gives_only_the_header(run, clips, format):
    assert "0 codings" in run(f"export speech out.csv --format {format}")
    assert Path("out.csv").read_text().startswith("subject,clip,coder,")
    assert rows("out.csv") == []


def test_exporting_again_replaces_the_export_but_not_a_file_that_was_changed(run, filled):
    run("export speech out --format textgrid")
    run("export speech out --format textgrid --source all")
    Path("out/s1/c1.TextGrid").write_text("an afternoon's work")
    with pytest.raises(CommandError, match=r"c1\.TextGrid would be overwritten"):
        run("export speech out --format textgrid")
    assert Path("out/s1/c1.TextGrid").read_text() == "an afternoon's work"


def test_names_are_made_safe_for_every_system():
    assert [safe_name(name) for name in ("a:b?", "CON", ".x", "console")] == [
        "a%3Ab%3F",
        "%43ON",
        "%2Ex",
        "console",
    ]


def test_suggestions_on_a_blind_clip_refuse_only_their_own_export(study, lead, clip):
    editing.store_suggestions([(clip, Labels(clip.frame_count, (Interval("25", 1, 2),)))], "fusion")
    checkout.start_blind(lead, clip)
    check_allowed(lead, study, ExportOptions("intervals", "all"))
    with pytest.raises(NotAllowed, match="s1/c1"):
        check_allowed(lead, study, ExportOptions("intervals", "suggestions"))
