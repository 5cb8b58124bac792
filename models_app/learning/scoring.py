"""Scores of held-out suggestions against curated labels, with frames pooled over the folds."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from annotation.domain.labels import Labels
from models_app.learning.contract import Example
from models_app.learning.marks import Marks, count_marks

# An AU seen in fewer subjects says more about those subjects than about the method.
FEWEST_SUBJECTS = 3
ROC_POINTS = 50

Scores = dict[str, Any]


class HeldOut(NamedTuple):
    """What a model that had not seen the clip's subject made of it."""

    probabilities: np.ndarray
    labels: Labels


class Tally(NamedTuple):
    hits: int = 0
    misses: int = 0
    false_alarms: int = 0
    rejections: int = 0
    from_nothing: int = 0
    correcting: int = 0

    @property
    def marks_saved(self) -> float | None:
        return Marks(self.from_nothing, self.correcting).saved

    @property
    def f1(self) -> float | None:
        return _ratio(2 * self.hits, 2 * self.hits + self.misses + self.false_alarms)

    def scores(self) -> Scores:
        a, b, c, d = self[:4]
        return {
            "f1": self.f1,
            "tpr": _ratio(a, a + b),
            "fpr": _ratio(c, c + d),
            "mcc": _ratio(a * d - b * c, ((a + b) * (a + c) * (d + b) * (d + c)) ** 0.5),
            "marks_saved": self.marks_saved,
            "present_frames": a + b,
            "scored_frames": a + b + c + d,
            "events": self.from_nothing // 2,
        }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def tally(example: Example, au: str, suggested: np.ndarray) -> Tally:
    """Counts over the frames that were scored. `suggested` is true where the AU is suggested."""
    reference = example.labels.frames(au)
    cells = (
        int(np.count_nonzero((reference == truth) & flags))
        for truth, flags in ((1, suggested), (1, ~suggested), (0, suggested), (0, ~suggested))
    )
    return Tally(*cells, *count_marks(reference, suggested, example.recording.clock))


def pooled(tallies: Iterable[Tally]) -> Tally:
    return Tally(*map(sum, zip(*tallies, strict=True)))


def score(examples: Sequence[Example], held_out: Mapping[str, HeldOut], aus: Sequence[str]) -> Scores:
    """F1, TPR, FPR, MCC and marks saved, by AU and by subject. An undefined value is None."""
    counts: dict[str, dict[str, Tally]] = {}
    for example in examples:
        suggested = held_out[example.recording.key].labels
        totals = counts.setdefault(example.recording.subject, dict.fromkeys(aus, Tally()))
        for au in aus:
            totals[au] = pooled([totals[au], tally(example, au, suggested.frames(au) > 0)])
    seen_in = {au: sum(totals[au].from_nothing > 0 for totals in counts.values()) for au in aus}
    averaged = [au for au in aus if seen_in[au] >= FEWEST_SUBJECTS] or [au for au in aus if seen_in[au]]
    scores = _summary({au: pooled(totals[au] for totals in counts.values()) for au in aus}, averaged)
    for column, au in enumerate(aus):
        truth = np.concatenate([example.labels.frames(au) for example in examples])
        chances = np.concatenate([held_out[e.recording.key].probabilities[:, column] for e in examples])
        scores["aus"][au] |= _roc(truth[truth >= 0], chances[truth >= 0]) | {"subjects": seen_in[au]}
    return scores | {
        "averaged_aus": averaged,
        "held_out_by": "subject" if len(counts) > 1 else "clip",
        "subjects": {subject: _summary(counts[subject], averaged) for subject in sorted(counts)},
    }


def _summary(tallies: Mapping[str, Tally], averaged: Sequence[str]) -> Scores:
    defined = [f1 for au in averaged if (f1 := tallies[au].f1) is not None]
    return {
        "mean_f1": fmean(defined) if defined else None,
        "marks_saved": pooled(tallies[au] for au in averaged).marks_saved,
        "aus": {au: counts.scores() for au, counts in tallies.items()},
    }


def _roc(truth: np.ndarray, chances: np.ndarray) -> Scores:
    """Points of (FPR, TPR), evenly spaced along the curve. A frame without a probability ranks last."""
    from sklearn.metrics import auc, roc_curve

    if len(np.unique(truth)) < 2:
        return {"auc": None, "roc": []}
    fpr, tpr, _ = roc_curve(truth, np.nan_to_num(chances, nan=-1))
    kept = np.unique(np.searchsorted(fpr + tpr, np.linspace(0, 2, ROC_POINTS)))
    return {"auc": float(auc(fpr, tpr)), "roc": np.c_[fpr, tpr][kept].round(4).tolist()}
