"""How well the picture tells speech from silence in people whom the detector has not seen."""

from collections.abc import Sequence

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress, part, quiet
from models_app.ml.speech_activity.detector import LipExample, train_detector

MAX_FOLDS = 10
# Neither piece of a cut clip is shorter than this share of it.
SMALLEST_PIECE = 1 / 6


def cut_in_two(examples: Sequence[LipExample], seed: int) -> list[LipExample]:
    """Recordings tend to start and end in silence, and a score on whole ones would reward knowing that."""
    random = np.random.default_rng(seed)
    pieces = []
    for example in examples:
        count = len(example.speaking)
        cut = round(count * random.uniform(SMALLEST_PIECE, 1 - SMALLEST_PIECE))
        pieces += [piece(example, first, end) for first, end in ((0, cut), (cut, count)) if first < end]
    return pieces


def piece(example: LipExample, first: int, end: int) -> LipExample:
    subject, lips, speaking = example
    clock = FrameClock(lips.clock.edges[first : end + 1])
    return LipExample(subject, lips._replace(values=lips.values[first:end], clock=clock), speaking[first:end])


def held_out(
    examples: Sequence[LipExample], tests: Sequence[LipExample], seed: int = 0, progress: Progress = quiet
) -> list[np.ndarray]:
    """Each test's probabilities from a detector that learned from other subjects; NaN where none could."""
    subjects = sorted({test.subject for test in tests})
    folds = min(len(subjects), MAX_FOLDS)
    found = [np.full(len(test.speaking), np.nan) for test in tests]
    for fold in range(folds):
        left_out = subjects[fold::folds]
        others = [example for example in examples if example.subject not in left_out]
        detector = train_detector(others, seed, part(progress, fold / folds, (fold + 1) / folds))
        for index, test in enumerate(tests):
            if detector and test.subject in left_out:
                found[index] = detector.probability(test.lips)
    return found


def balanced_accuracy(probabilities: Sequence[np.ndarray], tests: Sequence[LipExample]) -> float | None:
    """The mean of the shares of spoken and of silent frames told rightly, where there is a probability."""
    probability = np.concatenate([[], *probabilities])
    speaking = np.concatenate([[], *(test.speaking for test in tests)])
    spoken, silent = (probability[(speaking == kind) & ~np.isnan(probability)] for kind in (1, -1))
    return float(np.mean(spoken >= 0.5) + np.mean(silent < 0.5)) / 2 if len(spoken) and len(silent) else None
