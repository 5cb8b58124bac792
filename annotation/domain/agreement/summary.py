"""From a tally to the figures of a report."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotation.domain.agreement import interval, statistics
from annotation.domain.agreement.statistics import defined, ratio
from annotation.domain.agreement.tally import TOLERANCES, Tally

# Below this the bootstrap resamples clips, and so speaks only of these subjects.
MIN_SUBJECTS = 8


@dataclass(frozen=True)
class FrameScores:
    mcc: float | None
    kappa: float | None
    f1: float | None

    @classmethod
    def of(cls, counts: np.ndarray) -> "FrameScores":
        return cls(*(defined(score(counts)) for score in (statistics.mcc, statistics.kappa, statistics.f1)))


@dataclass(frozen=True)
class AuAgreement(FrameScores):
    """Errors are mean seconds over matched events; a bias is positive when the second coder is later."""

    both: int
    first_only: int
    second_only: int
    neither: int
    not_coded: int
    unscorable: int
    base_rate: float | None
    mcc_low: float | None
    mcc_high: float | None
    icc3: float | None
    icc2: float | None
    graded: int
    first_events: int
    second_events: int
    matched_events: int
    event_agreement: float | None
    onset_bias: float | None
    offset_bias: float | None
    onset_error: float | None
    offset_error: float | None
    tolerance: dict[str, FrameScores]
    undefined: dict[str, str]
    verdict: str


@dataclass(frozen=True)
class Summary:
    aus: dict[str, AuAgreement]
    overall_mcc: float | None
    facs_index: float | None
    facial_events: int
    resampled: str
    confused: dict[str, dict[str, int]]


def summarise(tally: Tally, subjects: Sequence[Hashable], clips: Sequence[Hashable]) -> Summary:
    """`subjects` and `clips` name those of each pair in the tally."""
    resampled, units = ("subjects", subjects) if len(set(subjects)) >= MIN_SUBJECTS else ("clips", clips)
    by_unit = np.array(list(pooled_by(tally.counts, units).values()))
    first_events, second_events, matched = tally.events.sum(axis=0).T
    bounds = interval.bootstrap_mcc(by_unit, first_events + second_events - matched)
    sums = [
        part.sum(axis=0)
        for part in (tally.frames, tally.forgiven, tally.intensity, tally.events, tally.errors)
    ]
    either_way = (tally.confused + tally.confused.T).tolist()
    return Summary(
        {au: _agreement(resampled, *own) for au, *own in zip(tally.aus, bounds, *sums, strict=True)},
        overall_mcc(tally.counts.sum(axis=0)),
        defined(ratio(tally.index_sum, tally.facial_events)),
        tally.facial_events,
        resampled,
        {
            au: {other: times for other, times in zip(tally.aus, row, strict=True) if times}
            for au, row in zip(tally.aus, either_way, strict=True)
        },
    )


def pooled_by(counts: np.ndarray, groups: Sequence[Any]) -> dict[Any, np.ndarray]:
    """Each pair's counts added up within its group, in the order of the groups' names."""
    numbers = {group: number for number, group in enumerate(sorted(set(groups)))}
    members = np.array([numbers[group] for group in groups])
    order = np.argsort(members)
    sums = np.add.reduceat(counts[order], np.searchsorted(members[order], range(len(numbers))))
    return dict(zip(numbers, sums, strict=True))


def overall_mcc(counts: np.ndarray) -> float | None:
    """MCC of all AUs' frames together. A mean of MCCs would drop an AU that one coder missed throughout."""
    return defined(statistics.mcc(counts.sum(axis=0)))


def _agreement(
    resampled: str,
    bounds: np.ndarray,
    frames: np.ndarray,
    forgiven: np.ndarray,
    intensity: np.ndarray,
    events: np.ndarray,
    errors: np.ndarray,
) -> AuAgreement:
    counts = frames[:4]
    first_events, second_events, matched = events.tolist()
    measures = {
        **vars(FrameScores.of(counts)),
        "base_rate": defined(statistics.base_rate(counts)),
        **_named("mcc_low mcc_high", bounds),
        **_named("icc3 icc2", statistics.icc(intensity)),
        "event_agreement": defined(ratio(2 * matched, first_events + second_events)),
        **_named("onset_bias offset_bias onset_error offset_error", ratio(errors, matched)),
    }
    outcomes = ("both", "first_only", "second_only", "neither", "not_coded", "unscorable")
    return AuAgreement(
        **measures,
        **dict(zip(outcomes, frames.tolist(), strict=True)),
        graded=int(intensity[0]),
        first_events=first_events,
        second_events=second_events,
        matched_events=matched,
        tolerance={
            name: FrameScores.of(counts + np.array([first + second, -first, -second, 0]))
            for name, (first, second) in zip(TOLERANCES, forgiven, strict=True)
        },
        undefined={
            name: _reason(name, counts, int(intensity[0]), resampled)
            for name, value in measures.items()
            if value is None
        },
        verdict=interval.verdict(measures["mcc"], measures["mcc_low"]),
    )


def _named(names: str, values: Any) -> dict[str, Any]:
    return dict(zip(names.split(), map(defined, values), strict=True))


def _reason(measure: str, counts: np.ndarray, graded: int, resampled: str) -> str:
    if measure.startswith("icc"):
        return (
            "The intensities do not vary enough." if graded else "No frame has an intensity from both coders."
        )
    if reason := statistics.why_undefined(counts):
        return reason
    if measure.startswith("mcc_"):
        return f"It was marked in fewer than {interval.MIN_UNITS} {resampled}."
    return "No events of the two coders overlap."
