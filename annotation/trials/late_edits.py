"""Saving the edits of someone who was coding a recording when it was cut into trials."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.coding import checkout, editing
from annotation.core import permissions
from annotation.domain.excerpts import labels_within
from annotation.domain.labels import SUGGESTED, Change, Labels, spans_of
from annotation.models import Clip, Coding, Edit
from annotation.models.codings import OWN_KINDS
from annotation.trials import wholes

REASON = "Coded in the whole recording, just as it was cut into trials"


@transaction.atomic
def save(user: User, coding_id: int, ticket: editing.Ticket, change: Change, kind: str, reason: str) -> Edit:
    """In the coding that was set aside, and in the user's coding of each trial that has those frames."""
    own = Coding.objects.filter(user=user, kind__in=OWN_KINDS, clip__study__in=permissions.study_ids(user))
    coding = permissions.get_or_404(
        own.filter(clip__is_divided=True), "such coding of a recording with trials", pk=coding_id
    )
    editing.lock(coding)
    is_repeat = ticket.revision != coding.revision
    entry = editing.edit(user, coding, ticket, change, kind, reason)
    for trial in () if is_repeat else Clip.objects.filter(appearance=coding.clip.appearance_id):
        if wholes.holds(coding.clip, trial):
            _pass_on(user, change, coding.clip, trial)
    return entry


def _pass_on(user: User, change: Change, whole: Clip, trial: Clip) -> None:
    """A trial that someone else has by now is left to them."""
    shift = whole.first_frame - trial.first_frame
    gone, added = (
        labels_within(trial.frame_count, [(Labels(whole.frame_count, intervals), shift)])
        for intervals in (change.remove, change.add)
    )
    if gone.intervals or added.intervals:
        coding = checkout.open_clip(user, trial)
    else:
        coding = checkout.own_coding(user, trial) if change.coded else None
    if not coding or not checkout.may_code(user, trial):
        return
    before = coding.labels()
    kept = [
        interval.cut(interval.onset + first, interval.onset + last)
        for au, outside in ((au, gone.frames_outside(au)) for au in before.aus)
        for interval in before.lane(au)
        for first, last in spans_of(outside[interval.onset : interval.offset + 1])
    ]
    after = Labels(trial.frame_count, tuple(kept), change.coded_after(before.coded))
    if own := before.change_to(after.overlaid(i for i in added.intervals if i.provenance != SUGGESTED)):
        if coding.status == Coding.Status.SUBMITTED:
            editing.reopen(user, coding)
        editing.edit(user, coding, editing.Ticket(coding.revision), own, reason=REASON)
