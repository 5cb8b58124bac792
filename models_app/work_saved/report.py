"""Assisted against unassisted work."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import F, QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.models import Study
from models_app.evaluation import evaluating
from models_app.models import Effort, LearningCurve
from models_app.work_saved.outcomes import Outcome
from models_app.work_saved.ratios import Estimate, Ratio, difference, ratio_of_sums, share_saved

MIN_SEEN_SHARE = 0.9
MAX_STAGES, CODINGS_A_STAGE = 8, 10
_NUMBERS = ("pk", "group", "active_seconds", "video_seconds", "edits", "seen_share", *Outcome._fields)
_ROW = np.dtype([(name, float) for name in _NUMBERS])


@dataclass(frozen=True)
class GroupWork:
    """`pace` is active minutes for each minute of video, over the codings for which time was recorded."""

    codings: int
    video_seconds: float
    pace: float | None
    edits_a_minute: float | None


@dataclass(frozen=True)
class Closeness:
    """Shares of the suggested events, and the F1 of the suggested frames against the submitted ones."""

    codings: int
    suggestions: int
    kept: float
    moved: float
    deleted: float
    added: int
    f1: float | None


@dataclass(frozen=True)
class CoderWork:
    coder: str
    assisted: GroupWork
    sampled: GroupWork
    kept: float | None
    unseen: int


@dataclass(frozen=True)
class Stage:
    """The work that brought the lab to this many `codings`."""

    codings: int
    assisted: GroupWork
    sampled: GroupWork


@dataclass(frozen=True)
class MethodScores:
    method: str
    model_labelled: bool
    within_subject: bool
    narrowed: bool
    clips: int
    mean_f1: float | None
    marks_saved: float | None
    unassisted_clips: int | None
    unassisted_mean_f1: float | None
    unassisted_marks_saved: float | None


@dataclass(frozen=True)
class WorkSavedReport:
    """Savings compare `assisted` with `sampled` alone: chance did not choose the `other` unassisted work."""

    codings: int
    assisted: GroupWork
    sampled: GroupWork
    other: GroupWork
    time_saved: Estimate | None
    time_saved_when_seen: Estimate | None
    edits_saved: Estimate | None
    assisted_closeness: Closeness | None
    blind_closeness: Closeness | None
    anchoring: Estimate | None
    unseen: list[int]  # ids of efforts, the least seen first
    coders: list[CoderWork]
    stages: list[Stage]
    methods: list[MethodScores]
    curve: LearningCurve | None


def work_saved(user: Actor, study: Study) -> WorkSavedReport:
    methods = _method_scores(user, study)
    found = sorted(_efforts(study).values_list(*_NUMBERS, "coder"))
    numbers: dict[str, int] = {}
    coders = np.array([numbers.setdefault(row[-1], len(numbers)) for row in found])
    rows = np.array([row[:-1] for row in found], _ROW)
    assisted, sampled, other = _groups(rows)
    seen_assisted, seen_sampled, _ = _groups(rows[rows["seen_share"] >= MIN_SEEN_SHARE])
    blind = np.concatenate([sampled, other])
    least_seen_first = rows["pk"][np.lexsort((-rows["pk"], rows["seen_share"]))].astype(int)
    return WorkSavedReport(
        codings=len(rows),
        assisted=_work(assisted),
        sampled=_work(sampled),
        other=_work(other),
        time_saved=share_saved(_pace(assisted), _pace(sampled)),
        time_saved_when_seen=share_saved(_pace(seen_assisted), _pace(seen_sampled)),
        edits_saved=share_saved(_edits(assisted), _edits(sampled)),
        assisted_closeness=_closeness(assisted),
        blind_closeness=_closeness(blind),
        anchoring=difference(_f1(assisted), _f1(blind)),
        unseen=least_seen_first[: _unseen(rows)].tolist(),
        coders=[_coder_work(name, rows[coders == number]) for name, number in sorted(numbers.items())],
        stages=_stages(rows),
        methods=methods,
        curve=LearningCurve.objects.filter(study=study).first(),
    )


def unseen_codings(user: Actor, study: Study) -> QuerySet[Effort]:
    """Those submitted without their frames having been on screen, the least seen first."""
    permissions.require(user, study, permissions.READERS)
    return _listed(_efforts(study).filter(seen_share__lt=MIN_SEEN_SHARE))


def efforts_among(study: Study, ids: Iterable[int]) -> QuerySet[Effort]:
    """Some of a report's `unseen`, without going through the study again."""
    return _listed(_efforts(study).filter(pk__in=ids))


