"""Giving trials the work that was done on the same frames. The clips that it comes from keep it too."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, Q, QuerySet

from annotation.coding import lifecycle
from annotation.core import bulk
from annotation.domain import packing
from annotation.domain.excerpts import labels_within, span_within
from annotation.domain.labels import Interval, Labels
from annotation.models import Clip, Coding, Decision, Edit, Eligibility, Note, StoredInterval, Submission
from annotation.models.codings import OWN_KINDS

BEGUN = Q(status__in=[Coding.Status.IN_PROGRESS, Coding.Status.SUBMITTED])
# Other suggestions are made anew for the trial.
_WORTH_CARRYING = BEGUN | Q(kind=Coding.Kind.SUGGESTION, imported=True)
# A trial that is moved stays with its coder. Those of a whole recording are assigned one by one.
_WORTH_CARRYING |= Q(assigned=True, status=Coding.Status.NOT_STARTED, clip__is_excerpt=True)
_BATCH = 500

M = TypeVar("M", bound=Model)


def carry(heirs: Sequence[tuple[Clip, Sequence[Clip]]]) -> None:
    """Each trial comes with its sources, the nearest first. A coding that it has already stays as it is."""
    by_appearance = defaultdict(list)
    for trial, sources in heirs:
        by_appearance[trial.appearance_id].append((trial, sources))
    givers = bulk.ids({source.pk for _, sources in heirs for source in sources})
    coded = set(Coding.objects.filter(_WORTH_CARRYING, clip__in=givers).values_list("clip", flat=True))
    for some in by_appearance.values():
        if any(source.pk in coded for _, sources in some for source in sources):
            _Carrier(some).store()


def _copy(row: M, **changes: Any) -> M:
    fields = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    copy = type(row)(**fields | {"id": None})
    for name, value in changes.items():
        setattr(copy, name, value)
    return copy


def _grouped(rows: QuerySet[M], field: str) -> defaultdict[int, list[M]]:
    groups = defaultdict(list)
    for row in rows.order_by("pk"):
        groups[getattr(row, field)].append(row)
    return groups


def _who(coding: Coding) -> tuple[str, str]:
    return ("", coding.coder) if coding.kind in OWN_KINDS else (coding.kind, "")


class _Carrier:
    """For the trials of one recording, whose sources' labels are read once."""

    def __init__(self, heirs: Sequence[tuple[Clip, Sequence[Clip]]]) -> None:
        self.heirs = heirs
        self.sources = {source.pk for _, sources in heirs for source in sources}
        self.codings = Coding.objects.filter(_WORTH_CARRYING, clip__in=self.sources).select_related("clip")
        self.labels_of = cache(lambda holder: holder.labels())

    def store(self) -> None:
        work = _grouped(self.codings, "clip_id")
        trials = [trial.pk for trial, _ in self.heirs]
        there = _grouped(Coding.objects.filter(clip__in=trials), "clip_id")
        made = [
            pair
            for trial, sources in self.heirs
            for pair in self._codings_for(trial, [work[source.pk] for source in sources], there[trial.pk])
        ]
        Coding.objects.bulk_create((coding for coding, _ in made), batch_size=_BATCH)
        self._copy_contents(made)
        self._copy_draws([(trial, sources[0]) for trial, sources in self.heirs], made)
        lifecycle.fill_primaries(trials)

    def _codings_for(
        self, trial: Clip, work: list[list[Coding]], there: list[Coding]
    ) -> Iterable[tuple[Coding, list[Coding]]]:
        by_coder = defaultdict(list)
        for coding in (coding for codings in work for coding in codings):
            shared = span_within((0, coding.clip.frame_count - 1), _shift(coding, trial), trial.frame_count)
            if shared or coding.status == Coding.Status.NOT_STARTED:
                by_coder[_who(coding)].append(coding)
        known, kinds = set(map(_who, there)), {coding.kind for coding in there}
        for who, olds in by_coder.items():
            if who in known:
                continue
            old, is_begun = olds[0], olds[0].status != Coding.Status.NOT_STARTED
            kind = Coding.Kind.SECOND if old.kind == Coding.Kind.PRIMARY and old.kind in kinds else old.kind
            kinds.add(kind)
            seen = (span_within(span, _shift(old, trial), trial.frame_count) for span in old.seen_spans)
            new = _copy(old, clip=trial, kind=kind, seen_spans=[span for span in seen if span], revision=0)
            new.is_packed = all(one.is_packed for one in olds)
            new.active_seconds *= min(1, trial.frame_count / old.clip.frame_count)
            if is_begun:
                new.coded_aus = list(dict.fromkeys(au for old in olds for au in old.coded_aus))
                new.revision = (
                    0 if kind == Coding.Kind.SUGGESTION else 1 if old.imported and old.revision == 1 else 2
                )
            else:
                new.coded_aus, new.assisted_by = [], ""
            yield new, olds if is_begun else []

    def _copy_contents(self, made: list[tuple[Coding, list[Coding]]]) -> None:
        submissions = _grouped(Submission.objects.filter(coding__in=self.codings), "coding_id")
        notes = _grouped(Note.objects.filter(coding__in=self.codings), "coding_id")
        decisions = _grouped(Decision.objects.filter(consensus__in=self.codings), "consensus_id")
        rows: defaultdict[type[Model], list[Any]] = defaultdict(list)
        intervals: list[tuple] = []
        for new, olds in (pair for pair in made if pair[1]):
            frame_count, shift = new.clip.frame_count, _shift(olds[0], new.clip)
            if new.revision:
                labels = self._within(new.clip, olds, lambda old: old)
                intervals += [] if new.is_packed else [(new.pk, *i) for i in labels.intervals]
                rows[Edit] += _history(new, olds[0], labels)
            rows[Submission] += self._submissions(new, olds, submissions)
            rows[Note] += [
                _copy(note, coding=new, frame=note.frame + shift)
                for note in notes[olds[0].pk]
                if 0 <= note.frame + shift < frame_count
            ]
            rows[Decision] += [
                _copy(decision, consensus=new, onset=span[0], offset=span[1])
                for decision in decisions[olds[0].pk]
                if (span := span_within((decision.onset, decision.offset), shift, frame_count))
            ]
        bulk.insert(StoredInterval, ("coding_id", *Interval._fields), intervals)
        for model, listed in rows.items():
            # Two decisions that differ only outside the trial become one.
            model._default_manager.bulk_create(listed, _BATCH, ignore_conflicts=model is Decision)

    def _submissions(
        self, new: Coding, olds: list[Coding], stored: dict[int, list[Submission]]
    ) -> list[Submission]:
        """Reliability reads the first, and all else the current one."""
        copies = []
        for submission in (s for s in stored[olds[0].pk] if s.is_first or s.is_current):
            flag = "is_current" if submission.is_current else "is_first"
            like = {old: s for old in olds for s in stored[old.pk] if getattr(s, flag)}
            labels = self._within(new.clip, list(like), like.__getitem__)
            coded = [au for au in labels.aus if au in labels.coded]
            contents = {"frame_count": labels.frame_count, "coded_aus": coded, "rows": packing.pack(labels)}
            copies.append(_copy(submission, coding=new, revision=new.revision, **contents))
        return copies

    def _within(self, trial: Clip, olds: list[Coding], holder: Callable[[Coding], Model]) -> Labels:
        return labels_within(
            trial.frame_count, [(self.labels_of(holder(old)), _shift(old, trial)) for old in olds]
        )

    def _copy_draws(self, nearest: list[tuple[Clip, Clip]], made: list[tuple[Coding, list[Coding]]]) -> None:
        """Work that began in a random sample stays in it. Other trials get their own chance."""
        eligible = _grouped(Eligibility.objects.filter(clip__in=self.sources), "clip_id")
        taken_on = {new.clip_id for new, _ in made if new.kind != Coding.Kind.SUGGESTION}
        heirs = [(trial, source) for trial, source in nearest if trial.pk in taken_on and eligible[source.pk]]
        for trial, source in heirs:
            trial.is_check, trial.unassisted = source.is_check, source.unassisted
        Clip.everything.bulk_update([trial for trial, _ in heirs], ["is_check", "unassisted"], _BATCH)
        copies = (_copy(eligible[source.pk][0], clip=trial) for trial, source in heirs)
        Eligibility.objects.bulk_create(copies, _BATCH, ignore_conflicts=True)


def _shift(coding: Coding, trial: Clip) -> int:
    return coding.clip.first_frame - trial.first_frame


def _history(new: Coding, old: Coding, labels: Labels) -> list[Edit]:
    """The second entry tells a later import that this is someone's work, and not a file's."""
    nothing, reason = Labels(labels.frame_count), "Coded before this trial was made"
    last = Edit.Kind.SUBMIT if new.status == Coding.Status.SUBMITTED else Edit.Kind.EDIT
    steps = [(Edit.Kind.IMPORT, nothing.change_to(labels)), (last, nothing.change_to(nothing))]
    return [
        Edit(
            coding=new,
            revision=revision,
            user_id=old.user_id,
            kind=kind,
            change=change.to_json(),
            reason=reason,
        )
        for revision, (kind, change) in enumerate(steps[: new.revision], 1)
    ]
