"""Having seen labels is a fact about frames, so a clip that overlaps another cannot defeat blindness."""

import pytest
from django.db.models import Exists

from annotation.assignment import assignment
from annotation.coding import checkout, editing
from annotation.consent import bin
from annotation.core import permissions
from annotation.domain.errors import NotAllowed
from annotation.domain.labels import Interval, Labels
from annotation.exports.selection import select
from annotation.models import Coding
from annotation.reliability.pairs import Filters, comparisons
from tests.factories import bare_clip, client_of, excerpt_of, submitted
from tests.lab import hand_in, timed_clip

pytestmark = pytest.mark.services


@pytest.fixture
def whole(study):
    return timed_clip(study)


@pytest.fixture
def trial(whole):
    return excerpt_of(whole, 20, 29, "trial")


def test_seeing_a_clips_labels_counts_for_exactly_the_clips_that_share_a_frame(study, lead, whole, trial):
    ranges = {"before": (10, 19), "first": (10, 20), "inside": (22, 23), "last": (29, 40), "after": (30, 40)}
    for name, (first, last) in ranges.items():
        excerpt_of(whole, first, last, name)
    bare_clip(study, "s2", "other face", shown_in=whole.recording)
    clips = list(study.clips.all())
    Coding.objects.bulk_create(Coding(clip=clip, coder="ana", kind="primary") for clip in clips)
    expected = {"c1", "trial", "first", "inside", "last"}

    blind = checkout.start_blind(lead, trial)
    assert {clip.name for clip in clips if permissions.is_blind_on(lead, clip)} == expected
    blind.delete()
    permissions.show(lead, [trial.pk])
    assert {clip.name for clip in clips if permissions.has_been_shown(lead, clip)} == expected
    shown = permissions.who_was_shown(study.clips.all())
    assert {clip.name for clip in clips if shown[clip.pk] == {lead.pk}} == expected
    seen = Coding.objects.filter(Exists(permissions.exposures_of("clip")))
    assert set(seen.values_list("clip__name", flat=True)) == expected


def test_someone_blind_on_a_trial_is_kept_from_the_labels_of_its_recording(study, lead, whole, trial):
    labelled, own = submitted(whole, "ana", [("25", 22, 25)]), checkout.start_blind(lead, trial)
    assert client_of(lead).get(f"/api/codings/{labelled.pk}/").status_code == 404
    with pytest.raises(NotAllowed, match="still coding blind"):
        select(lead, study, "curated")
    hand_in(lead, own)
    assert client_of(lead).get(f"/api/codings/{labelled.pk}/").status_code == 200


def test_someone_blind_on_a_trial_gets_no_suggestions_in_its_recording(coder, whole, trial):
    editing.store_suggestions([(whole, Labels(100, (Interval("25", 22, 25),)))], "fusion")
    checkout.start_blind(coder, trial)
    assert checkout.open_clip(coder, whole).labels().intervals == ()


def test_a_trial_cut_from_frames_that_someone_saw_is_not_given_to_them_blind(study, lead, whole):
    permissions.show(lead, [whole.pk])
    trial = excerpt_of(whole, 20, 29)
    whole.delete()
    assert not checkout.may_code_blind(lead, trial)
    assignment.share_out(lead, study, ["lead"], 0, 1)
    assert not assignment.queue(lead, study).get().blind


def test_a_blind_coding_in_the_bin_hides_nothing_and_is_no_longer_reported_as_blind(
    study, lead, whole, trial
):
    labelled = submitted(whole, "ana", [])
    submitted(trial, "ana", [])
    own = checkout.start_blind(lead, trial)
    bin.put(lead, trial)
    permissions.show_coding(lead, labelled.pk)
    bin.put_back(lead, trial)
    hand_in(lead, own)
    assert [pair.assisted for pair in comparisons(lead, study, Filters())] == [True]
