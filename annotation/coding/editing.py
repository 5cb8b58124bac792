"""The one writer of labels. Each change is applied and logged in one transaction."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet

from annotation.coding import batches, lifecycle
from annotation.core import bulk, hooks, permissions
from annotation.core.permissions import Actor
from annotation.core.prepared import prepared
from annotation.domain import facs
from annotation.domain.errors import Conflict, NotAllowed, UserError
from annotation.domain.labels import (
    ACCEPTED,
    SUGGESTED,
    Change,
    Interval,
    Labels,
    Span,
    check_intervals,
    join_spans,
    replay,
)
from annotation.domain.protocol import apply_protocol
from annotation.jobs import jobs
from annotation.models import Clip, Code, Coding, Edit, Protocol, StoredInterval, Submission
from annotation.models.codings import OWN_KINDS


@dataclass(frozen=True)
class Ticket:
    """The revision that a request builds on, and an id by which a repeat of it is known."""

    revision: int
    request_id: str = ""


def edit(
    user: Actor, coding: Coding, ticket: Ticket, change: Change, kind: str = Edit.Kind.EDIT, reason: str = ""
) -> Edit:
    def apply() -> Edit:
        _require_in_use(coding, {*(i.au for i in change.add), *change.coded})
        return _write(coding, change, kind, user, ticket.request_id, reason)

    return _by_its_coder(user, coding, ticket, apply)


def restore(user: Actor, coding: Coding, ticket: Ticket, to_revision: int) -> Edit:
    """Go back to an earlier revision, as a new edit."""

    def apply() -> Edit:
        change = coding.labels().change_to(labels_at(coding, to_revision))
        return _write(coding, change, Edit.Kind.RESTORE, user, ticket.request_id, f"Revision {to_revision}")

    return _by_its_coder(user, coding, ticket, apply)


def submit(user: Actor, coding: Coding, ticket: Ticket, absent: Collection[str] = ()) -> Edit:
    """Hand the coding in. Lanes with no marks stay not coded, unless they are named in `absent`."""

    def apply() -> Edit:
        study, before = coding.clip.study, coding.labels()
        _require_in_use(coding, set(absent))
        # A retired code's lane is hidden, so submitting neither accepts nor finishes it.
        shown = (i for i in before.intervals if i.au in study.aus or i.provenance != SUGGESTED)
        kept = (i._replace(provenance=ACCEPTED) if i.provenance == SUGGESTED else i for i in shown)
        marked = set(before.aus).intersection(study.aus)
        after = Labels(before.frame_count, tuple(kept), before.coded.union(marked, absent))
        hooks.run("before_submit", user, coding)
        entry = _write(coding, before.change_to(after), Edit.Kind.SUBMIT, user, ticket.request_id)
        masked = apply_protocol(after, study.aus, study.protocol == Protocol.STANDARD)
        earlier = coding.submissions.update(is_current=False)
        Submission.of(coding, masked, is_first=not earlier).save()
        jobs.after("coding_submitted", study=study)
        return entry

    return _by_its_coder(user, coding, ticket, apply)


@transaction.atomic
def reopen(user: Actor, coding: Coding) -> Edit:
    """Its last submission stands until the next. `managing.reopen` also sees that someone can edit it."""
    lock(coding)
    if not is_coder(user, coding):
        permissions.require(user, coding.clip.study, permissions.LEADS)
    return log(user, coding, Edit.Kind.REOPEN)


def log(user: Actor, coding: Coding, step: str, reason: str = "") -> Edit:
    """Take a step that leaves the labels as they are. The caller has locked the coding."""
    return _write(coding, Change(), step, user, reason=reason)


@transaction.atomic
def prefill(coding: Coding, labels: Labels, assisted_by: str = "") -> None:
    """Set what a coding starts from. One that somebody has started is never touched."""
    lock(coding)
    if lifecycle.allows(coding, Edit.Kind.PREFILL) and (change := coding.labels().change_to(labels)):
        coding.assisted_by = assisted_by
        _write(coding, change, Edit.Kind.PREFILL, None, reason=assisted_by)


def store_imported(user: Actor, imported: Sequence[tuple[Coding, Labels]]) -> None:
    """Store codings as submitted and unmasked. One that is already saved has its labels replaced."""
    batches.ImportedCodings(user, imported).store()


def store_discarded(user: Actor, codings: Sequence[Coding], reason: str) -> None:
    """In bulk, since a wrong import can hold thousands. The caller has locked them."""
    entry = Edit(user=user, kind=Edit.Kind.DISCARD, change=Change().to_json(), reason=reason)
    keys = [coding.pk for coding in codings]
    bulk.Rows.like(entry).insert(coding_id=keys, revision=[coding.revision + 1 for coding in codings])
    Submission.objects.filter(coding__in=bulk.ids(keys)).update(is_current=False)
    Coding.objects.filter(pk__in=bulk.ids(keys)).update(
        former_kind=F("kind"),
        kind=Coding.Kind.DISCARDED,
        status=Coding.Status.DISCARDED,
        submitted_at=None,
        gold=False,
        revision=F("revision") + 1,
    )


def store_suggestions(suggested: Sequence[tuple[Clip, Labels]], name: str, imported: bool = False) -> None:
    """Make these the clips' suggestions."""
    batches.Suggestions(suggested, name, imported).store()


