"""What happens to a coding as a whole: it is reopened, handed to someone else, discarded or brought back.

Each step but dropping an unstarted coding leaves an entry in its history.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from annotation.coding import editing, lifecycle
from annotation.core import bulk, permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotAllowed
from annotation.jobs import jobs
from annotation.models import Coding, Edit, Study, Submission
from annotation.models.codings import OWN_KINDS, TAKEN_ON


def reopen(user: Actor, coding: Coding) -> Edit:
    """Its coder gets it back. If they have no account or no longer code here, the lead takes it over."""
    with _locked(coding):
        lifecycle.require(coding, Edit.Kind.REOPEN)
        if coding.kind in OWN_KINDS and coding.user_id is None:
            coding.user = permissions.coders_of(coding.clip.study).filter(username=coding.coder).first()
            coding.save(update_fields=["user"])
        if user and coding.kind in OWN_KINDS and not _has_coder(coding):
            return take_over(user, coding)
        return editing.reopen(user, coding)


def reassign(user: Actor, coding: Coding, coder: User) -> Edit:
    """The work goes along with the coding. What was submitted stays under the name of whoever did it."""
    with _locked(coding):
        _check_handover(user, coding, coder)
        if coding.blind and not coding.submitted_at and permissions.has_been_shown(coder, coding.clip):
            raise NotAllowed(
                f"{coder} has been shown labels or suggestions for {coding.clip}, so cannot code it blind."
            )
        return _hand_over(user, coding, coder)


def take_over(user: User, coding: Coding) -> Edit:
    """Unlike `reassign`, it also serves a lead who has seen the clip's labels. It is then no longer blind."""
    with _locked(coding):
        _check_handover(user, coding, user)
        if not coding.submitted_at and permissions.has_been_shown(user, coding.clip):
            coding.blind = False
        return _hand_over(user, coding, user)


def _check_handover(user: Actor, coding: Coding, coder: User) -> None:
    permissions.require(user, coding.clip.study, permissions.LEADS)
    lifecycle.require(coding, Edit.Kind.REASSIGN)
    if coding.kind == Coding.Kind.PRACTICE:
        raise Conflict("Practice stays with its trainee. You can discard it.")
    if coding.kind == Coding.Kind.REPEAT:
        raise Conflict("A repeat stays with the coder who made the first coding. You can discard it.")
    if coding.kind == Coding.Kind.CONSENSUS:
        raise Conflict("A consensus belongs to all of the study's leads, and any of them can reopen it.")
    _make_room(coding, Q(kind__in=OWN_KINDS, coder=coder.username), f"{coder} already has a coding")


def _hand_over(user: Actor, coding: Coding, coder: User) -> Edit:
    if coding.status != Coding.Status.NOT_STARTED and coding.user != coder:
        permissions.record_former_coder(coding)
    if coding.submitted_at or coding.assisted_by:
        permissions.show(coder, [coding.clip_id])
    reason = f"From {coding.coder} to {coder}"
    coding.user, coding.coder, coding.assigned = coder, coder.username, True
    coding.save(update_fields=["user", "coder", "assigned", "blind"])
    return editing.log(user, coding, Edit.Kind.REASSIGN, reason)


def release(user: Actor, coding: Coding) -> None:
    """Drop a coding that has no work in it. A coder can drop only what they took on themselves."""
    if coding.assigned or user is None or coding.user_id != user.pk:
        permissions.require(user, coding.clip.study, permissions.LEADS)
    if not drop_unstarted(Coding.objects.filter(pk=coding.pk)):
        raise Conflict("This coding has been started. A lead can reassign or discard it.")


@transaction.atomic
def drop_unstarted(codings: QuerySet[Coding]) -> int:
    unstarted = codings.filter(status=Coding.Status.NOT_STARTED)
    clips = bulk.ids(unstarted.values_list("clip", flat=True))
    lifecycle.lock_clips(clips)
    _, dropped = unstarted.delete()
    lifecycle.fill_primaries(clips)
    return dropped.get(Coding._meta.label, 0)


@transaction.atomic
def discard(user: Actor, study: Study, codings: QuerySet[Coding], reason: str = "") -> int:
    """Take codings out of the dataset, the reports and the queues. Their labels and history are kept."""
    permissions.require(user, study, permissions.LEADS)
    clip_of = dict(codings.filter(clip__study=study).values_list("pk", "clip"))
    chosen, clips = Coding.objects.filter(pk__in=bulk.ids(clip_of)), bulk.ids(clip_of.values())
    lifecycle.lock_clips(clips)
    locked = chosen.select_for_update().only("clip", "status", "submitted_at", "revision", "gold")
    begun = [coding for coding in locked if lifecycle.allows(coding, Edit.Kind.DISCARD)]
    editing.store_discarded(user, begun, reason)
    count = len(begun) + drop_unstarted(chosen)
    # Practice cannot be scored without its gold coding.
    had_gold = [coding.clip_id for coding in begun if coding.gold]
    drop_unstarted(Coding.objects.filter(clip__in=had_gold, kind=Coding.Kind.PRACTICE))
    lifecycle.fill_primaries(clips)
    jobs.after("coding_submitted", study=study)
    return count


def reinstate(user: Actor, coding: Coding) -> Edit:
    """Bring a discarded coding back as it was."""
    permissions.require(user, coding.clip.study, permissions.LEADS)
    with _locked(coding):
        lifecycle.require(coding, Edit.Kind.REINSTATE)
        if coding.former_kind not in OWN_KINDS:
            _make_room(coding, Q(kind=coding.former_kind), f"There is a newer {coding.former_kind}")
        else:
            own = Q(kind__in=OWN_KINDS, coder=coding.coder)
            _make_room(coding, own, f"{coding.coder} has a newer coding")
        if coding.former_kind == Coding.Kind.PRIMARY:
            coding.clip.codings.filter(kind=Coding.Kind.PRIMARY).update(kind=Coding.Kind.SECOND)
        entry = editing.log(user, coding, Edit.Kind.REINSTATE)
        coding.kind, coding.former_kind = coding.former_kind, ""
        if last := coding.submissions.order_by("pk").last():
            Submission.objects.filter(pk=last.pk).update(is_current=True)
            coding.submitted_at = last.at
            since = coding.edits.filter(revision__gt=last.revision)
            if not since.exclude(kind__in=[Edit.Kind.DISCARD, Edit.Kind.REINSTATE]).exists():
                coding.status = Coding.Status.SUBMITTED
            jobs.after("coding_submitted", study=coding.clip.study)
        elif coding.user and permissions.has_been_shown(coding.user, coding.clip):
            coding.blind = False
        coding.save(update_fields=["kind", "former_kind", "status", "submitted_at", "blind"])
        return entry


@contextmanager
def _locked(coding: Coding) -> Iterator[None]:
    with transaction.atomic():
        lifecycle.lock_clips([coding.clip_id])
        editing.lock(coding)
        yield
        lifecycle.fill_primaries([coding.clip_id])


def _has_coder(coding: Coding) -> bool:
    return bool(coding.user and editing.is_coder(coding.user, coding))


def _make_room(coding: Coding, rivals: Q, refusal: str) -> None:
    """Only a preview gives way."""
    others = coding.clip.codings.filter(rivals).exclude(pk=coding.pk)
    if others.filter(TAKEN_ON).exists():
        raise Conflict(f"{refusal} of {coding.clip}.")
    others.delete()
