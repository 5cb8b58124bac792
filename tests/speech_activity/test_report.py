import csv

import pytest

from annotation.coding import checkout, editing
from annotation.domain.labels import Interval, Labels
from annotation.models import Coding
from models_app.models import LipCheck
from models_app.speech_activity import report
from models_app.speech_activity.lane import SpeechLane
from tests import factories
from tests.ml.rules.working import run_jobs

PAGE = "/studies/speech/speech-or-expression/"
API = f"/api{PAGE}"


@pytest.fixture
def client(lead):
    return factories.client_of(lead)


def rows(response):
    return {row["au"]: row for row in response.json()["aus"]}


@pytest.mark.services
def test_aus_are_counted_in_speech_and_in_silence(study, client, add_take, takes):
    for number in range(4):
        factories.submitted(add_take(number), "ana", [("20", 0, 2), ("25", 20, 29)], origin="model")
    report = client.get(API)
    assert {key: report.json()[key] for key in ("source", "clips", "model_labelled")} == {
        "source": "curated",
        "clips": 4,
        "model_labelled": True,
    }
    lips, corners = rows(report)["25"], rows(report)["20"]
    assert (lips["speaking"]["share_of_intervals"], lips["silent"]["share_of_intervals"]) == (1, 0)
    assert (corners["speaking"]["share_of_intervals"], corners["silent"]["share_of_intervals"]) == (0, 0.5)
    assert lips["speaking"]["seconds_with"] == pytest.approx(4 * 10 / 25)
    assert "4 model-labelled clips, articulatory protocol" in client.get(PAGE).text
    table = {row["au"]: row for row in csv.DictReader(client.get(f"{PAGE}?csv").text.splitlines())}
    assert (table["20"]["silent_intervals"], table["20"]["silent_intervals_with"]) == ("8", "4")
    Coding.objects.filter(pk=Coding.objects.earliest("pk").pk).update(origin="human")
    assert "4 clips, 3 of them model-labelled, articulatory" in client.get(PAGE).text


def test_a_study_without_labels_is_counted_from_its_suggestions(study, client, add_take):
    assert "Nothing to count yet" in client.get(PAGE).text
    for number in range(5):
        add_take(number % 4)
    run_jobs(study)
    assert rows(client.get(API))["25"]["verdict"] == "mostly in speech"
    assert "nobody has checked" in client.get(PAGE).text
    assert client.get(f"{API}?source=guesses").status_code == 400


def test_a_clip_without_phonemes_goes_by_a_suggested_50_or_is_left_out(study, client):
    seen, unknown = factories.bare_clip(study), factories.bare_clip(study, name="c2")
    editing.store_suggestions([(seen, Labels(100, (Interval("50", 0, 49),), {"50"}))], "priors")
    for clip in (seen, unknown):
        factories.submitted(clip, "ana", [("25", 0, 24)])
    report = client.get(API)
    assert [report.json()[key] for key in ("clips", "from_picture", "left_out")] == [1, 1, 1]
    assert rows(report)["25"]["speaking"]["share_of_time"] == pytest.approx(0.5)


@pytest.mark.services
def test_a_large_study_is_counted_in_the_background_and_says_when_it_has_changed(
    study, client, add_take, monkeypatch
):
    for number in range(2):
        factories.submitted(add_take(number), "ana", [("25", 20, 29)])
    at_once = client.get(API).json()
    monkeypatch.setattr(report, "CLIPS_AT_ONCE", 1)
    assert client.get(API).status_code == 202
    assert "Counting AUs" in client.get(PAGE).text
    run_jobs(study)
    assert client.get(API).json() == at_once
    factories.submitted(add_take(2), "ana", [])
    assert "have changed since" in client.get(PAGE).text
    client.post(f"{PAGE}start/")
    run_jobs(study)
    assert [client.get(API).json()[key] for key in ("clips", "outdated_since")] == [3, None]


def test_coders_and_leads_who_are_coding_blind_are_refused(study, lead, coder, client, clip):
    assert factories.client_of(coder).get(API).status_code == 403
    factories.submitted(clip, "ana", [])
    checkout.start_blind(lead, clip)
    for answer in (client.get(API), client.post(API), client.get(PAGE), client.get(f"{PAGE}?csv")):
        assert answer.status_code == 403 and "s1/c1" in answer.text


def test_a_lead_measures_shape_and_hue_and_the_study_uses_the_better(study, client, add_take):
    url = "/api/studies/speech/lip-check/"
    add_take(0), add_take(1)
    assert "two or more subjects" in client.post(url).text
    assert client.get(url).status_code == 404
    add_take(2), add_take(3)
    assert factories.client_of(factories.member(study, "guest", "viewer")).post(url).status_code == 403
    client.post(f"{PAGE}start/", {"check": "true"})
    run_jobs(study)
    check = client.get(url).json()
    assert check["accuracy"]["shape"] > 0.7 and (check["clip_count"], check["subject_count"]) == (4, 2)
    assert "By colour" in client.get(PAGE).text
    LipCheck.objects.update(accuracy={"shape": 0.6, "hue": 0.9})
    assert SpeechLane(study).features == "hue"
