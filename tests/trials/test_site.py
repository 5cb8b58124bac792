import csv

import pytest

from annotation.consent import bin
from annotation.exports.run import ExportOptions, export
from annotation.imports.run import Options, import_paths
from annotation.jobs import runner
from annotation.models import Coding
from annotation.recordings import faces, ingest
from annotation.studies import studies
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials
from tests.browsing import log_in
from tests.coding.editor.browser import open_editor
from tests.factories import client_of, clip_with, member, submitted
from tests.numbered import write_numbered
from tests.trials.conftest import ranges


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("sitting") / "sitting.mp4", frames=120, size=(160, 90))


@pytest.fixture
def filmed(study, video):
    return ingest.add_clip(studies.subject_called(study, "P01"), "sitting", video)[0]


def trials_of(whole, *spans):
    trials = [Trial(whole, name, *span) for name, span in zip("abc", spans, strict=False)]
    return add_trials(None, whole.study, trials)[1]


def test_a_recording_is_back_when_its_last_trial_is_in_the_bin_and_is_never_listed_there(
    study, lead, sitting
):
    (trial,) = trials_of(sitting, (0, 9))
    assert not bin.binned(lead, "clip")
    bin.put(lead, trial)
    assert list(ranges(study)) == ["P01/sitting"]
    submitted(sitting, "ana", [("25", 5, 20)])
    bin.put_back(lead, trial)
    assert list(ranges(study)) == ["P01/a"]
    assert trial.codings.get().labels().events("25") == [(5, 9)]


def test_the_video_of_a_recording_with_trials_is_not_added_again(study, filmed, video):
    trials_of(filmed, (0, 9))
    assert ingest.add_clip(filmed.subject, "sitting", video) == (filmed, False)


def test_trials_of_a_tracked_recording_are_pre_filled_and_the_whole_is_not(study, planted_media):
    whole = clip_with(study, planted_media, "sitting")
    trials_of(whole, (0, 9), (20, 29))
    runner.run(study.jobs.get(kind="suggest"))
    assert sorted(Coding.objects.filter(kind="suggestion").values_list("clip__name", flat=True)) == ["a", "b"]


def test_of_the_whole_recording_a_coder_gets_only_the_neutral_frame(coder, filmed):
    faces.choose_neutral(None, filmed, 7)
    (trial,) = trials_of(filmed, (50, 59))
    client, whole = client_of(coder), f"/api/clips/{filmed.pk}/"
    assert client.get(f"/api/clips/{trial.pk}/media/").json()["neutral"] == {"clip": filmed.pk, "frame": 7}
    asked = ("frames/7.jpg", "frames/8.jpg", "stills/?first=7", "")
    assert [client.get(whole + part).status_code for part in asked] == [200, 404, 404, 404]


@pytest.mark.parametrize(
    ("format", "own", "added"),
    [
        ("intervals", {"onset": 5, "offset": 9}, {"recording_onset": 505, "recording_offset_s": 20.4}),
        ("frames", {"frame": 5, "time": 0.2}, {"recording_frame": 505, "recording_time": 20.2}),
    ],
)
def test_exports_add_the_place_in_the_recording_and_import_unchanged(
    study, sitting, tmp_path, format, own, added
):
    (trial,) = trials_of(sitting, (500, 599))
    submitted(trial, "ana", [("25", 5, 9)])
    export(None, study, ExportOptions(format), path := tmp_path / "out.csv")
    rows = csv.DictReader(path.read_text().splitlines())
    row = next(row for row in rows if row.get("au") == "25" or row.get("AU25") == "1")
    assert (row["recording"], {name: float(row[name]) for name in own | added}) == ("sitting", own | added)
    import_paths(study.name, [path], Options(), (said := []).append)
    assert "Codings: 1 unchanged." in said


def test_a_clip_is_moved_to_another_subject_on_its_page(study, lead, sitting):
    page = "/studies/speech/clips/P01/sitting/"
    assert "Move to another subject" in client_of(lead).get(page + "details/").text
    assert client_of(member(study, "ana")).post(page + "move/", {"subject": "P02"}).status_code == 403
    client_of(lead).post(page + "move/", {"subject": "P02"})
    assert list(ranges(study)) == ["P02/sitting"]


@pytest.mark.browser
def test_a_lead_previews_a_log_marks_a_trial_and_watches_the_lead_in(live_server, page, study, lead, filmed):
    runner.drain(kind="prepare_clip")
    log_in(page, live_server.url, "lead")
    page.goto(f"{live_server.url}/studies/speech/trials/")
    log = b"trial;marker_ms;condition\nheat;1000;pain\n"
    page.set_input_files("#id_file", {"name": "log.csv", "mimeType": "text/csv", "buffer": log})
    page.get_by_label("Window").fill("0 to 0.5")
    page.keyboard.press("Enter")
    page.wait_for_selector(".previewed img[src*='/frames/60.jpg']")
    page.click("text=Clock offsets")
    page.get_by_label("P01/sitting").fill("-0.5")
    page.keyboard.press("Enter")
    page.wait_for_selector(".previewed img[src*='/frames/30.jpg']")
    assert list(ranges(study)) == ["P01/sitting"]
    page.click("text=Store these trials")
    page.wait_for_selector(".recordings .trial-strip")

    page.goto(f"{live_server.url}/studies/speech/trials/{filmed.pk}/#frame=100")
    page.wait_for_selector("#still[data-frame='100']")
    for key in ("i", "ArrowRight", "ArrowRight", "o", "Enter"):
        page.keyboard.press(key)
    page.wait_for_selector("text=2 trials")
    assert ranges(study) == {"P01/heat": (30, 59), "P01/trial-02": (100, 102)}

    open_editor(page, live_server.url + study.clips.get(name="heat").get_absolute_url())
    for key in ("ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    page.wait_for_selector("#lead-in[data-frame='-2']")
    page.keyboard.press(page.evaluate("() => editor.commands.all.get('au-25').keys[0]").lower())
    page.wait_for_selector("text=The lead-in cannot be coded")
    page.keyboard.press("[")
    page.wait_for_selector("#picture[data-frame='29']")
    page.keyboard.press("]")
    page.wait_for_url("**/trial-02/")
    assert not Coding.objects.filter(intervals__isnull=False)
