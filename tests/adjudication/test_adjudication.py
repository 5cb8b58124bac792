from urllib.parse import parse_qs, urlsplit

import pytest

from annotation.adjudication import adjudication
from annotation.coding import checkout, editing
from annotation.core import permissions
from annotation.models import Coding
from annotation.reliability.report import reliability
from tests.factories import client_of, member, submitted
from tests.lab import code, hand_in, mark, timed_clip

pytestmark = pytest.mark.services


@pytest.fixture
def disputed(study):
    clip = timed_clip(study)
    submitted(clip, "ana", [("25", 10, 20), ("24", 40, 44)])
    submitted(clip, "ben", [("25", 12, 20)], "second")
    return clip


def test_the_consensus_starts_from_what_both_agreed_and_replaces_the_primary_once_submitted(
    study, lead, disputed
):
    client, before = client_of(lead), reliability(lead, study)
    started = client.post(f"/api/clips/{disputed.pk}/consensus/").json()
    assert [(i["au"], i["onset"], i["offset"]) for i in started["intervals"]] == [("25", 12, 20)]
    assert Coding.objects.curated().get().coder == "ana"
    consensus = hand_in(lead, Coding.objects.get(pk=started["id"]), ("24", 40, 44), ("25", 11, 11))
    assert Coding.objects.curated().get() == consensus
    assert adjudication.consensus_of(lead, disputed).labels().events("24") == [(40, 44)]
    assert [coding.revision for coding in disputed.codings.exclude(kind="consensus")] == [1, 1]
    assert reliability(lead, study) == before
    assert client.get("/api/studies/speech/adjudication/").json()["results"][0]["consensus"] == "submitted"
    assert "0 of 1 left" in client.get("/studies/speech/adjudication/").text


def submit(lead, consensus):
    consensus.refresh_from_db()
    url = f"/api/codings/{consensus.pk}/submit/"
    return client_of(lead).post(url, {"revision": consensus.revision}, "application/json")


def test_a_consensus_is_refused_until_each_disagreement_is_decided_or_edited(lead, disputed):
    consensus = adjudication.consensus_of(lead, disputed)
    assert "2 disagreements are still open" in submit(lead, consensus).json()["detail"]
    adjudication.decide(lead, consensus, "25", 10, 11)
    assert "AU24 on frames 40-44" in submit(lead, consensus).json()["detail"]
    assert Coding.objects.curated().get().coder == "ana"
    mark(lead, consensus, ("24", 41, 44))
    assert submit(lead, consensus).status_code == 200
    assert (Coding.objects.curated().get(), consensus.decisions.count()) == (consensus, 2)


def test_a_resubmission_flags_the_consensus_until_what_changed_is_settled(study, lead, coder):
    clip = timed_clip(study)
    own = code(coder, clip, ("25", 10, 20))
    submitted(clip, "ben", [("25", 10, 20)], "second")
    consensus = hand_in(lead, adjudication.consensus_of(lead, clip))
    editing.reopen(coder, own)
    assert adjudication.clips_to_settle(lead, study).get().stage == "submitted"
    hand_in(coder, own, ("24", 1, 2))
    page = client_of(lead).get("/studies/speech/adjudication/").text
    assert all(words in page for words in ("has submitted again", ">outdated<", "1 of 1 left"))
    assert Coding.objects.curated().get() == consensus
    editing.reopen(lead, consensus)
    assert "AU24 on frames 1-2" in submit(lead, consensus).json()["detail"]
    hand_in(lead, consensus, ("24", 1, 2))
    assert adjudication.clips_to_settle(lead, study).get().stage == "submitted"


def test_a_reason_outlasts_a_later_decision_on_the_same_place(lead, disputed):
    url = f"/api/codings/{adjudication.consensus_of(lead, disputed).pk}/decisions/"
    client, place = client_of(lead), {"au": "24", "onset": 40, "offset": 44}
    for body in (place | {"reason": "Lips whiten"}, place):
        client.post(url, body, "application/json")
    assert [(d["reason"], d["user"]) for d in client.get(url).json()] == [("Lips whiten", "lead")]
    assert client.post(url, place | {"offset": 100}, "application/json").status_code == 400


def test_a_consensus_of_model_labels_stays_model_labelled(lead, disputed):
    disputed.codings.filter(coder="ben").update(origin="model")
    assert adjudication.consensus_of(lead, disputed).origin == "model"


def test_only_a_lead_who_is_not_blind_adjudicates_and_only_a_clip_coded_twice(study, lead, coder, disputed):
    once = timed_clip(study, name="once")
    submitted(once, "ana", [])
    checkout.start_blind(lead, disputed)
    attempts = ((coder, disputed), (member(study, "vi", "viewer"), disputed), (lead, disputed), (lead, once))
    answers = [
        client_of(user).post(f"/api/clips/{clip.pk}/consensus/").status_code for user, clip in attempts
    ]
    assert answers == [403, 403, 403, 400]
    assert not adjudication.clips_to_settle(lead, study)


def test_a_figure_leads_from_clip_to_clip_through_its_own_disagreements(study, lead, disputed):
    for name, events in (("d", []), ("e", [("24", 1, 2)])):
        clip = timed_clip(study, name=name)
        submitted(clip, "ana", events)
        submitted(clip, "ben", [], "second")
    client, url, visited = (
        client_of(lead),
        "/studies/speech/reliability/disagreements/?au=24&cell=first_only",
        [],
    )
    while "/clips/" in (address := urlsplit(client.get(url).url)).path:
        clip = Coding.objects.get(pk=parse_qs(address.query)["first"][0]).clip
        opened = client.post(f"/api/clips/{clip.pk}/editor/?{address.query}").json()["extensions"][
            "side-by-side"
        ]
        visited += [
            (clip.name, d["onset"], d["kind"]) for d in client.get(opened["url"]).json()["disagreements"]
        ]
        url = opened["links"]["Next clip with such disagreements"]
    assert visited == [("c1", 40, "missed"), ("e", 1, "missed")]
    assert permissions.has_been_shown(lead, disputed)