@transaction.atomic
def record_activity(user: Actor, coding: Coding, seconds: float, seen: Iterable[Span]) -> None:
    lock(coding)
    if is_coder(user, coding) and coding.is_open:
        last_frame = coding.clip.frame_count - 1
        within = ((first, min(last, last_frame)) for first, last in seen if first <= min(last, last_frame))
        coding.seen_spans = join_spans([*map(tuple, coding.seen_spans), *within])
        coding.active_seconds += seconds
        coding.save(update_fields=["seen_spans", "active_seconds"])


def labels_at(coding: Coding, revision: int) -> Labels:
    if not 0 <= revision <= coding.revision:
        raise UserError(f"This coding has revisions 0 to {coding.revision}.")
    changes = coding.edits.filter(revision__lte=revision).values_list("change", flat=True)
    return replay(coding.clip.frame_count, map(Change.from_json, changes))


def may_edit(user: Actor, coding: Coding) -> bool:
    return coding.is_open and coding.clip.subject.allows_coding and is_coder(user, coding)


def is_coder(user: Actor, coding: Coding) -> bool:
    role = permissions.role_on(user, coding)
    if Coding.Kind.CONSENSUS in (coding.kind, coding.former_kind):
        return role in permissions.LEADS
    return role in permissions.CODERS and (user is None or coding.user_id == user.pk)


def _by_its_coder(user: Actor, coding: Coding, ticket: Ticket, apply: Callable[[], Edit]) -> Edit:
    if not is_coder(user, coding):
        raise NotAllowed("Only its coder can change a coding.")
    if not coding.clip.subject.allows_coding:
        raise NotAllowed(f"Subject {coding.clip.subject} has not consented to coding.")
    with transaction.atomic():
        if coding.status == Coding.Status.NOT_STARTED:
            lifecycle.lock_clips([coding.clip_id])
        lock(coding)
        if ticket.revision != coding.revision:
            # A repeat is always stale, since its first arrival moved the revision on.
            if ticket.request_id and (first := coding.edits.filter(request_id=ticket.request_id).first()):
                return first
            raise Conflict(f"The coding was changed elsewhere: it is at revision {coding.revision}.")
        lifecycle.require(coding, Edit.Kind.EDIT)
        was_preview = coding.is_preview
        entry = apply()
        if was_preview and coding.kind in OWN_KINDS:
            _take_on(coding)
        return entry


def _require_in_use(coding: Coding, aus: set[str]) -> None:
    if unknown := aus.difference(_codes_in_use(coding.clip.study_id)):
        raise UserError(f"{facs.label(min(unknown)[:40])} is not one of this study's AUs.")


