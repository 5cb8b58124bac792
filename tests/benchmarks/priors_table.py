"""Fitting the few numbers of the default's table to labelled clips."""

from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from models_app.ml.features.measures import BROWS, COLUMN, EYES, HEAD, MEASURES, MOUTH, read_measures
from models_app.ml.methods.priors.evidence import Table
from models_app.ml.methods.priors.reading import Reading
from models_app.ml.methods.priors.rest import Norms
from models_app.ml.methods.priors.table import FITTED, WRITTEN

# A region is relaxed in the frames that have none of these.
ACTIONS = {BROWS: "1 2 4 9", EYES: "5 6 7 43", MOUTH: "9 10 12 14 15 17 18 25 26", HEAD: "4"}
# The prior's variance on a standardised weight, with the frames together counting as so many.
VARIANCE, FRAMES = 0.4, 500
# From 0 for the AU's own frequency to 1 for as many present frames as absent ones.
BALANCE = 0.5


def fit_table(expressions, speech, choose=False):
    """Each AU keeps its measures and their signs, unless these too are to be chosen from the examples."""
    norms = fit_norms(expressions)
    readings = {e: Reading(Table(norms, {}), e.recording, slice(None)) for e in [*expressions, *speech]}
    rows = {au: chosen_row(au, row, readings) if choose else row for au, row in FITTED.items()}
    fitted = {au: fit_row(au, row, readings) for au, row in rows.items()}
    return Table(norms, fitted | WRITTEN)


def counts_of(subjects):
    """A subject with many labelled frames counts for more, but only by the square root."""
    sizes = Counter(subjects)
    return np.array([sizes[subject] ** -0.5 for subject in subjects])


def fit_norms(examples):
    mean, spread = np.zeros(len(MEASURES)), np.ones(len(MEASURES))
    for region, aus in ACTIONS.items():
        relaxed = {e: (e.targets(aus.split()) == 0).all(axis=1) for e in examples}
        values = np.concatenate([read_measures(e.recording.folder)[at] for e, at in relaxed.items()]).mean(2)
        counts = counts_of([e.recording.subject for e, at in relaxed.items() for _ in range(at.sum())])
        rows = [row for row, measure in enumerate(MEASURES.values()) if measure.region == region]
        mean[rows] = np.average(values[:, rows], 0, counts)
        spread[rows] = np.sqrt(np.average((values[:, rows] - mean[rows]) ** 2, 0, counts))
    # These faces have closed lips by definition, and nobody's head is turned or tilted by nature.
    spread[COLUMN["gap between the lips"]] = 1
    mean[[COLUMN["head turn"], COLUMN["head tilt"]]] = 0
    return Norms(mean, spread)


def chosen_row(au, row, readings):
    """With no bounds, and as many measures as it has: those of its regions that go best with the labels."""
    regions = {MEASURES[name].region for name in row.weights} - {HEAD}
    names = [name for name, measure in MEASURES.items() if measure.region in regions]
    parts = []
    for example, reading in readings.items():
        truth = example.labels.frames(au)
        if (scored := (truth >= 0) & reading.seen).any():
            parts.append(np.array([truth, *(reading.change(n, row).mean(axis=1) for n in names)])[:, scored])
    correlations = np.corrcoef(np.hstack(parts))[0, 1:]
    best = np.argsort(-np.abs(correlations))[: len(row.weights)]
    weights = {names[index]: np.sign(correlations[index]) for index in best}
    return replace(row, weights=weights, at_least={}, at_most={}, either_side=False)


def fit_row(au, row, readings):
    signs = np.sign([*row.weights.values(), *[1] * bool(row.heard)])
    parts = []
    for example, reading in readings.items():
        truth = example.labels.frames(au)
        if (scored := (truth >= 0) & reading.seen).any():
            columns = [reading.change(name, row) for name in row.weights]
            columns += [np.nan_to_num(reading.heard(au))[:, None].repeat(2, 1)] * bool(row.heard)
            subjects = [example.recording.subject] * scored.sum()
            parts.append((np.stack(columns, 1)[scored] * signs[:, None], truth[scored], subjects))
    sides, truth, subjects = map(np.concatenate, zip(*parts, strict=True))
    spread = sides.mean(axis=2).std(axis=0)
    stronger = (sides / spread[:, None]).sum(axis=1).argmax(axis=1)
    values = sides[np.arange(len(sides)), :, stronger] if row.either_side else sides.mean(axis=2)
    intercept, *weights = non_negative_logistic(values / spread, truth, counts_of(subjects))
    weights = weights * signs / spread
    if len(weights) == 1:
        intercept = -best_threshold(values @ np.abs(weights), truth)
    return replace(
        row,
        threshold=round(-float(intercept), 1),
        weights={name: float(f"{weight:.2g}") for name, weight in zip(row.weights, weights, strict=False)},
        heard=float(f"{weights[-1]:.2g}") if row.heard else 0,
    )


def best_threshold(evidence, truth):
    """With one measure there is only a cut to find, and a regression lets a few odd frames move it."""
    cuts = np.linspace(0, evidence.max(), 200)
    said = expit(4 * (evidence - cuts[:, None]))
    return cuts[np.argmax(said @ truth / (said.sum(axis=1) + truth.sum()))]


def non_negative_logistic(values, truth, counts):
    share = np.average(truth, weights=counts)
    counts = counts * np.where(truth, ((1 - share) / share) ** BALANCE, 1)
    counts *= FRAMES / counts.sum()

    def loss_and_slope(weights):
        odds = values @ weights[1:] + weights[0]
        errors = counts * (expit(odds) - truth)
        loss = counts @ (np.logaddexp(0, odds) - truth * odds) + weights[1:] @ weights[1:] / (2 * VARIANCE)
        return loss, np.r_[errors.sum(), errors @ values + weights[1:] / VARIANCE]

    bounds = [(None, None)] + [(1e-3, None)] * values.shape[1]
    return minimize(loss_and_slope, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