def _listed(efforts: QuerySet[Effort]) -> QuerySet[Effort]:
    return efforts.order_by("seen_share", "-pk").prefetch_related(
        "coding__clip__subject", "coding__clip__study"
    )


def _efforts(study: Study) -> QuerySet[Effort]:
    """A reopened coding counts as it was last submitted."""
    return Effort.objects.filter(
        coding__clip__study=study,
        coding__clip__binned_at=None,
        coding__submissions__is_current=True,
        coding__submissions__revision=F("revision"),
    ).annotate(coder=F("coding__submissions__coder"))


def _method_scores(user: Actor, study: Study) -> list[MethodScores]:
    """Each method's newest evaluation on all subjects, each held out. Failing that, the nearest to it.

    This also refuses whoever is coding a submitted clip blind.
    """
    evaluations = evaluating.evaluations_of(user, study).filter(occluded=False)
    fairest_last = sorted(
        evaluations.defer("scores"), key=lambda made: (not made.within_subject, not made.is_narrowed, made.pk)
    )
    chosen = {made.method: made.pk for made in fairest_last}.values()
    found: Any = (
        evaluations.filter(pk__in=chosen).defer("scores").annotate(unassisted=F("scores__unassisted"))
    )
    return [
        MethodScores(
            *(made.method, made.model_labelled, made.within_subject, made.is_narrowed),
            *(made.clip_count, made.mean_f1, made.marks_saved),
            *map((made.unassisted or {}).get, ("clips", "mean_f1", "marks_saved")),
        )
        for made in found.order_by("-mean_f1")
    ]


def _groups(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[rows["group"] == group] for group in Effort.Group.values]


def _pace(rows: np.ndarray) -> Ratio | None:
    return ratio_of_sums(rows["active_seconds"], rows["video_seconds"] * (rows["active_seconds"] > 0))


def _edits(rows: np.ndarray) -> Ratio | None:
    return ratio_of_sums(rows["edits"], rows["video_seconds"] / 60)


def _f1(rows: np.ndarray) -> Ratio | None:
    return ratio_of_sums(2 * rows["shared_frames"], rows["marked_frames"])


def _value(ratio: Ratio | None) -> float | None:
    return ratio.value if ratio else None


def _unseen(rows: np.ndarray) -> int:
    return int((rows["seen_share"] < MIN_SEEN_SHARE).sum())


def _work(rows: np.ndarray) -> GroupWork:
    return GroupWork(len(rows), float(rows["video_seconds"].sum()), _value(_pace(rows)), _value(_edits(rows)))


def _closeness(rows: np.ndarray) -> Closeness | None:
    kept, moved, deleted, added = (int(rows[name].sum()) for name in ("kept", "moved", "deleted", "added"))
    if not (offered := kept + moved + deleted):
        return None
    shares = kept / offered, moved / offered, deleted / offered
    return Closeness(int((rows["marked_frames"] > 0).sum()), offered, *shares, added, _value(_f1(rows)))


def _coder_work(coder: str, rows: np.ndarray) -> CoderWork:
    assisted, sampled, _ = _groups(rows)
    closeness = _closeness(assisted)
    return CoderWork(
        coder, _work(assisted), _work(sampled), closeness.kept if closeness else None, _unseen(rows)
    )


def _stages(rows: np.ndarray) -> list[Stage]:
    stages, done = [], 0
    if (count := min(MAX_STAGES, len(rows) // CODINGS_A_STAGE)) > 1:
        for some in np.array_split(rows, count):
            done += len(some)
            assisted, sampled, _ = _groups(some)
            stages.append(Stage(done, _work(assisted), _work(sampled)))
    return stages
