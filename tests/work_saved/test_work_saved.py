import numpy as np
import pytest
from scipy import stats

from annotation.assignment import assignment
from annotation.coding import checkout, editing
from annotation.domain.labels import Change, Interval, Labels
from annotation.jobs import runner
from annotation.models import Coding
from models_app.models import Effort
from models_app.work_saved import measuring, ratios
from models_app.work_saved.outcomes import Outcome, outcome
from tests.factories import bare_clip, client_of, submitted
from tests.lab import code, hand_in

SUGGESTED = [("25", 10, 19), ("25", 30, 39), ("25", 50, 59), ("24", 70, 79)]
API = "/api/studies/speech/proof/"


def labels(*events, coded=("24", "25")):
    return Labels(100, tuple(Interval(*event) for event in events), frozenset(coded))


def suggested_clip(study, name, **fields):
    clip = bare_clip(study, name=name, **fields)
    editing.store_suggestions([(clip, labels(*SUGGESTED))], "fusion-1")
    return clip


def work(user, clip, seconds, *events, remove=(), seen=99):
    coding = checkout.open_clip(user, clip)
    editing.record_activity(user, coding, seconds, [(0, seen)])
    for event in remove:
        change = Change(remove=(Interval(*event, provenance="suggested"),))
        editing.edit(user, coding, editing.Ticket(coding.revision), change)
    return hand_in(user, coding, *events)


def test_each_suggestion_is_kept_moved_or_deleted_and_unscored_frames_count_for_nothing():
    final = labels(("25", 10, 19), ("25", 32, 39), ("25", 90, 94), ("24", 60, 99, "unscorable"), ("18", 0, 9))
    assert outcome(labels(*SUGGESTED), final) == Outcome(1, 1, 1, 1, shared_frames=18, marked_frames=53)


def test_the_interval_of_a_saving_agrees_with_a_bootstrap():
    random = np.random.default_rng(0)
    video = random.uniform(2, 10, (2, 150))
    active = video * random.gamma(6, [[1], [4]], video.shape)

    def paces(*chosen):
        return (
            ratios.ratio_of_sums(active[side, rows], video[side, rows]) for side, rows in enumerate(chosen)
        )

    def saving(*chosen):
        assisted, sampled = paces(*chosen)
        return 1 - assisted.value / sampled.value

    everything = (np.arange(150),) * 2
    saved = ratios.share_saved(*paces(*everything))
    reference = stats.bootstrap(everything, saving, n_resamples=1000, method="percentile", rng=1)
    assert saved.value == pytest.approx(saving(*everything))
    assert (saved.low, saved.high) == pytest.approx(tuple(reference.confidence_interval), abs=0.005)


def test_assisted_work_is_compared_with_sampled_work_and_with_no_other(study, lead, coder):
    work(coder, suggested_clip(study, "helped"), 20, ("25", 52, 59), remove=SUGGESTED[2:])
    work(coder, suggested_clip(study, "drawn", unassisted=True), 80, ("25", 10, 19), ("25", 35, 44))
    work(coder, bare_clip(study, name="before any model", unassisted=True), 400, ("25", 1, 2))
    submitted(suggested_clip(study, "imported"), "ana", SUGGESTED)
    report = client_of(lead).get(API).json()
    assert [report[group]["pace"] for group in ("assisted", "drawn", "other")] == [5, 20, 100]
    assert report["time_saved"] == {"value": pytest.approx(0.75), "low": None, "high": None}
    assert report["assisted"]["edits_a_minute"] == pytest.approx(45)
    shares = [report["assisted_closeness"][name] for name in ("kept", "moved", "deleted")]
    assert shares == [0.5, 0.25, 0.25]
    assert report["anchoring"]["value"] == pytest.approx(2 * 28 / 68 - 2 * 15 / 60)
    assert "75%" in client_of(lead).get("/studies/speech/proof/").text


def test_a_coder_who_saw_the_suggestions_or_a_model_made_afterwards_does_not_count_as_blind(
    study, lead, coder
):
    peeked = suggested_clip(study, "peeked", unassisted=True)
    client_of(lead).get(f"/api/codings/{peeked.codings.get().pk}/")
    code(lead, peeked, *SUGGESTED)
    early = bare_clip(study, name="early", unassisted=True)
    code(coder, early, *SUGGESTED)
    editing.store_suggestions([(early, labels(*SUGGESTED))], "fusion-2")
    report = client_of(lead).get(API).json()
    assert (report["other"]["codings"], report["drawn"]["codings"], report["blind_closeness"]) == (2, 0, None)


