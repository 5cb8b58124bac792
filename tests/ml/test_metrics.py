import runpy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from annotation.domain.clock import FrameClock
from annotation.domain.labels import UNSCORABLE, Interval, spans_of
from models_app.ml.base import ClipData, Example
from models_app.ml.folds import outer_folds
from models_app.ml.marks import count_marks
from models_app.ml.metrics import HeldOut, score
from tests.ml.labelling import labels_from

lanes = st.lists(st.booleans(), min_size=40, max_size=40).map(np.array)


def frames(text):
    return np.array([{"#": 1, ".": 0, "?": -2}[mark] for mark in text])


def example(subject, name="c", **lanes):
    labels = labels_from({au[2:]: flags for au, flags in (lanes or {"au25": [True]}).items()})
    return Example(ClipData(subject, name, None, FrameClock.steady(labels.frame_count, 25)), labels)


@pytest.mark.parametrize(
    ("reference", "suggested", "rate", "marks"),
    [
        ("..####....", "...####...", 25, 0),
        ("..####....", "....####..", 25, 2),
        ("..####....", "....####..", 60, 0),
        ("..####....", "..........", 25, 2),
        ("..####....", "..####..#.", 25, 1),
        ("..######..", "..##..##..", 25, 1),
        ("..####.???", "..####..#.", 25, 0),
    ],
)
def test_marks_are_counted_for_moved_ends_extra_events_and_gaps(reference, suggested, rate, marks):
    assert count_marks(frames(reference), frames(suggested) > 0, FrameClock.steady(10, rate)) == (2, marks)


@pytest.fixture(scope="module")
def corrections(shared):
    return runpy.run_path(str(shared / "tools" / "score.py"))["corrections"]


@given(reference=lanes, suggested=lanes)
def test_marks_equal_those_of_the_reference_scorer(corrections, reference, suggested):
    ours = count_marks(reference.astype(int), suggested, FrameClock.steady(40, 25))
    assert ours.correcting == corrections(spans_of(reference), spans_of(suggested))


def test_scores_pool_the_frames_and_equal_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.random((3, 200)) < 0.3
    chances = np.clip(truth * 0.3 + random.random(truth.shape) * 0.7, 0, 1)
    examples = [example(f"s{n}", au25=flags) for n, flags in enumerate(truth)]
    held_out = {f"s{n}/c": HeldOut(p[:, None], labels_from({"25": p > 0.5})) for n, p in enumerate(chances)}
    scores = score(examples, held_out, ["25"])
    ours, wanted, got = scores["aus"]["25"], truth.ravel(), chances.ravel() > 0.5
    assert ours["f1"] == pytest.approx(metrics.f1_score(wanted, got))
    assert ours["mcc"] == pytest.approx(metrics.matthews_corrcoef(wanted, got))
    assert ours["tpr"] == pytest.approx(metrics.recall_score(wanted, got))
    assert ours["fpr"] == pytest.approx(1 - metrics.recall_score(~wanted, ~got))
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(wanted, chances.ravel()))
    assert (ours["roc"][0], ours["roc"][-1]) == ([0, 0], [1, 1])
    assert scores["subjects"]["s1"]["mean_f1"] == pytest.approx(metrics.f1_score(truth[1], chances[1] > 0.5))


def test_the_mean_leaves_out_rare_aus_and_frames_that_were_not_scored():
    on, off = [True, True, False, False], [False] * 4
    examples = [example(f"s{n}", au25=on, au27=off if n else on, au12=off) for n in range(3)]
    examples[0] = replace(examples[0], labels=examples[0].labels.overlaid([Interval("25", 2, 3, UNSCORABLE)]))
    guesses = [labels_from({"25": [True] * 4}), *[labels_from({"25": on})] * 2]
    held_out = {e.recording.key: HeldOut(np.zeros((4, 3)), g) for e, g in zip(examples, guesses, strict=True)}
    scores = score(examples, held_out, ["12", "25", "27"])
    assert (scores["averaged_aus"], scores["mean_f1"], scores["marks_saved"]) == (["25"], 1, 1)
    assert scores["aus"]["12"]["f1"] is scores["aus"]["27"]["mcc"] is None
    assert score(examples[:2], held_out, ["12", "25", "27"])["averaged_aus"] == ["25", "27"]


def keys(examples):
    return [example.recording.key for example in examples]


def test_extra_clips_train_except_where_their_subject_is_tested():
    folds = outer_folds([example("a"), example("b")], [example("a", "extra"), example("z")])
    assert [(keys(train), keys(test)) for train, test in folds] == [
        (["b/c", "z/c"], ["a/c"]),
        (["a/c", "a/extra", "z/c"], ["b/c"]),
    ]


def test_a_single_subject_is_split_by_clips():
    folds = outer_folds([example("a", "1"), example("a", "2")])
    assert [(keys(train), keys(test)) for train, test in folds] == [(["a/2"], ["a/1"]), (["a/1"], ["a/2"])]
