"""Scores of held-out suggestions against curated labels, with frames pooled over the folds."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from annotation.domain import packing
from annotation.domain.agreement import statistics
from annotation.domain.agreement.statistics import defined, ratio
from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels
from models_app.ml.base import Arrays, ClipData, Example, Model
from models_app.ml.marks import Marks, count_marks

# An AU seen in fewer subjects says more about those subjects than about the method.
MIN_SUBJECTS = 3
ROC_POINTS = 50

Scores = dict[str, Any]


class HeldOut(NamedTuple):
    """What a model that had not seen the clip's subject made of it."""

    probabilities: np.ndarray
    labels: Labels

    @classmethod
    def by(cls, model: Model, clip: ClipData) -> "HeldOut":
        probabilities = model.predict_proba(clip)
        return cls(probabilities, model.suggest(clip, probabilities))

    def to_arrays(self, name: str) -> Arrays:
        return {
            f"{name}.probabilities": self.probabilities.astype(np.float32),
            f"{name}.labels": np.frombuffer(packing.pack(self.labels), np.uint8),
            f"{name}.coded": np.array(sorted(self.labels.coded), str),
        }

    @classmethod
    def from_arrays(cls, name: str, arrays: Mapping[str, np.ndarray]) -> "HeldOut":
        probabilities, packed, coded = (
            arrays[f"{name}.{part}"] for part in ("probabilities", "labels", "coded")
        )
        return cls(probabilities, packing.unpack(packed.tobytes(), len(probabilities), coded.tolist()))


class ConfusionCounts(NamedTuple):
    hits: int = 0
    misses: int = 0
    false_alarms: int = 0
    rejections: int = 0
    from_nothing: int = 0
    correcting: int = 0

    @property
    def events(self) -> int:
        return self.from_nothing // 2

    @property
    def marks(self) -> Marks:
        return Marks(self.from_nothing, self.correcting)

    @property
    def marks_saved(self) -> float | None:
        return self.marks.saved

    @property
    def f1(self) -> float | None:
        return defined(statistics.f1(self[:4]))

    def scores(self) -> Scores:
        present, absent = self.hits + self.misses, self.false_alarms + self.rejections
        return {
            "f1": self.f1,
            "tpr": defined(ratio(self.hits, present)),
            "fpr": defined(ratio(self.false_alarms, absent)),
            "mcc": defined(statistics.mcc(self[:4])),
            "marks_saved": self.marks_saved,
            "marks": list(self.marks),
            "present_frames": present,
            "scored_frames": present + absent,
            "events": self.events,
        }


def tally(reference: np.ndarray, suggested: np.ndarray, clock: FrameClock) -> ConfusionCounts:
    """Counts over the scored frames of one AU's `Labels.frames`, against true where it is suggested."""
    hits, misses, false_alarms, rejections = (
        int(np.count_nonzero((reference == truth) & flags))
        for truth in (1, 0)
        for flags in (suggested, ~suggested)
    )
    return ConfusionCounts(hits, misses, false_alarms, rejections, *count_marks(reference, suggested, clock))


def pooled(tallies: Iterable[ConfusionCounts]) -> ConfusionCounts:
    return ConfusionCounts(*map(sum, zip(*tallies, strict=True)))


def score(examples: Sequence[Example], held_out: Mapping[str, HeldOut], aus: Sequence[str]) -> Scores:
    """What `summarise` gives, and each AU's ROC curve."""
    scores = summarise(examples, held_out, aus)
    for column, au in enumerate(aus):
        truth = np.concatenate([example.labels.frames(au) for example in examples])
        probabilities = np.concatenate([held_out[e.recording.key].probabilities[:, column] for e in examples])
        scores["aus"][au] |= _roc(truth[truth >= 0], probabilities[truth >= 0])
    return scores


def summarise(examples: Sequence[Example], held_out: Mapping[str, HeldOut], aus: Sequence[str]) -> Scores:
    """F1, TPR, FPR, MCC and marks saved, by AU and by subject. An undefined value is None."""
    counts: dict[str, dict[str, ConfusionCounts]] = {}
    for example in examples:
        suggested = held_out[example.recording.key].labels
        totals = counts.setdefault(example.recording.subject, dict.fromkeys(aus, ConfusionCounts()))
        for au in aus:
            here = tally(example.labels.frames(au), suggested.frames(au) > 0, example.recording.clock)
            totals[au] = pooled([totals[au], here])
    seen_in = {au: sum(totals[au].hits + totals[au].misses > 0 for totals in counts.values()) for au in aus}
    averaged = [au for au in aus if seen_in[au] >= MIN_SUBJECTS] or [au for au in aus if seen_in[au]]
    scores = _summary({au: pooled(totals[au] for totals in counts.values()) for au in aus}, averaged)
    for au in aus:
        scores["aus"][au]["subjects"] = seen_in[au]
    return scores | {
        "averaged_aus": averaged,
        "held_out_by": "subject" if len(counts) > 1 else "clip",
        "subjects": {subject: _summary(counts[subject], averaged) for subject in sorted(counts)},
    }


def _summary(tallies: Mapping[str, ConfusionCounts], averaged: Sequence[str]) -> Scores:
    defined = [f1 for au in averaged if (f1 := tallies[au].f1) is not None]
    return {
        "mean_f1": fmean(defined) if defined else None,
        "marks_saved": pooled(tallies[au] for au in averaged).marks_saved,
        "aus": {au: counts.scores() for au, counts in tallies.items()},
    }


def _roc(truth: np.ndarray, probabilities: np.ndarray) -> Scores:
    """Points of (FPR, TPR), evenly spaced along the curve. A frame without a probability ranks last."""
    from sklearn.metrics import auc, roc_curve

    if len(np.unique(truth)) < 2:
        return {"auc": None, "roc": []}
    fpr, tpr, _ = roc_curve(truth, np.nan_to_num(probabilities, nan=-1))
    kept = np.unique(np.searchsorted(fpr + tpr, np.linspace(0, 2, ROC_POINTS)))
    return {"auc": float(auc(fpr, tpr)), "roc": np.c_[fpr, tpr][kept].round(4).tolist()}
