"""Making, moving and removing trials. Each is a range of its recording, so no video is copied."""

import uuid
from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.coding import lifecycle
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.cuts import said_between
from annotation.domain.errors import Conflict
from annotation.domain.excerpts import Excerpt
from annotation.jobs import jobs
from annotation.media.stored import is_tracked, read_clock
from annotation.models import Clip, Coding, Study, Subject
from annotation.models.speech import Source
from annotation.recordings import ingest, preparing
from annotation.speech.store import state_of
from annotation.trials import carrying, wholes
from annotation.trials.planning import (
    MOVED,
    NEW,
    RENAMED,
    UPDATED,
    Plan,
    Step,
    Trial,
    attributes_after,
    make_plan,
)

_BATCH = 500


@transaction.atomic
def add_trials(
    user: Actor, study: Study, trials: Sequence[Trial], overwrite: bool = False, only_new: bool = False
) -> tuple[Plan, list[Clip]]:
    """All of them or none. Returns what was done, and the clips that were made."""
    Study.everything.select_for_update().filter(pk=study.pk).values("pk").get()
    lifecycle.lock_clips(
        Clip.everything.filter(appearance__in={t.source.appearance_id for t in trials}).values("pk")
    )
    plan = make_plan(user, study, trials, only_new)
    if plan.clashes and not overwrite:
        shown = "; ".join(plan.clashes[:10]) + (" and more" if len(plan.clashes) > 10 else "")
        raise Conflict(
            f"No trials were changed, as some have been coded: {shown}. To go ahead, choose to overwrite "
            "(--overwrite). Labels then stay on the frames that they were made for."
        )
    by_source = defaultdict(list)
    for step in plan.steps:
        if step.action in (NEW, MOVED):
            by_source[step.trial.source].append(step)
    Clip.everything.bulk_update({trial.source for trial in trials}, ["log_offset"], _BATCH)
    wholes.set_aside(by_source)
    moved = [step.old for step in plan.steps if step.action == MOVED and step.old]
    for old in moved:
        Clip.everything.filter(pk=old.pk).update(binned_at=timezone.now())
    _describe([step for step in plan.steps if step.action in (UPDATED, RENAMED)])
    made = [clip for source, steps in by_source.items() for clip in _make(source, steps)]
    for old in moved:
        _forget_unused(Clip.everything.filter(pk=old.pk))
    # Until it is tracked there is nothing to suggest from, and tracking ends by telling of every clip.
    suggest_for(study, [clip.pk for clip in made if is_tracked(clip.folder)])
    for source in by_source:
        preparing.follow_clips(source)
    return plan, made


def suggest_for(study: Study, clip_ids: Sequence[int]) -> None:
    """In batches, since adding a job for each of thousands of trials would keep coders waiting."""
    for first in range(0, len(clip_ids), _BATCH):
        jobs.enqueue("suggest", study=study, clips=clip_ids[first : first + _BATCH])


def _describe(steps: list[Step]) -> None:
    olds = [step.old for step in steps if step.old]
    for old in olds:
        old.name = uuid.uuid4().hex  # Two may be swapping their names.
    Clip.everything.bulk_update(olds, ["name"], _BATCH)
    for old, step in zip(olds, steps, strict=True):
        old.name, old.logged_as, old.attributes = (
            step.name,
            step.trial.name,
            attributes_after(old, step.trial),
        )
    Clip.everything.bulk_update(olds, ["name", "logged_as", "attributes"], _BATCH)


def _make(source: Clip, steps: list[Step]) -> list[Clip]:
    clock, state = read_clock(source.folder.whole), state_of(source)
    words = () if state.source == Source.GUESSED else state.speech.words
    clips = []
    for trial, _, name, old, _ in steps:
        excerpt = Excerpt.of(clock, trial.first, trial.last)
        said, attributes = (
            said_between(words, excerpt.start, excerpt.end),
            attributes_after(old or source, trial),
        )
        clips.append(
            ingest.clip_of(
                source.appearance, name, excerpt, logged_as=trial.name, transcript=said, attributes=attributes
            )
        )
    Clip.objects.bulk_create(clips, _BATCH)
    tags = {giver: list(giver.tags.all()) for giver in {step.old or source for step in steps}}
    pairs = list(zip(clips, steps, strict=True))
    tagged = (
        Clip.tags.through(clip=clip, tag=tag) for clip, step in pairs for tag in tags[step.old or source]
    )
    Clip.tags.through.objects.bulk_create(tagged, _BATCH)
    carrying.carry([(clip, [step.old, source] if step.old else [source]) for clip, step in pairs])
    return clips


@transaction.atomic
def remove_trials(user: Actor, whole: Clip) -> int:
    """The recording is coded whole again. Coded trials go into the bin; returns how many."""
    permissions.require(user, whole.study, permissions.LEADS)
    trials = Clip.with_divided().filter(appearance=whole.appearance_id, is_excerpt=True)
    removed = Clip.everything.filter(pk__in=list(trials.values_list("pk", flat=True)))
    lifecycle.lock_clips(removed.values("pk"))
    removed.update(binned_at=timezone.now(), is_divided=False)
    _forget_unused(removed)
    wholes.settle(whole.appearance_id)
    return removed.count()


def _forget_unused(binned: QuerySet[Clip]) -> None:
    """A trial that nobody has worked on is only a pair of numbers, which would clutter the bin."""
    for subject in Subject.everything.filter(neutral_clip__in=binned):
        old = subject.neutral_clip
        if old and (whole := Clip.everything.filter(appearance=old.appearance_id, is_excerpt=False).first()):
            subject.neutral_clip, subject.neutral_frame = (
                whole,
                old.first_frame + (subject.neutral_frame or 0),
            )
            subject.save(update_fields=["neutral_clip", "neutral_frame"])
    worked_on = carrying.BEGUN | Q(kind=Coding.Kind.DISCARDED) | Q(imported=True) | Q(notes__isnull=False)
    binned.exclude(Exists(Coding.objects.filter(worked_on, clip=OuterRef("pk")))).delete()
