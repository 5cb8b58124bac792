from collections import Counter

import pytest

from annotation.assignment import assignment, progress
from annotation.coding import checkout, editing
from annotation.core import permissions
from annotation.domain.errors import NotAllowed
from annotation.domain.labels import Interval, Labels
from annotation.models import Coding
from annotation.people import people
from tests.factories import bare_clip, client_of, member, submitted
from tests.lab import hand_in, mark

pytestmark = pytest.mark.services

API = "/api/studies/speech"
TEAM = ["ana", "ben"]


@pytest.fixture
def team(study):
    study.seed = 1
    study.save()
    return [member(study, name) for name in TEAM]


def add_clips(study, count, prefix="c"):
    clips = [bare_clip(study, f"s{n % 4}", f"{prefix}{n:02}") for n in range(count)]
    editing.store_suggestions([(clip, Labels(100, (Interval("25", 3, 9),))) for clip in clips], "fusion")
    return clips


def test_someone_working_alone_never_meets_a_blind_clip(study, lead):
    codings = [checkout.open_clip(lead, clip) for clip in add_clips(study, 20)]
    assert all(coding.assisted_by and not coding.blind for coding in codings)


def test_assigning_evens_the_work_and_samples_checks_that_both_code_without_suggestions(study, lead, team):
    add_clips(study, 40)
    form = {"coders": TEAM, "check_share": 10, "unassisted_share": 10}
    assert client_of(lead).post("/studies/speech/progress/", form).status_code == 302
    loads = Counter(assignment.work_in(study).values_list("coder", flat=True))
    assert abs(loads["ana"] - loads["ben"]) <= 1
    assert 3 <= study.clips.filter(is_check=True).count() <= 5
    assert 3 <= study.clips.filter(unassisted=True, is_check=False).count() <= 5
    for clip in study.clips.all():
        codings = [coding for user in team if (coding := checkout.open_clip(user, clip))]
        assert len(codings) == 1 + clip.is_check
        plain = clip.is_check or clip.unassisted
        assert all((c.blind, not c.labels().intervals) == (plain, plain) for c in codings)


def test_clips_that_arrive_later_are_sampled_before_anyone_gets_their_suggestions(study, lead, team):
    assignment.share_out(lead, study, TEAM, check_share=1)
    (clip,) = add_clips(study, 1)
    coding = checkout.open_clip(team[0], clip)
    assert (coding.assigned, coding.blind, coding.labels().intervals) == (True, True, ())
    assert assignment.queue(team[1], study).get().clip == clip


def test_assigning_again_changes_nothing_until_the_share_is_raised(study, lead, team):
    add_clips(study, 40)
    states = []
    for share in (0.1, 0.1, 0.5):
        assignment.share_out(lead, study, TEAM, share)
        states.append(set(Coding.objects.values_list("pk", "coder", "kind")))
    assert states[0] == states[1] < states[2]
    assert 17 <= study.clips.filter(is_check=True).count() <= 22
    assert not assignment.work_in(study).filter(clip__is_check=True, blind=False).exists()


def test_the_queue_does_not_say_which_clips_are_checks(study, lead, team):
    add_clips(study, 12)
    assignment.share_out(lead, study, TEAM, 0.5)
    client = client_of(team[1])
    rows = client.get(f"{API}/queue/").json()["results"]
    assert rows == sorted(rows, key=lambda row: (row["subject"], row["name"]))
    assert set(rows[0]) == {"id", "clip", "subject", "name", "status"}
    assert Coding.objects.filter(user=team[1], kind="second").exists()
    page = client.get("/studies/speech/queue/").text.lower()
    assert not any(word in page for word in ("second", "blind", "check"))
    assert [client.get(f"{API}/{name}/").status_code for name in ("plan", "progress", "work")] == [403] * 3


def test_nobody_who_has_seen_a_clip_is_given_it_blind_but_a_lead_who_has_not_is(study, lead, coder):
    seen, unseen = add_clips(study, 2)
    for clip in (seen, unseen):
        submitted(clip, "earlier", [("25", 1, 2)])
    client_of(lead).get(f"/api/codings/{seen.codings.get(kind='primary').pk}/")
    assignment.share_out(lead, study, ["lead"], check_share=1)
    assert [(c.clip, c.kind, c.blind) for c in assignment.queue(lead, study)] == [(unseen, "second", True)]
    assert list(study.clips.filter(is_check=True)) == [unseen]
    with pytest.raises(NotAllowed, match="has been shown"):
        assignment.reassign(lead, checkout.start_blind(coder, seen), "lead")


@pytest.mark.parametrize(("checks", "unassisted", "lookers"), [(1, 0, 1), (0, 1, 2)])
def test_a_clip_whose_suggestions_the_coders_have_seen_is_not_sampled(
    study, lead, team, checks, unassisted, lookers
):
    seen, unseen = add_clips(study, 2)
    for user in team[:lookers]:
        checkout.open_clip(user, seen)
    assignment.share_out(lead, study, TEAM, checks, unassisted)
    assert list(study.clips.exclude(is_check=False, unassisted=False)) == [unseen]


def test_someone_alone_gets_no_clip_that_they_have_previewed_as_unassisted(study, lead):
    seen, unseen = add_clips(study, 2)
    checkout.open_clip(lead, seen)
    assignment.set_unassisted_share(lead, study, 1)
    assert list(study.clips.filter(unassisted=True)) == [unseen]
    assert mark(lead, checkout.open_clip(lead, unseen), ("24", 1, 2)).blind