def test_a_coding_submitted_unseen_is_flagged_until_it_has_been_watched(study, lead, coder):
    coding = work(coder, suggested_clip(study, "rushed"), 1, seen=9)
    work(coder, suggested_clip(study, "watched"), 30)
    client = client_of(lead)
    (flagged,) = client.get(f"{API}unseen/").json()["results"]
    assert (flagged["name"], flagged["seen_share"]) == ("rushed", 0.1)
    assert "s1/rushed" in client.get("/studies/speech/proof/").text
    client.post(f"/codings/{coding.pk}/send-back/")
    assert list(assignment.queue(coder, study)) == [coding]
    assert [client.get(API).json()[name] for name in ("codings", "unseen")] == [2, 1]
    work(coder, coding.clip, 20)
    assert [client.get(API).json()[name] for name in ("codings", "unseen")] == [2, 0]


@pytest.mark.parametrize("looked", [True, False], ids=["measured before", "never measured"])
def test_reopening_and_newer_suggestions_change_neither_the_group_nor_what_counts(study, lead, coder, looked):
    helped = bare_clip(study, name="helped")
    editing.store_suggestions([(helped, labels(*SUGGESTED[:3]))], "fusion-1")
    codings = [
        work(coder, helped, 20, ("24", 0, 4)),
        work(coder, suggested_clip(study, "sampled", unassisted=True), 80, ("25", 10, 19)),
    ]
    if looked:
        client_of(lead).get(API)
    for coding in codings:
        editing.reopen(coder, coding)
        editing.store_suggestions([(coding.clip, labels(("25", 0, 1)))], "fusion-2")
        hand_in(coder, coding, ("24", 90, 94))
    report = client_of(lead).get(API).json()
    assert [report[group]["codings"] for group in ("assisted", "drawn", "other")] == [1, 1, 0]
    counted = [
        (report[side]["suggestions"], report[side]["added"])
        for side in ("assisted_closeness", "blind_closeness")
    ]
    assert counted == [(3, 2), (4, 1)]


def test_suggestions_that_need_no_edit_save_all_of_them(study, lead, coder):
    coding = checkout.open_clip(coder, suggested_clip(study, "perfect"))
    editing.submit(coder, coding, editing.Ticket(coding.revision), study.aus)
    work(coder, suggested_clip(study, "sampled", unassisted=True), 80, *SUGGESTED)
    assert client_of(lead).get(API).json()["edits_saved"] == {"value": 1, "low": None, "high": None}
    assert "<dt>Edits saved</dt>\n  <dd>100%</dd>" in client_of(lead).get("/studies/speech/proof/").text


def test_someone_working_alone_can_sample_a_share_that_opens_without_suggestions(study, lead):
    client = client_of(lead)
    for n in range(10):
        suggested_clip(study, f"early{n}")
    client.post("/studies/speech/proof/", {"share": 25})
    for n in range(10):
        suggested_clip(study, f"late{n}")
    empty = [clip.name for clip in study.clips.all() if not checkout.open_clip(lead, clip).labels().intervals]
    assert 3 <= len(empty) <= 7
    assert set(empty) == set(study.clips.filter(unassisted=True).values_list("name", flat=True))
    assert not study.clips.filter(is_check=True).exists()
    assert not Coding.objects.filter(assigned=True).exists()


def test_a_backlog_goes_to_a_job_and_the_queries_do_not_grow(
    study, lead, coder, monkeypatch, django_assert_max_num_queries
):
    monkeypatch.setattr(measuring, "CODINGS_A_REQUEST", 2)
    for n in range(20):
        work(coder, suggested_clip(study, f"c{n}", unassisted=n % 4 == 0), 10 + n, seen=50)
    client = client_of(lead)
    assert client.get(API).json()["measuring"] == client.get(API).json()["measuring"] is not None
    with django_assert_max_num_queries(25):
        runner.drain(kind="measure_work")
    with django_assert_max_num_queries(25):
        assert "Coding time as the lab goes on" in client.get("/studies/speech/proof/").text
    report = client.get(API).json()
    assert (report["measuring"], [stage["codings"] for stage in report["stages"]]) == (None, [10, 20])
    assert report["time_saved"]["low"] < report["time_saved"]["value"] < report["time_saved"]["high"]


def test_the_measures_go_with_their_clip_and_are_kept_from_coders(study, lead, coder):
    clip = work(coder, suggested_clip(study, "c1"), 5).clip
    assert client_of(coder).get(API).status_code == 403
    assert client_of(lead).put(f"{API}share/", {"share": 2}, "application/json").status_code == 400
    assert client_of(lead).post(f"{API}curve/").status_code == 400
    assert client_of(lead).get(API).json()["codings"] == 1
    clip.delete()
    assert not Effort.objects.exists()