@prepared
def _codes_in_use(study_id: int) -> QuerySet:
    return Code.objects.filter(study=study_id).values_list("code", flat=True)


def _take_on(coding: Coding) -> None:
    """The first edit of a preview claims the clip, unless someone else has it by now."""
    clip = coding.clip
    if coding.user and (clip.is_check or clip.unassisted):
        coding.blind = not permissions.has_been_shown(coding.user, clip)
        coding.save(update_fields=["blind"])
    lifecycle.fill_primaries([clip.pk])
    coding.refresh_from_db(fields=["kind"])


_WRITTEN_FIELDS = ("revision", "status", "coded_aus", "submitted_at", "assisted_by", "imported")
_OTHER_FIELDS = (
    "kind",
    "former_kind",
    "coder",
    "user_id",
    "assigned",
    "blind",
    "seen_spans",
    "active_seconds",
    "is_packed",
)


def lock(coding: Coding) -> None:
    """Also reads again what may have changed since the coding was loaded."""
    if not (current := _locked(coding.pk)):
        raise Conflict("The coding has been removed.")
    for field in (*_WRITTEN_FIELDS, *_OTHER_FIELDS):
        setattr(coding, field, getattr(current[0], field))


@prepared
def _locked(coding_id: int) -> QuerySet[Coding]:
    return Coding.objects.select_for_update().filter(pk=coding_id)


def _write(
    coding: Coding, change: Change, kind: str, user: Actor, request_id: str = "", reason: str = ""
) -> Edit:
    lifecycle.advance(coding, kind)
    if coding.is_packed:
        unpack(coding)
    turned = {au: flag for au, flag in change.coded.items() if flag != (au in coding.coded_aus)}
    change = Change(change.remove, change.add, turned)
    removed = _rows_to_remove(coding, change)
    coding.revision += 1
    coding.coded_aus = facs.in_order(change.coded_after(coding.coded_aus))
    entry = Edit(
        coding=coding,
        revision=coding.revision,
        request_id=request_id,
        user=user,
        kind=kind,
        change=change.to_json(),
        reason=reason,
    )
    with bulk.sent_together():
        bulk.delete(StoredInterval, removed)
        _insert(coding, change.add)
        bulk.Rows(Coding, [coding], only=_WRITTEN_FIELDS).update([coding.pk])
        bulk.Rows(Edit, [entry]).insert()
    return entry


def unpack(coding: Coding) -> None:
    """Give an imported coding a row for each interval, so that it can be edited. The caller has locked it."""
    labels = coding.labels()
    coding.intervals.all().delete()
    _insert(coding, labels.intervals)
    coding.is_packed = False
    coding.save(update_fields=["is_packed"])


def _rows_to_remove(coding: Coding, change: Change) -> list[int]:
    """Checks the change against the stretch that it touches, so it costs the same in an hour as a minute."""
    frame_count = coding.clip.frame_count
    touched = check_intervals(change.remove, frame_count) + check_intervals(change.add, frame_count)
    if not touched:
        return []
    first, last = min(i.onset for i in touched), max(i.offset for i in touched)
    rows = (row for au in {i.au for i in touched} for row in _overlapping(coding.pk, au, first, last))
    nearby = {Interval._make(getattr(row, field) for field in Interval._fields): row.pk for row in rows}
    if missing := [i for i in change.remove if i not in nearby]:
        raise UserError(f"{missing[0]} cannot be removed: the coding does not hold it.")
    removed = [nearby.pop(interval) for interval in change.remove]
    check_intervals([*nearby, *change.add], frame_count)
    return removed


@prepared
def _overlapping(coding_id: int, au: str, first: int, last: int) -> QuerySet[StoredInterval]:
    return StoredInterval.objects.filter(coding=coding_id, au=au, onset__lte=last, offset__gte=first)


def _insert(coding: Coding, intervals: Iterable[Interval]) -> None:
    bulk.insert(StoredInterval, ("coding_id", *Interval._fields), [(coding.pk, *i) for i in intervals])
