"""What a list of trials would change. A plan stores nothing, so it is also the preview."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from uuid import UUID

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import MAX_LENGTH, clean_name
from annotation.models import Clip, Coding, Study
from annotation.studies.studies import MAX_ATTRIBUTE_LENGTH, MAX_ATTRIBUTES
from annotation.trials.carrying import BEGUN

MAX_TRIALS = 50_000
NEW, UNCHANGED, UPDATED, RENAMED, MOVED, BINNED = ACTIONS = (
    *("new", "unchanged", "with changed attributes"),
    *("renamed", "moved", "left in the bin"),
)


class Trial(NamedTuple):
    """Frames `first` to `last` of the recording, both included. `source` is the clip that it is cut from."""

    source: Clip
    name: str
    first: int
    last: int
    attributes: Mapping[str, str] = {}


class Step(NamedTuple):
    trial: Trial
    action: str
    name: str
    """The clip's, which differs from the trial's where two recordings of a subject have the same trials."""
    old: Clip | None = None
    is_coded: bool = False

    @property
    def is_clash(self) -> bool:
        return self.is_coded and self.action in (RENAMED, MOVED)


@dataclass
class Plan:
    study: Study
    steps: list[Step] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def counts(self) -> dict[str, int]:
        counted = Counter(step.action for step in self.steps)
        return {action: counted[action] for action in ACTIONS if counted[action]}

    @property
    def clashes(self) -> list[str]:
        return [f"{step.old} would be {step.action}" for step in self.steps if step.is_clash]

    @property
    def changes_anything(self) -> bool:
        return bool(self.counts.keys() - {UNCHANGED, BINNED})

    def in_words(self) -> list[str]:
        counts = ", ".join(f"{count:,} {action}" for action, count in self.counts.items())
        return [f"Trials: {counts or 'none'}.", *self.notes]


def make_plan(user: Actor, study: Study, trials: Sequence[Trial], only_new: bool = False) -> Plan:
    """With `only_new`, a trial never stands for one that exists, so its name must be free."""
    permissions.require(user, study, permissions.LEADS)
    check_count(len(trials))
    by_recording: defaultdict[UUID, list[Trial]] = defaultdict(list)
    for trial in sorted(map(checked, trials), key=lambda t: (t.source.subject.code, t.source.name, t.first)):
        by_recording[trial.source.appearance_id].append(trial)
    subjects = {trial.source.subject_id for trial in trials}
    planner = _Planner(Plan(study), subjects, only_new)
    planner.count_names(by_recording.values())
    for some in by_recording.values():
        planner.add_recording(some)
    planner.check_names()
    planner.add_notes()
    return planner.plan


def check_count(count: int) -> None:
    if count > MAX_TRIALS:
        raise UserError(f"That would make {count:,} trials. Up to {MAX_TRIALS:,} can be made at once.")


def checked(trial: Trial) -> Trial:
    source, name, first, last, attributes = trial
    if not source.first_frame <= first <= last <= source.last_frame:
        raise UserError(
            f"“{name[:40]}” runs from frame {first} to {last}, but must run forwards "
            f"within frames {source.first_frame}-{source.last_frame}."
        )
    if len(attributes) > MAX_ATTRIBUTES:
        raise UserError(f"A trial can have at most {MAX_ATTRIBUTES} attributes.")
    if any(len(key + value) > MAX_ATTRIBUTE_LENGTH for key, value in attributes.items()):
        raise UserError(f"An attribute can have at most {MAX_ATTRIBUTE_LENGTH} characters.")
    if not all(key and " ".join(key.split()).isprintable() for key in attributes):
        raise UserError("An attribute needs a name of printable characters.")
    return trial._replace(name=clean_name(name, "trial"))


def attributes_after(old: Clip | None, trial: Trial) -> dict[str, str]:
    """An empty cell takes an attribute away, and a column that the log lacks leaves it."""
    merged = (old.attributes if old else {}) | dict(trial.attributes)
    return {name: value for name, value in merged.items() if value}


class _Planner:
    def __init__(self, plan: Plan, subjects: set[int], only_new: bool) -> None:
        self.plan, self.only_new = plan, only_new
        clips = Clip.everything.filter(study=plan.study, erasing=False).select_related("subject")
        self.clips: defaultdict[UUID, list[Clip]] = defaultdict(list)
        for clip in clips.defer("transcript").order_by("pk"):
            if clip.subject_id in subjects:
                self.clips[clip.appearance_id].append(clip)
        self.kept = [clip for clips in self.clips.values() for clip in clips if _is_kept(clip)]
        self.coded = set(Coding.objects.filter(BEGUN, clip__study=plan.study).values_list("clip", flat=True))
        self.users_of: defaultdict[tuple[int, str], set[UUID | None]] = defaultdict(set)
        self.left = self.overlapping = self.prefixed = self.inheriting = 0

    def count_names(self, recordings: Iterable[list[Trial]]) -> None:
        for clip in self.kept:
            self.users_of[clip.subject_id, clip.name].add(clip.appearance_id if clip.is_excerpt else None)
        for source, name, *_ in (trial for trials in recordings for trial in trials):
            self.users_of[source.subject_id, name].add(source.appearance_id)

    def add_recording(self, trials: list[Trial]) -> None:
        source = trials[0].source
        known = [clip for clip in self.clips[source.appearance_id] if clip.is_excerpt and not self.only_new]
        olds, unmatched = _matched(trials, known)
        is_shared = any(len(self.users_of[source.subject_id, trial.name]) > 1 for trial in trials)
        prefix = f"{source.name}-" * (is_shared and not self.only_new)
        steps = [
            self._step(trial, old, (prefix + trial.name)[-MAX_LENGTH:])
            for trial, old in zip(trials, olds, strict=True)
        ]
        self.plan.steps += steps
        self.left += len(unmatched)
        self.prefixed += bool(prefix) and any(step.action == NEW for step in steps)
        self.inheriting += source.pk in self.coded and any(step.action == NEW for step in steps)
        spans = [step.trial[2:4] for step in steps if step.action != BINNED]
        spans += [(clip.first_frame, clip.last_frame) for clip in unmatched]
        self.overlapping += sum(after[0] <= before[1] for before, after in pairwise(sorted(spans)))

    def _step(self, trial: Trial, old: Clip | None, name: str) -> Step:
        if old is None:
            return Step(trial, NEW, name)
        if not _is_kept(old):
            action = BINNED
        elif (old.first_frame, old.last_frame) != (trial.first, trial.last):
            action = MOVED
        elif (old.logged_as or old.name) != trial.name:
            action = RENAMED
        else:
            action = UNCHANGED if attributes_after(old, trial) == old.attributes else UPDATED
        if action == MOVED and old.is_divided:
            raise Conflict(f"{old} has been cut into smaller clips, so it cannot be moved.")
        return Step(trial, action, name if action == RENAMED else old.name, old, old.pk in self.coded)

    def check_names(self) -> None:
        steps = [step for step in self.plan.steps if step.action != BINNED]
        replaced = {step.old.pk for step in steps if step.old}
        names = Counter((clip.subject.code, clip.name) for clip in self.kept if clip.pk not in replaced)
        wanted = [(step.trial.source.subject.code, step.name) for step in steps]
        names.update(wanted)
        for subject, name in wanted:
            if names[subject, name] > 1:
                raise Conflict(f"{subject} would have two clips called “{name}”. Choose another name.")

    def add_notes(self) -> None:
        counted = {
            "Recordings whose labels are passed on to their new trials": self.inheriting,
            "Recordings whose name is put before those of their trials, to tell them apart": self.prefixed,
            "Trials of these recordings that are not listed here, and are kept as they are": self.left,
            "Trials that overlap the one before, so that their shared frames count twice": self.overlapping,
        }
        self.plan.notes += [f"{what}: {count:,}." for what, count in counted.items() if count]


def _is_kept(clip: Clip) -> bool:
    return clip.is_divided or not clip.binned_at


def _matched(trials: list[Trial], known: list[Clip]) -> tuple[list[Clip | None], list[Clip]]:
    """The clip that each trial stands for, and the clips that none does.

    Frames count before names, so that labels stay with their frames when a log is numbered anew.
    """
    olds: list[Clip | None] = [None] * len(trials)
    free = {clip.pk: clip for clip in known}
    for is_kept, part in ((True, slice(3)), (True, slice(1, 3)), (True, slice(1)), (False, slice(3))):
        index = {
            (clip.logged_as or clip.name, clip.first_frame, clip.last_frame)[part]: clip
            for clip in free.values()
            if _is_kept(clip) == is_kept
        }
        for at, trial in enumerate(trials):
            if olds[at] is None and (old := index.pop(trial[1:4][part], None)):
                olds[at] = free.pop(old.pk)
    return olds, [clip for clip in free.values() if not clip.binned_at]
