"""The frames that training reads: all of a small study, and seeded stretches of a large one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from models_app.ml.base import Example
from models_app.ml.methods.fusion.design import Selection

STRETCH_FRAMES = 150
# However rare an AU is, this many of the stretches that hold it are kept.
STRETCHES_AN_AU = 10


class Sample(NamedTuple):
    """The selected frames one after another. `owners` indexes the examples."""

    selections: list[Selection]
    owners: np.ndarray
    targets: np.ndarray
    intensities: np.ndarray
    seconds: np.ndarray
    # True for a frame that does not follow on from the one before it.
    breaks: np.ndarray


def draw_sample(examples: Sequence[Example], aus: Sequence[str], seed: int, most: int) -> Sample:
    rows, selections = [], []
    for owner, (example, starts) in enumerate(
        zip(examples, _stretches(examples, aus, seed, most), strict=True)
    ):
        if not len(starts):
            continue
        frames = np.add.outer(starts, np.arange(STRETCH_FRAMES)).ravel()
        frames = frames[frames < example.labels.frame_count]
        selections.append((example.recording, frames))
        rows.append(
            (
                np.full(len(frames), owner),
                example.targets(aus)[frames],
                np.stack([example.labels.intensities(au)[frames] for au in aus], axis=1),
                np.diff(example.recording.clock.edges)[frames],
                np.diff(frames, prepend=-2) != 1,
            )
        )
    return Sample(selections, *map(np.concatenate, zip(*rows, strict=True)))


def _stretches(examples: Sequence[Example], aus: Sequence[str], seed: int, most: int) -> list[np.ndarray]:
    """For each example, the first frames of its chosen stretches."""
    starts = [np.arange(0, example.labels.frame_count, STRETCH_FRAMES) for example in examples]
    frame_count = sum(example.labels.frame_count for example in examples)
    if frame_count <= most:
        return starts
    highest = np.concatenate(
        [np.maximum.reduceat(e.targets(aus), firsts) for e, firsts in zip(examples, starts, strict=True)]
    )
    order = np.random.default_rng(seed).permutation(len(highest))
    chosen = np.zeros(len(highest), bool)
    # Stretches in which nothing was scored go last.
    order = order[np.argsort((highest[order] < 0).all(axis=1), kind="stable")]
    chosen[order[: len(order) * most // frame_count + 1]] = True
    for holds in (highest[order] > 0).T:
        chosen[order[holds][:STRETCHES_AN_AU]] = True
    parts = np.split(chosen, np.cumsum([len(firsts) for firsts in starts])[:-1])
    return [firsts[kept] for firsts, kept in zip(starts, parts, strict=True)]
