"""The life of a coding: its states, the steps between them, and who is a clip's primary coder.

Two rules shape it. Looking changes nothing, so a clip goes to whoever first works on it, not to whoever opens
it. Submitted work stays in the dataset until a newer submission replaces it or a lead discards it.
"""

from collections.abc import Collection
from enum import StrEnum

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.expressions import RawSQL
from django.utils import timezone

from annotation.core import bulk
from annotation.domain.errors import Conflict
from annotation.models import Clip, Coding, Edit
from annotation.models.codings import TAKEN_ON


class State(StrEnum):
    """A coding's status, except that one in progress is reopened if a submission of it stands."""

    NOT_STARTED = "not started"
    IN_PROGRESS = "in progress"
    SUBMITTED = "submitted"
    REOPENED = "reopened"
    DISCARDED = "discarded"
    SUGGESTED = "suggested"


_OPEN = (State.NOT_STARTED, State.IN_PROGRESS, State.REOPENED)
_BEGUN = (State.IN_PROGRESS, State.SUBMITTED, State.REOPENED)
_EDITED = {**dict.fromkeys(_OPEN, State.IN_PROGRESS), State.REOPENED: State.REOPENED}

# For each entry of the edit log, the states in which it can be made and the state that follows.
STEPS: dict[str, dict[State, State]] = {
    Edit.Kind.PREFILL: {State.NOT_STARTED: State.NOT_STARTED},
    **dict.fromkeys((Edit.Kind.EDIT, Edit.Kind.UNDO, Edit.Kind.REDO, Edit.Kind.RESTORE), _EDITED),
    Edit.Kind.SUBMIT: dict.fromkeys(_OPEN, State.SUBMITTED),
    Edit.Kind.IMPORT: dict.fromkeys((State.NOT_STARTED, *_BEGUN), State.SUBMITTED),
    Edit.Kind.REOPEN: {State.SUBMITTED: State.REOPENED},
    Edit.Kind.REASSIGN: {**{state: state for state in _OPEN}, State.SUBMITTED: State.REOPENED},
    Edit.Kind.DISCARD: dict.fromkeys(_BEGUN, State.DISCARDED),
    # `managing.reinstate` then puts back the submission that stood, if one did.
    Edit.Kind.REINSTATE: {State.DISCARDED: State.IN_PROGRESS},
}
_REFUSALS = {
    State.NOT_STARTED: "The coding has not been started.",
    State.IN_PROGRESS: "The coding is in progress.",
    State.SUBMITTED: "The coding has been submitted. Reopen it to change it.",
    State.REOPENED: "The coding has been reopened already.",
    State.DISCARDED: "The coding has been discarded. A lead can bring it back on the Progress page.",
    State.SUGGESTED: "Suggestions cannot be changed.",
}


def state_of(coding: Coding) -> State:
    return State.REOPENED if coding.is_open and coding.submitted_at else State(coding.status)


def allows(coding: Coding, step: str) -> bool:
    return state_of(coding) in STEPS[step]


def require(coding: Coding, step: str) -> None:
    if not allows(coding, step):
        raise Conflict(_REFUSALS[state_of(coding)])


def advance(coding: Coding, step: str) -> None:
    """Put the coding in the state that follows. The caller saves it."""
    require(coding, step)
    state = STEPS[step][state_of(coding)]
    coding.status = Coding.Status.IN_PROGRESS if state == State.REOPENED else state.value
    if state != State.REOPENED:
        coding.submitted_at = timezone.now() if state == State.SUBMITTED else None


def lock_clips(clips: Collection[int] | QuerySet | RawSQL) -> None:
    """Whatever changes who has a clip does this first, before it locks any coding."""
    # In SQLite a transaction has locked everything.
    if connection.features.has_select_for_update:
        list(Clip.everything.select_for_update().filter(pk__in=clips).order_by("pk").values_list("pk"))


def is_taken() -> Exists:
    """True of a clip that has a primary coder or final labels."""
    has_it = Q(TAKEN_ON, kind=Coding.Kind.PRIMARY) | Q(submitted_at__isnull=False, kind=Coding.Kind.CONSENSUS)
    return Exists(Coding.objects.filter(has_it, clip=OuterRef("pk")))


def fill_primaries(clips: Collection[int] | QuerySet | RawSQL) -> None:
    """Where nobody has taken on the primary coding, a second coder moves up: one who has submitted, if any.

    A preview that makes way is kept, because its coder may still have the editor open.
    """
    work = Coding.objects.filter(TAKEN_ON)
    has_primary = Exists(work.filter(clip=OuterRef("clip"), kind=Coding.Kind.PRIMARY))
    seconds = work.filter(~has_primary, clip__in=clips, kind=Coding.Kind.SECOND)
    best_last = seconds.alias(stands=Q(submitted_at__isnull=False)).order_by("stands", "-pk")
    if chosen := dict(best_last.values_list("clip", "pk")):
        previews = Coding.objects.filter(clip__in=bulk.ids(chosen), kind=Coding.Kind.PRIMARY)
        previews.update(kind=Coding.Kind.SECOND)
        Coding.objects.filter(pk__in=bulk.ids(chosen.values())).update(kind=Coding.Kind.PRIMARY)
