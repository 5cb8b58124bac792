"""Fitting the experts, and choosing on held-out subjects how their output is blended and decoded."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress
from models_app.ml.base import Arrays, Example
from models_app.ml.folds import groups_of, inner_folds
from models_app.ml.methods.fusion import decoding
from models_app.ml.methods.fusion.blending import DefaultOdds, blended, choose_blend
from models_app.ml.methods.fusion.decoding import OutOfFoldScores
from models_app.ml.methods.fusion.design import Design, Encoder
from models_app.ml.methods.fusion.experts import Expert, experts_for, fit_weights
from models_app.ml.methods.fusion.regression import weighted_sum
from models_app.ml.methods.fusion.sample import Sample

INNER_FOLDS = 4
MIN_INTENSITY_FRAMES = 20


class Learned(NamedTuple):
    """`weights` and `thresholds` are by `key`. The other arrays have a row for each AU.

    `marks` and `f1` are scores on held-out subjects.
    """

    weights: Arrays
    thresholds: dict[str, float]
    intensities: Arrays
    least_evidence: float
    marks: np.ndarray
    f1: np.ndarray
    blends: np.ndarray

    def fits(self, aus: Sequence[str], encoder: Encoder) -> bool:
        def shape(channels: Sequence[str]) -> tuple[int]:
            return (1 + sum(map(encoder.width, channels)),)

        shapes = {key(au, expert): shape(expert.channels) for au in aus for expert in experts_for(au)}
        shapes |= {au: shape(_face_of(au)) for au in aus}
        return all(shapes[name] == array.shape for name, array in (self.weights | self.intensities).items())


def key(au: str, expert: Expert) -> str:
    return f"{au}.{expert.name}"


def columns_by_expert(aus: Sequence[str]) -> dict[Expert, list[int]]:
    """Those that need most come first, which is every AU's order of preference."""
    columns: dict[Expert, list[int]] = {}
    for column, au in enumerate(aus):
        for expert in experts_for(au):
            columns.setdefault(expert, []).append(column)
    return dict(sorted(columns.items(), key=lambda entry: -len(entry[0].needs)))


def learn(
    aus: Sequence[str],
    examples: Sequence[Example],
    sample: Sample,
    design: Design,
    default: DefaultOdds,
    progress: Progress,
) -> Learned:
    groups = np.array(groups_of(examples))[sample.owners]
    fold_of = _fold_of(examples)[sample.owners]
    weights: Arrays = {}
    thresholds: dict[str, float] = {}
    held_out = np.full(sample.targets.shape, np.nan, np.float32)
    by_expert = columns_by_expert(aus)
    for done, (expert, columns) in enumerate(by_expert.items()):
        progress(done / len(by_expert), f"Learning from the {' and '.join(expert.needs)}")
        rows = {column: _rows_for(expert, design, sample.targets[:, column]) for column in columns}
        if not (columns := [column for column in columns if rows[column].any()]):
            continue
        targets = np.column_stack([np.where(rows[c], sample.targets[:, c], -1) for c in columns])
        fitted, held = _fit(design.joined(expert.channels), targets, sample.seconds, fold_of)
        weights |= {key(aus[column], expert): own for column, own in zip(columns, fitted.T, strict=True)}
        held[~design.has_all(expert.needs)] = np.nan
        odds = dict(zip(columns, held.T, strict=True))
        chosen = decoding.choose_thresholds([_out_of_fold(odds[c], sample, c) for c in odds])
        for column, threshold in zip(odds, chosen, strict=True):
            thresholds[key(aus[column], expert)] = float(threshold)
            np.copyto(held_out[:, column], odds[column] - threshold, where=np.isnan(held_out[:, column]))
    blends = np.array(
        [
            choose_blend(held_out[:, c], default.at(np.s_[:, c]), sample.targets[:, c], groups)
            for c in range(len(aus))
        ]
    )
    held_out = blended(held_out, default, *blends.T)
    scores = [_out_of_fold(held_out[:, column], sample, column) for column in range(len(aus))]
    least = decoding.choose_least_evidence(scores)
    tallies = [each.tally(0, least) for each in scores]
    marks, f1 = np.array([tally.marks for tally in tallies]), np.array([tally.f1 or 0 for tally in tallies])
    return Learned(weights, thresholds, _fit_intensities(aus, sample, design), least, marks, f1, blends)


def _fold_of(examples: Sequence[Example]) -> np.ndarray:
    folds = {e: index for index, fold in enumerate(inner_folds(examples, INNER_FOLDS)) for e in fold.test}
    return np.array([folds.get(example, 0) for example in examples])


def _rows_for(expert: Expert, design: Design, targets: np.ndarray) -> np.ndarray:
    """The frames to learn from. None, where an expert that needs less would have more than twice as many."""
    rows = design.has_all(expert.needs) & (targets >= 0)
    return rows & (2 * rows.sum() >= (design.seen[expert.needs[0]] & (targets >= 0)).sum())


def _fit(
    values: np.ndarray, targets: np.ndarray, seconds: np.ndarray, fold_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights from all scored frames, and every frame's log-odds by weights that did not see its fold."""
    tests = [(fold_of == fold)[:, None] for fold in np.unique(fold_of)]
    trainings = [targets, *(np.where(test, -1, targets) for test in tests)]
    whole, *folds = np.hsplit(fit_weights(values, np.hstack(trainings), seconds), len(trainings))
    odds = np.full(targets.shape, np.nan, np.float32)
    for test, training, weights in zip(tests, trainings[1:], folds, strict=True):
        np.copyto(odds, weighted_sum(values, weights), where=test & (training >= 0).any(axis=0))
    return whole, odds


def _out_of_fold(odds: np.ndarray, sample: Sample, column: int) -> OutOfFoldScores:
    """The sample as one long clip, with a second that nobody scored between its stretches."""
    breaks = np.flatnonzero(sample.breaks)
    targets = np.where(np.isnan(odds), -1, sample.targets[:, column])
    clock = FrameClock(np.r_[0, np.insert(sample.seconds, breaks, 1).cumsum()])
    return OutOfFoldScores(np.insert(odds, breaks, np.nan), np.insert(targets, breaks, -1), clock)


def _face_of(au: str) -> tuple[str, ...]:
    return experts_for(au)[0].needs[:1]


def _fit_intensities(aus: Sequence[str], sample: Sample, design: Design) -> Arrays:
    fitted = {}
    for au, levels in zip(aus, sample.intensities.T, strict=True):
        rows = design.has_all(_face_of(au)) & (levels > 0)
        if rows.sum() >= MIN_INTENSITY_FRAMES:
            from sklearn.linear_model import RidgeCV

            ridge = RidgeCV((300, 3000, 30000)).fit(design.joined(_face_of(au))[rows], levels[rows])
            fitted[au] = np.r_[ridge.intercept_, ridge.coef_].astype(np.float32)
    return fitted


def intensity_levels(au: str, weights: np.ndarray, design: Design) -> np.ndarray:
    """About 1 to 5 for each frame, and NaN without a face."""
    return np.where(design.has_all(_face_of(au)), weighted_sum(design.joined(_face_of(au)), weights), np.nan)