def test_a_sampled_clip_opens_without_suggestions_even_for_someone_who_previewed_it(study, lead, team):
    (clip,) = add_clips(study, 1)
    checkout.open_clip(lead, clip)
    assignment.share_out(lead, study, TEAM, 0, 1)
    assignment.share_out(lead, study, ["lead"], 0, 1, afresh=True)
    coding = checkout.open_clip(lead, clip)
    assert (coding.assisted_by, coding.labels().intervals) == ("", ())


def test_when_a_checks_primary_coder_leaves_the_other_counts_and_the_check_is_not_done(study, lead, team):
    (clip,) = add_clips(study, 1)
    assignment.share_out(lead, study, TEAM, check_share=1)
    first, second = clip.codings.filter(assigned=True).order_by("kind")
    hand_in(second.user, second, ("25", 1, 2))
    people.set_role(lead, study, first.coder, None)
    assert Coding.objects.curated().values_list("pk", "kind").get() == (second.pk, "primary")
    totals = progress.study_progress(lead, study)
    assert (totals.submitted, totals.checks_submitted, totals.checks_unassigned) == (1, 0, 1)
    member(study, "cy")
    assignment.share_out(lead, study, [second.coder, "cy"], check_share=1)
    assert clip.codings.values_list("coder", "blind").get(kind="second") == ("cy", True)


def test_a_clip_that_was_only_looked_at_is_assigned_and_one_coded_with_help_is_not_sampled(study, lead, team):
    looked_at, begun = add_clips(study, 2)
    left_behind = checkout.open_clip(lead, looked_at)
    mark(lead, checkout.open_clip(lead, begun), ("24", 1, 2))
    assignment.share_out(lead, study, TEAM, check_share=1)
    assert sorted(assignment.work_in(study).values_list("clip", "coder")) == [
        (looked_at.pk, "ana"),
        (looked_at.pk, "ben"),
        (begun.pk, "lead"),
    ]
    assert mark(lead, left_behind, ("24", 1, 2)).kind == "second"


def test_a_subject_who_has_not_consented_is_not_assigned(study, lead, team):
    add_clips(study, 2)
    study.subjects.filter(code="s0").update(allows_coding=False)
    assignment.share_out(lead, study, TEAM, 0, 0)
    assert [coding.clip.subject.code for coding in assignment.work_in(study)] == ["s1"]


def test_assigning_afresh_moves_only_unstarted_work(study, lead, team):
    add_clips(study, 4)
    assignment.share_out(lead, study, ["ana"], 0, 0)
    mark(team[0], assignment.queue(team[0], study)[0], ("24", 1, 2))
    body = {"coders": ["ben"], "check_share": 0, "unassisted_share": 0, "afresh": True}
    assert client_of(lead).put(f"{API}/plan/", body, "application/json").json()["coders"] == ["ben"]
    assert [assignment.queue(user, study).count() for user in team] == [1, 3]


def test_reassigning_hands_over_the_work_and_reopening_puts_it_back_in_the_queue(study, lead, team):
    ana, ben = team
    clip = bare_clip(study)
    coding = mark(ana, checkout.open_clip(ana, clip), ("25", 1, 2))
    manage = f"/codings/{coding.pk}/manage/"
    client_of(lead).post(manage, {"action": "reassign", "coder": "ben"})
    assert checkout.open_clip(ben, clip).labels().events("25") == [(1, 2)]
    assert permissions.has_been_shown(ana, clip)
    assert not permissions.visible_codings(ana).exists()
    hand_in(ben, coding)
    assert not assignment.queue(ben, study)
    client_of(lead).post(manage, {"action": "reopen"})
    assert list(assignment.queue(ben, study)) == [coding]


def test_an_untouched_blind_coding_can_be_given_up_unless_it_was_assigned(study, lead, team):
    ana = team[0]
    own, begun = (checkout.start_blind(ana, clip) for clip in add_clips(study, 2))
    mark(ana, begun, ("25", 1, 2))
    given = bare_clip(study, name="given")
    assignment.share_out(lead, study, ["ana"], 0, 0)
    codings = (own, begun, given.codings.get())
    answers = [client_of(ana).delete(f"/api/codings/{c.pk}/assignment/").status_code for c in codings]
    assert answers == [204, 409, 403]


def test_progress_shows_active_time_and_what_is_left(study, lead, coder):
    add_clips(study, 3)
    assignment.share_out(lead, study, ["coder"], 0, 0)
    first = assignment.queue(coder, study)[0]
    editing.record_activity(coder, first, 100, [])
    hand_in(coder, first)
    result = client_of(lead).get(f"{API}/progress/").json()
    (row,) = result["coders"]
    assert (result["clips"], result["submitted"], row["not_started"]) == (3, 1, 2)
    assert (row["active_seconds"], row["video_seconds_left"], row["work_seconds_left"]) == (100, 8, 200)
    assert "3:20" in client_of(lead).get("/studies/speech/progress/").text
    assert client_of(lead).get(f"{API}/work/?status=submitted").json()["count"] == 1


def test_assigning_takes_no_query_for_each_clip(study, lead, team, django_assert_max_num_queries):
    add_clips(study, 50)
    with django_assert_max_num_queries(35):
        assignment.share_out(lead, study, TEAM)
