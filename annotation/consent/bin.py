"""Deleting puts a clip, subject or study in the bin, where it stays until someone erases it."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.consent.traces import Thing, Traces
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict
from annotation.jobs import jobs
from annotation.models import Clip, Job, Role, Study, Subject
from annotation.trials import wholes

KINDS: dict[str, type[Thing]] = {"clip": Clip, "subject": Subject, "study": Study}


def kind_of(thing: Thing) -> str:
    return type(thing).__name__.lower()


def traces_of(thing: Thing) -> Traces:
    return Traces(thing, withdrawing=isinstance(thing, Subject) and thing.withdrawn_at is not None)


def binned(user: Actor, kind: str) -> QuerySet:
    """What lies in the bins of the user's studies, but for what is only there with its subject or study."""
    led = Study.everything.filter(memberships__user=user, memberships__role=Role.LEAD)
    things: QuerySet = KINDS[kind].everything.filter(binned_at__isnull=False).order_by("-binned_at", "pk")
    if kind == "study":
        return things.filter(pk__in=led)
    things = things.filter(study__in=led.filter(binned_at=None)).select_related("study")
    return (
        things.filter(subject__binned_at=None, is_divided=False).select_related("subject")
        if kind == "clip"
        else things
    )


def binned_thing(user: Actor, kind: str, thing_id: int) -> Thing:
    return permissions.get_or_404(binned(user, kind), f"such {kind} in the bin", pk=thing_id)


@transaction.atomic
def put(user: Actor, thing: Thing) -> None:
    permissions.require(user, Traces(thing).study, permissions.LEADS)
    # The shared time tells the clips that went with it from those that were binned before.
    thing.binned_at = thing.binned_at or timezone.now()
    _with_its_clips(thing, Q(binned_at=None), thing.binned_at)


@transaction.atomic
def put_back(user: Actor, thing: Thing) -> None:
    permissions.require(user, Traces(thing).study, permissions.LEADS)
    if thing.erasing:
        raise Conflict(f"{thing} is being erased, and cannot be put back.")
    if _namesakes(thing).exists():
        raise Conflict(f"There is another {kind_of(thing)} called {thing} now. Rename that one first.")
    _with_its_clips(thing, Q(binned_at=thing.binned_at), None)


@transaction.atomic
def erase_later(user: Actor, thing: Thing) -> Job:
    put(user, thing)
    type(thing).everything.filter(pk=thing.pk).update(erasing=True)
    if isinstance(thing, Subject):
        thing.refresh_from_db()
        traces_of(thing).subjects.update(erasing=True)
    # The job belongs to no study, since it may outlive it.
    return jobs.enqueue("erase", user=user, what=kind_of(thing), id=thing.pk)


def _with_its_clips(thing: Thing, which_clips: Q, binned_at: object) -> None:
    type(thing).everything.filter(pk=thing.pk).update(binned_at=binned_at)
    if isinstance(thing, Clip):
        wholes.settle(thing.appearance_id)
    else:
        Clip.everything.filter(which_clips, **{kind_of(thing): thing}).update(binned_at=binned_at)


def _namesakes(thing: Thing) -> QuerySet:
    if isinstance(thing, Clip):
        return thing.subject.clips.filter(name=thing.name)
    if isinstance(thing, Subject):
        return thing.study.subjects.filter(code=thing.code)
    return Study.objects.filter(name__iexact=thing.name)
