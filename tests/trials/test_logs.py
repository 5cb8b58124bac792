import io
from contextlib import suppress

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import eaf, textgrid
from annotation.models import Clip, Coding
from annotation.trials import sources
from tests.factories import client_of, member
from tests.trials.conftest import ranges, recording

LOG = "subject,recording,trial,start_s,end_s,condition\nP01,sitting,heat1,20.0,32.0,pain\n"
HEAT = {"P01/heat1": (500, 799)}
API = "/api/studies/{}/trials/"


@pytest.fixture
def run(study, sitting, tmp_path):
    def run(*texts, options=()):
        paths = [tmp_path / f"{number}.csv" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        call_command("import", study.name, *map(str, paths), *options, stdout=(out := io.StringIO()))
        return out.getvalue()

    return run


def labels(study):
    codings = Coding.objects.filter(clip__study=study).curated()
    return {
        coding.clip.name: coding.submissions.get(is_current=True).labels().events("25") for coding in codings
    }


def test_a_log_makes_trials_with_its_other_columns_as_attributes_and_again_changes_nothing(study, run):
    assert "Trials: 1 new." in run(LOG)
    assert (ranges(study), study.clips.get().attributes) == (HEAT, {"condition": "pain"})
    before = list(Clip.everything.values())
    assert "Trials: 1 unchanged." in run(LOG)
    assert list(Clip.everything.values()) == before


@pytest.mark.parametrize(
    ("columns", "cells", "options"),
    [
        ("start_ms,end_ms", "20000,32000", ()),
        ("Start,End", "20000,32000", ("--unit", "milliseconds")),
        ("Onset (s),Offset (s)", "20,32", ()),
        ("start,end", "00:00:20:00,00:00:32:00", ()),
        ("start,end", "0:20.0,0:32.0", ()),
        ("start_frame,end_frame", "500,799", ()),
        ("onset,duration", "20,12", ()),
        ("marker_s,before_s,after_s", "22,2,10", ()),
        ("marker_ms", "22000", ("--setting", "window=-2 to 10")),
        ("marker,time,duration", "heat on,20,12", ()),
        ("start_s,end_s,offset_s", "23.5,35.5,-3.5", ()),
        ("marker_s,after_s,clock_offset_ms", "18,12,2000", ()),
        ("start,end,recording_start", "14:00:50,14:01:02,14:00:30", ()),
        ("start,end,recording_start", "01:00:20:00,01:00:32:00,01:00:00:00", ()),
        ("start_s,end_s", "30,42", ("--setting", "offset of P01/sitting=-10")),
        ("heat.started,duration", "20,12", ("--column", "heat.started=start_s")),
    ],
)
def test_every_way_to_give_the_times_finds_the_same_frames(study, run, columns, cells, options):
    run(f"Participant,Trial,{columns}\np1,heat1,{cells}\n", options=options)
    assert ranges(study) == HEAT


def test_a_typed_offset_is_remembered_so_that_the_same_log_moves_nothing(study, run):
    run(LOG, options=["--setting", "offset of P01/sitting=2"])
    assert "offset of P01/sitting=2 (remembered)" in run(LOG)
    assert ranges(study) == {"P01/heat1": (550, 849)}


@given(st.integers(0, 5000), st.integers(1, 900), st.sampled_from([24, 25, 30, 50]))
def test_a_trial_has_the_frames_whose_middles_lie_in_it(start, length, rate):
    """In hundredths of a second, and whole numbers, so that a time on a frame's middle is exact."""
    expected = [n for n in range(60 * rate) if start * rate <= 100 * n + 50 < (start + length) * rate]
    found = []
    with suppress(UserError):
        first, last = sources.frames_of(
            "", FrameClock.steady(60 * rate, rate), start / 100, start / 100 + length / 100
        )
        found = list(range(first, last + 1))
    assert found == expected


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("P01,sitting,b,50,70,", "Row 3: 50 to 70 s lies outside P01/sitting"),
        ("P01,sitting,b,9,8,", "Row 3: it ends at 8 s"),
        ("P01,sitting,b,soon,8,", "Row 3, column “start_s”"),
        ("P01,sitting,b,7,,", "Row 3: its end is missing"),
        ("P01,sitting,heat1,1,2,", "Row 3: row 2 is also trial “heat1”"),
        ("P01,other,b,1,2,", "subject P01 has no recording “other”"),
        ("P09,sitting,b,1,2,", "no recording of subject “P09”"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored_unless_it_is_left_out(study, run, row, cause):
    with pytest.raises(CommandError, match=cause):
        run(LOG + row)
    assert list(ranges(study)) == ["P01/sitting"]
    assert "Left out" in run(LOG + row, options=["--skip-bad-rows"])
    assert ranges(study) == HEAT


@pytest.mark.parametrize("order", ["before", "with", "after"])
def test_labels_for_the_whole_recording_reach_the_trials_whenever_they_come(study, run, order):
    table = "subject,clip,coder,au,onset,offset\nP01,sitting,ana,25,490,510\nP01,sitting,ana,25,1000,1001\n"
    for texts in {"before": [[table], [LOG]], "with": [[table, LOG]], "after": [[LOG], [table]]}[order]:
        run(*texts)
    run(LOG + "P01,sitting,rest,40,41,rest\n")
    assert labels(study) == {"heat1": [(0, 10)], "rest": [(0, 1)]}
    assert "Codings: 3 unchanged." in run(table)
    run(table.replace("510", "520"))
    assert labels(study)["heat1"] == [(0, 20)]


def test_a_log_and_labels_for_its_trials_come_in_together_or_not_at_all(study, run):
    table = "subject,clip,trial,coder,au,onset,offset\nP01,heat1,1,ana,25,3,{}\n"
    with pytest.raises(CommandError, match="outside the clip"):
        run(LOG, table.format(900))
    run(LOG, table.format(4), options=["--preview"])
    assert list(ranges(study)) == ["P01/sitting"]
    run(LOG, table.format(4))
    assert labels(study) == {"heat1": [(3, 4)]}
    with pytest.raises(CommandError, match="P01/heat1 would be moved"):
        run(LOG.replace("20.0", "21.0"))


def test_the_first_ten_seconds_of_each_minute_are_sampled(study, lead):
    recording(study, frames=25 * 185)
    client_of(lead).post(API.format(study) + "sample/", {"length": 10, "every": 60})
    assert ranges(study) == {f"P01/sitting-{60 * n:04}s": (1500 * n, 1500 * n + 249) for n in range(3)}


@pytest.mark.parametrize("suffix", [".TextGrid", ".eaf"])
def test_trials_come_from_a_tier_of_the_recording_that_the_file_is_named_for(
    study, lead, sitting, tmp_path, suffix
):
    recording(study, "P02")
    tiers = [
        textgrid.Tier("notes", (Segment("x", 0, 1),)),
        textgrid.Tier("task", (Segment("heat", 2, 4), Segment("rest", 4, 5), Segment("heat", 8, 9))),
    ]
    path = tmp_path / f"P01{suffix}"
    if suffix == ".eaf":
        eaf.write(path, tiers, FrameClock.steady(1500, 25), "sitting.mp4", "2020-01-01T00:00:00")
    else:
        textgrid.write_tiers(path, tiers, 0, 60)

    def send(**more):
        file = SimpleUploadedFile(path.name, path.read_bytes())
        return client_of(lead).post(API.format(study) + "file/", {"file": file, **more})

    assert "which tier holds the trials?" in send().text
    assert send(tier="task").status_code == 200
    made = {"P01/heat-01": (50, 99), "P01/rest": (100, 124), "P01/heat-02": (200, 224)}
    assert ranges(study) == made | {"P02/sitting": (0, 1499)}
    assert study.clips.get(name="heat-02").attributes == {"task": "heat"}


def test_the_api_previews_and_stores_trials_and_keeps_their_attributes_from_coders(study, lead, sitting):
    client, url = client_of(lead), API.format(study)
    trial = {
        "subject": "P01",
        "trial": "heat1",
        "start_s": 20,
        "end_s": 32,
        "attributes": {"condition": "pain"},
    }
    (planned,) = client.post(url, {"trials": [trial], "preview": True}, "application/json").json()["trials"]
    assert (planned["first_frame"], planned["action"], list(ranges(study))) == (500, "new", ["P01/sitting"])
    client.post(url, {"trials": [trial]}, "application/json")
    (listed,) = client.get(url).json()["results"]
    assert (listed["recording"], listed["attributes"]) == ("sitting", {"condition": "pain"})
    assert client_of(member(study, "ana")).get(url).status_code == 403
    assert client.delete(f"/api/clips/{listed['id']}/trials/").status_code == 204
    assert list(Clip.everything.all()) == [sitting]
