"""Making, moving and removing trials. Each is a range of its recording, so no video is copied."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils import timezone

from annotation.coding import lifecycle
from annotation.core import bulk, permissions
from annotation.core.permissions import Actor
from annotation.domain.cuts import said_between
from annotation.domain.errors import Conflict
from annotation.domain.excerpts import Excerpt
from annotation.jobs import jobs
from annotation.media.stored import read_clock, read_track
from annotation.models import Clip, Coding, StoredSpeech, Study, Subject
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


def add_trials(
    user: Actor, study: Study, trials: Sequence[Trial], overwrite: bool = False, only_new: bool = False
) -> tuple[Plan, list[Clip]]:
    """All of them or none. Returns what was done, and the clips that were made."""
    return TrialBatch(user, study, trials, overwrite, only_new).store()


class TrialBatch:
    """Making it does the slow work and stores nothing, since every save waits while `store` runs."""

    def __init__(
        self, user: Actor, study: Study, trials: Sequence[Trial], overwrite: bool, only_new: bool = False
    ) -> None:
        self.study, self.overwrite = study, overwrite
        self.sources = {trial.source for trial in trials}
        self.make_plan = partial(make_plan, user, study, trials, only_new)
        self._prepare()

    def _prepare(self) -> None:
        self.rests_on, self.plan = self._state(), self.make_plan()
        if (clashes := self.plan.clashes) and not self.overwrite:
            shown = "; ".join(clashes[:10]) + (" and more" if len(clashes) > 10 else "")
            raise Conflict(
                f"No trials were changed, as some have been coded: {shown}. To go ahead, choose to overwrite "
                "(--overwrite). Labels then stay on the frames that they were made for."
            )
        self.by_source: defaultdict[Clip, list[Step]] = defaultdict(list)
        for step in self.plan.steps:
            if step.action in (NEW, MOVED):
                self.by_source[step.trial.source].append(step)
        self.made = [pair for source, steps in self.by_source.items() for pair in _clips_for(source, steps)]
        self.rows = bulk.Rows(Clip, (clip for clip, _ in self.made))

    def _state(self) -> list[list[tuple]]:
        """What the plan and the new clips rest on."""
        clips = Clip.everything.filter(subject__in={source.subject_id for source in self.sources})
        described = ("name", "logged_as", "subject", "binned_at", "erasing", Cast("attributes", TextField()))
        speech = StoredSpeech.objects.filter(pk__in={source.appearance_id for source in self.sources})
        return [
            list(clips.order_by("pk").values_list("pk", *described)),
            list(Coding.objects.filter(carrying.BEGUN, clip__in=clips).order_by("pk").values_list("clip")),
            list(speech.order_by("pk").values_list("revision")),
        ]

    @transaction.atomic
    def store(self) -> tuple[Plan, list[Clip]]:
        Study.everything.select_for_update().filter(pk=self.study.pk).values("pk").get()
        appearances = {source.appearance_id for source in self.sources}
        lifecycle.lock_clips(Clip.everything.filter(appearance__in=appearances).values("pk"))
        if self._state() != self.rests_on:
            self._prepare()
        bulk.Rows(Clip, self.sources, only=["log_offset"]).update(source.pk for source in self.sources)
        wholes.set_aside(self.by_source)
        moved = [step.old for step in self.plan.steps if step.action == MOVED and step.old]
        Clip.everything.filter(pk__in=bulk.ids(old.pk for old in moved)).update(binned_at=timezone.now())
        _describe([step for step in self.plan.steps if step.action in (UPDATED, RENAMED)])
        made = self._insert()
        for old in moved:
            _forget_unused(Clip.everything.filter(pk=old.pk))
        # Until it is tracked there is nothing to suggest from, and tracking ends by telling of every clip.
        tracks = {source.appearance_id: read_track(source.folder) for source in self.by_source}
        with_track = ((clip, track) for clip in made if (track := tracks[clip.appearance_id]))
        suggest_for(self.study, [c.pk for c, track in with_track if track.covers(c.folder.frames)])
        for source in self.by_source:
            preparing.follow_clips(source)
        return self.plan, made

    def _insert(self) -> list[Clip]:
        made = [clip for clip, _ in self.made]
        self.rows.insert_as(made, ("subject_id", "name"))
        tags, links = defaultdict(list), Clip.tags.through
        givers = bulk.ids({sources[0].pk for _, sources in self.made})
        for giver, tag in links.objects.filter(clip__in=givers).values_list("clip", "tag"):
            tags[giver].append(tag)
        tagged = ((clip.pk, tag) for clip, sources in self.made for tag in tags[sources[0].pk])
        bulk.insert(links, ("clip_id", "tag_id"), tagged)
        carrying.carry(self.made)
        return made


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


def _clips_for(source: Clip, steps: list[Step]) -> Iterator[tuple[Clip, list[Clip]]]:
    """Each unsaved, with those that it inherits from, the nearest first."""
    clock, state = read_clock(source.folder.whole), state_of(source)
    words = () if state.source == Source.GUESSED else state.speech.words
    for trial, _, name, old, _ in steps:
        excerpt = Excerpt.of(clock, trial.first, trial.last)
        said, attributes = (
            said_between(words, excerpt.start, excerpt.end),
            attributes_after(old or source, trial),
        )
        clip = ingest.clip_of(
            source.appearance, name, excerpt, logged_as=trial.name, transcript=said, attributes=attributes
        )
        yield clip, [old, source] if old else [source]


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
