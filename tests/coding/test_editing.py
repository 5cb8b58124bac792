import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from annotation.coding import checkout, editing
from annotation.domain.labels import Change, Interval, Labels
from annotation.models import Coding
from annotation.studies import studies
from tests.factories import client_of, member, submitted

pytestmark = pytest.mark.services
MARK = {"au": "25", "onset": 10, "offset": 20}


class Tab:
    """An editor open on a clip."""

    def __init__(self, user, clip):
        self.client = client_of(user)
        self.id = self.client.post(f"/api/clips/{clip.pk}/open/").json()["coding"]["id"]

    def post(self, action, **body):
        return self.client.post(f"/api/codings/{self.id}/{action}/", body, "application/json")

    @property
    def coding(self):
        return Coding.objects.get(pk=self.id)


@pytest.fixture
def tab(coder, clip):
    return Tab(coder, clip)


def test_an_edit_is_stored_and_logged(tab):
    assert tab.post("edits", revision=0, add=[MARK]).json() == {"revision": 1}
    assert tab.coding.labels().events("25") == [(10, 20)]
    (entry,) = tab.client.get(f"/api/codings/{tab.id}/edits/").json()["results"]
    assert (entry["user"], entry["add"][0]["offset"]) == ("coder", 20)


def test_a_stale_revision_gets_409_and_changes_nothing(tab):
    tab.post("edits", revision=0, add=[MARK])
    assert tab.post("edits", revision=0, add=[{**MARK, "au": "26"}]).status_code == 409
    assert tab.coding.labels().aus == ["25"]


def test_a_repeated_request_gets_its_first_answer(tab):
    tab.post("edits", revision=0, request_id="a", add=[MARK])
    tab.post("edits", revision=1, request_id="b", kind="undo", remove=[MARK])
    assert tab.post("edits", revision=0, request_id="a", add=[MARK]).json() == {"revision": 1}
    assert (tab.coding.revision, tab.coding.labels().intervals) == (2, ())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"add": [{**MARK, "au": "26"}, {**MARK, "onset": 20, "offset": 30}]}, "overlaps"),
        ({"remove": [MARK], "add": [{**MARK, "offset": 100}]}, "outside the clip"),
        ({"remove": [{**MARK, "offset": 19}]}, "does not hold it"),
        ({"remove": [MARK, MARK]}, "overlaps"),
        ({"add": [{**MARK, "au": "12"}]}, "not one of this study's AUs"),
    ],
)
def test_a_bad_edit_is_refused_whole(tab, change, cause):
    tab.post("edits", revision=0, add=[MARK])
    answer = tab.post("edits", revision=1, **change)
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]
    assert (tab.coding.revision, tab.coding.labels().intervals) == (1, (Interval(**MARK),))


def test_not_even_a_lead_edits_someone_elses_coding(tab, lead):
    tab.client = client_of(lead)
    assert tab.post("edits", revision=0, add=[MARK]).status_code == 403


def test_untouched_lanes_are_absent_only_when_the_coder_says_so(tab):
    tab.post("edits", revision=0, add=[MARK])
    tab.post("submit", revision=1, absent=["18"])
    labels = tab.coding.submissions.get().labels()
    assert [labels.frames(au)[0] for au in ("25", "18", "20")] == [0, 0, -1]


def test_a_submitted_coding_changes_only_after_reopening_and_keeps_its_first_submission(tab):
    tab.post("edits", revision=0, add=[MARK])
    tab.post("submit", revision=1)
    assert tab.post("edits", revision=2, remove=[MARK]).status_code == 409
    tab.post("reopen")
    tab.post("edits", revision=3, remove=[MARK])
    tab.post("submit", revision=4)
    assert tab.coding.submissions.get(is_first=True).labels().events("25") == [(10, 20)]
    assert tab.coding.submissions.get(is_current=True).labels().events("25") == []


def test_the_speech_rule_masks_the_submission_and_leaves_the_coders_marks(study, tab):
    studies.change_study(None, study, protocol="standard")
    tab.post("edits", revision=0, add=[MARK, {"au": "50", "onset": 15, "offset": 30}])
    tab.post("submit", revision=1)
    assert tab.coding.submissions.get().labels().frames("25")[[14, 15, 30, 31]].tolist() == [1, -1, -1, 0]
    assert tab.coding.labels().events("25") == [(10, 20)]


def test_restoring_a_revision_is_a_new_edit(tab):
    tab.post("edits", revision=0, add=[MARK], coded={"18": True})
    tab.post("edits", revision=1, remove=[MARK], coded={"18": False})
    assert tab.post("restore", revision=2, to_revision=1).json() == {"revision": 3}
    assert tab.coding.labels() == Labels(100, (Interval(**MARK),), {"18"})


def suggest(clip, *events):
    editing.store_suggestions([(clip, Labels(100, tuple(Interval(*event) for event in events)))], "fusion")


def test_suggestions_are_curated_only_once_a_coder_submits_them(coder, clip):
    suggest(clip, ("25", 1, 5))
    tab = Tab(coder, clip)
    assert tab.coding.labels().intervals[0].provenance == "suggested"
    assert not Coding.objects.curated()
    tab.post("submit", revision=1)
    assert Coding.objects.curated().get().labels().intervals[0].provenance == "accepted"


def test_new_suggestions_reach_an_untouched_coding_and_never_a_started_one(coder, clip):
    suggest(clip, ("25", 1, 5))
    Tab(coder, clip)
    suggest(clip, ("25", 2, 6))
    tab = Tab(coder, clip)
    tab.post("edits", revision=2, add=[MARK])
    suggest(clip, ("25", 3, 7))
    assert Tab(coder, clip).coding.labels().events("25") == [(2, 6), (10, 20)]


def test_the_consensus_is_curated_in_place_of_the_primary_coding(clip):
    primary = submitted(clip, "first", [])
    submitted(clip, "second", [], kind="second")
    assert list(Coding.objects.curated()) == [primary]
    consensus = submitted(clip, "consensus", [], kind="consensus")
    assert list(Coding.objects.curated()) == [consensus]


def test_looking_at_a_clip_does_not_take_it_from_the_one_who_codes_it(study, lead, clip):
    Tab(lead, clip)
    tab = Tab(member(study, "other"), clip)
    tab.post("submit", revision=0, absent=study.aus)
    assert Coding.objects.curated().get().coder == "other"


def test_replaying_the_log_of_random_edits_gives_the_stored_labels(coder, clip):
    chance, coding, expected = random.Random(0), checkout.open_clip(coder, clip), Labels(100)
    for revision in range(60):
        onset = chance.randrange(90)
        painted = expected.overlaid(
            [Interval(chance.choice(["25", "26"]), onset, onset + chance.randrange(10))]
        )
        editing.edit(coder, coding, editing.Ticket(revision), expected.change_to(painted))
        expected = painted
    assert coding.labels() == editing.labels_at(coding, 60) == expected


def test_of_edits_that_race_on_one_revision_exactly_one_wins(transactional_db, coder, clip):
    coding_id = checkout.open_clip(coder, clip).pk

    def attempt(frame):
        try:
            change = Change(add=(Interval("25", frame, frame),))
            return editing.edit(coder, Coding.objects.get(pk=coding_id), editing.Ticket(0), change).revision
        except editing.Conflict:
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(attempt, range(8))) == 1
    assert len(Coding.objects.get(pk=coding_id).labels().intervals) == 1
