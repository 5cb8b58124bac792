import pytest

from annotation.assignment import assignment
from annotation.coder_training import trainees
from annotation.coding import checkout, editing
from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.models import Coding
from annotation.reliability.report import reliability
from tests.factories import client_of, member, submitted
from tests.lab import hand_in, mark, timed_clip

API = "/api/studies/speech/trainees/"


@pytest.fixture
def gold(study, lead, coder):
    codings = [
        submitted(timed_clip(study, name=name), "ana", [("25", 10, 29), ("24", 50, 69)]) for name in "ab"
    ]
    for coding in codings:
        client_of(lead).put(f"/api/codings/{coding.pk}/gold/")
    assert client_of(lead).post(API, {"coder": "coder"}).json() == {"clips": 2}
    return codings


def test_a_trainee_sees_the_gold_and_each_miss_only_after_submitting(study, coder, gold):
    client, practice = client_of(coder), checkout.open_clip(coder, gold[0].clip)
    comparison = f"/api/comparison/?first={gold[0].pk}&second={practice.pk}"
    assert client.get(comparison).status_code == 404
    hand_in(coder, practice, ("25", 10, 29))
    misses = client.get(comparison).json()["disagreements"]
    assert [(miss["au"], miss["kind"]) for miss in misses] == [("24", "missed")]
    assert client.get(f"/api/codings/{gold[1].pk}/").status_code == 404
    (result,) = client.get(API).json()["results"]
    assert (result["left"], result["passed"], round(result["score"], 4)) == (1, None, 0.6966)
    assert "See each miss" in client.get("/studies/speech/trainees/coder/").text


def test_the_verdict_rests_on_first_submissions_and_a_skipped_au_counts_as_missed(study, lead, coder, gold):
    for practice in list(assignment.queue(coder, study)):
        mark(coder, practice, ("25", 10, 29))
        editing.submit(coder, practice, editing.Ticket(practice.revision))
        editing.reopen(coder, practice)
        hand_in(coder, practice, ("24", 50, 69))
    careful = member(study, "careful")
    trainees.give_practice(lead, study, "careful")
    for practice in list(assignment.queue(careful, study)):
        hand_in(careful, practice, ("25", 11, 29), ("24", 50, 70))
    assert {r.trainee: r.passed for r in trainees.results(lead, study)} == {"careful": True, "coder": False}
    assert "not passed" in client_of(lead).get("/studies/speech/trainees/").text
    assert client_of(careful).get("/studies/speech/trainees/coder/").status_code == 404
    assert (set(Coding.objects.curated()), reliability(lead, study).independent) == (set(gold), None)


@pytest.mark.parametrize("state", ["not coded", "unscorable"])
def test_a_gold_event_cannot_be_dodged_by_not_scoring_its_frames(study, coder, gold, state):
    hand_in(coder, checkout.open_clip(coder, gold[0].clip), ("25", 10, 29), ("24", 50, 69, state))
    (result,) = trainees.results(coder, study)
    assert (round(result.score, 4), result.summary.aus["24"].first_only) == (0.6966, 20)


def test_reopening_changes_nothing_in_the_results_that_a_trainee_sees(study, coder, gold):
    poor, perfect = (checkout.open_clip(coder, coding.clip) for coding in gold)
    hand_in(coder, poor)
    hand_in(coder, perfect, ("25", 10, 29), ("24", 50, 69))
    before = client_of(coder).get(API).json()
    editing.reopen(coder, poor)
    assert client_of(coder).get(API).json() == before
    assert before["results"][0]["passed"] is False


def test_nobody_practises_on_a_clip_that_they_have_seen_or_been_given(study, lead, gold):
    permissions.show(lead, [gold[0].clip_id])
    assert trainees.give_practice(lead, study, "lead") == 1
    with pytest.raises(UserError, match="no gold clip"):
        trainees.give_practice(lead, study, "coder")


def test_a_clip_has_one_gold_coding_and_unmarking_it_takes_back_the_practice(study, lead, coder, gold):
    other = submitted(gold[0].clip, "ben", [], "second")
    client_of(lead).post(f"/codings/{other.pk}/gold/")
    assert set(trainees.gold_codings(study)) == {other, gold[1]}
    client_of(lead).post(f"/codings/{other.pk}/gold/", {"unmark": "on"})
    assert [coding.clip for coding in assignment.queue(coder, study)] == [gold[1].clip]
