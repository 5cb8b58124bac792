from annotation.domain import facs
from tests.factories import client_of


def test_a_lead_adds_changes_retires_and_brings_back_a_code(study, lead):
    client, page = client_of(lead), f"/studies/{study}/codebook/"
    fields = {"code": "gaze away", "kind": "point", "region": "Eyes", "definition": "<b>eyes</b> leave"}
    refused = client.post(f"{page}new/", fields).text
    assert "cannot be a code" in refused
    assert "&lt;b&gt;eyes" in refused
    shown = client.post(f"{page}new/", fields | {"code": "gaze_awy", "excludes": ["25"]}, follow=True).text
    assert "&lt;b&gt;eyes&lt;/b&gt; leave" in shown
    client.post(f"{page}codes/gaze_awy/", fields | {"code": "gaze_away", "name": "looks away"})
    client.post(f"{page}facs/", {"aus": ["1", "12"]})
    assert study.codes.aus() == ["1", "12", *facs.SPEECH_AUS, "gaze_away"]
    assert "Retired" in client.post(f"{page}codes/gaze_away/state/", {"action": "retire"}, follow=True).text
    assert "gaze_away" not in study.codes.aus()
    client.post(f"{page}codes/gaze_away/state/", {"action": "bring back"})
    assert study.codes.get(code="gaze_away").name == "looks away"


def test_a_coder_reads_the_codebook_and_cannot_change_it(study, coder):
    client, page = client_of(coder), f"/studies/{study}/codebook/"
    shown = client.get(page).text
    assert "lips part" in shown
    assert "New code" not in shown
    assert client.post(f"{page}move/", {"code": "25", "by": "1"}).status_code == 403
