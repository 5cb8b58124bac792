"""Suggestions for the whole face: python -m tests.benchmarks.whole_face PART...

FACSLAB_HOME must hold the coded studies `expressions` (which also codes 45) and `grid`. The default's table
is fitted afresh for each person, without them.

fit       the numbers of the table, fitted to everyone
default   the default without labels
unaided   the same, with each AU's measures also chosen without the person, and no bounds; then trained
trained   the default model, trained on 1, 2, 4, 8 and all of the other subjects
grid      the default model on the GRID study
"""

import sys
from functools import cache

import numpy as np

from annotation.domain import facs
from models_app.ml.base import Training
from models_app.ml.features.measures import MEASURES
from models_app.ml.methods.fusion.model import Fusion
from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.priors.table import FITTED
from models_app.ml.metrics import HeldOut, pooled, summarise, tally
from tests.benchmarks.default_model import study_examples
from tests.benchmarks.priors_table import fit_table

SCORED = ("1", "2", "4", "5", "6", "7", "10", "12", "15", "17", "25", "26", "43")
AUS = (*SCORED, "9", "18", "45")
# The calm speakers among the expressions are the speakers of the GRID study.
SAME_PERSON = {"e28": "s1", "e29": "s2", "e30": "s3", "e31": "s30", "e32": "s31", "e33": "s33", "e34": "s4"}


@cache
def study(name):
    return study_examples(name)[0]


def person(example):
    return SAME_PERSON.get(example.recording.subject, example.recording.subject)


def without(examples, someone):
    return [example for example in examples if person(example) != someone]


@cache
def table_without(someone, choose=False):
    return fit_table(without(study("expressions"), someone), without(study("grid"), someone), choose=choose)


def held_out(name, model_for):
    models = {someone: model_for(someone) for someone in sorted(set(map(person, study(name))))}
    return {e.recording.key: HeldOut.by(models[person(e)], e.recording) for e in study(name)}


def trained_on(examples, aus, someone, choose=False):
    model = Fusion(None, aus, table_without(someone, choose))
    model.fit(examples, Training())
    return model


def report_expressions(title, model_for):
    """The labels do not tell a blink from closed eyes, so a suggested 45 counts as 43."""
    suggested = held_out("expressions", model_for)

    def counts(example, au):
        labels = suggested[example.recording.key].labels
        said = (labels.frames(au) > 0) | ((labels.frames("45") > 0) & (au == "43"))
        return tally(example.labels.frames(au), said, example.recording.clock)

    tallies = {au: pooled(counts(example, au) for example in study("expressions")) for au in AUS[:-1]}
    mean, alarms = (
        np.mean([tallies[au].f1 for au in SCORED]),
        pooled(map(tallies.get, SCORED)).scores()["fpr"],
    )
    print(
        f"{title}: mean F1 {mean:.3f}, false alarms {alarms:.3f}",
        {a: round(t.f1, 2) for a, t in tallies.items()},
    )


def report_grid(title, model_for):
    scores = summarise(study("grid"), held_out("grid", model_for), facs.SPEECH_AUS)
    by_au = {au: round(own["f1"], 2) for au, own in scores["aus"].items()}
    print(f"{title}: mean F1 {scores['mean_f1']:.3f}, marks saved {scores['marks_saved']:.1%}", by_au)


def fit():
    table = table_without(None)
    for name, mean, spread in zip(MEASURES, table.norms.mean, table.norms.spread, strict=True):
        print(f"{name}: {mean:.2f}, {spread:.2g}")
    for au in FITTED:
        print(au, table.rows[au].threshold, table.rows[au].weights, "heard", table.rows[au].heard)


def default():
    report_expressions("No labels", lambda someone: Priors(None, AUS, table_without(someone)))
    report_grid("GRID, no labels", lambda someone: Priors(None, facs.SPEECH_AUS, table_without(someone)))


def unaided():
    report_expressions(
        "No labels, measures chosen in each fold", lambda who: Priors(None, AUS, table_without(who, True))
    )
    report_expressions(
        "Trained on 23 from there", lambda who: trained_on(without(study("expressions"), who), AUS, who, True)
    )


def trained():
    random = np.random.default_rng(0)
    for count in (1, 2, 4, 8, 23):

        def model_for(someone, count=count):
            others = without(study("expressions"), someone)
            chosen = random.permutation(sorted(set(map(person, others))))[:count]
            return trained_on([e for e in others if person(e) in chosen], AUS, someone)

        report_expressions(f"Trained on {count}", model_for)


def grid():
    report_grid("GRID, trained", lambda who: trained_on(without(study("grid"), who), facs.SPEECH_AUS, who))


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"fit": fit, "default": default, "unaided": unaided, "trained": trained, "grid": grid}[part]()
