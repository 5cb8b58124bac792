"""From the channels' blocks to one matrix of scaled, decorrelated values."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from models_app.ml.base import Arrays, ClipData
from models_app.ml.methods.fusion.channels import CHANNELS, Block

# Between keeping the components' own sizes (0) and making them all alike (0.5).
WHITENING = 0.2
FRAMES_FOR_SCALING = 10_000

Selection = tuple[ClipData, np.ndarray]
"""A clip and some of its frames."""


class Design(NamedTuple):
    """For each channel, frames by values (zero where it is missing), and in which frames it is there."""

    values: dict[str, np.ndarray]
    seen: dict[str, np.ndarray]

    def joined(self, channels: Sequence[str]) -> np.ndarray:
        return np.hstack([self.values[name] for name in channels])

    def has_all(self, channels: Sequence[str]) -> np.ndarray:
        return np.logical_and.reduce([self.seen[name] for name in channels])


class Encoder:
    """An affine map for each block, fitted without labels. A channel that training never saw has none."""

    def __init__(self, channels: Sequence[str], arrays: Mapping[str, np.ndarray]) -> None:
        self.channels = channels
        self.arrays: Arrays = dict(arrays)

    @classmethod
    def fitted(cls, channels: Sequence[str], selections: Sequence[Selection]) -> "Encoder":
        step = sum(len(frames) for _, frames in selections) // FRAMES_FOR_SCALING + 1
        arrays = {}
        for name in channels:
            read = (CHANNELS[name].read(clip, frames[::step]) for clip, frames in selections)
            blocks = [np.concatenate(parts) for parts in zip(*filter(None, read), strict=True)]
            seen = ~np.isnan(blocks[0][:, 0]) if blocks else np.zeros(0, bool)
            for index, values in enumerate(blocks if seen.sum() > 1 else []):
                block = CHANNELS[name].blocks[index]
                arrays[f"{name}.{index}"] = _affine(values[seen], block, standardise=name != "phonemes")
        return cls(channels, arrays)

    def fits_channels(self) -> bool:
        """Whether stored maps take the blocks that this version computes."""
        return all(
            self.arrays[f"{name}.{index}"].shape[:-1] == (block.width + 1,)
            for name in self.channels
            if self.width(name)
            for index, block in enumerate(CHANNELS[name].blocks)
        )

    def width(self, name: str) -> int:
        return sum(matrix.shape[1] for key, matrix in self.arrays.items() if key.startswith(f"{name}."))

    def encode(self, selections: Sequence[Selection]) -> Design:
        ends = np.cumsum([len(frames) for _, frames in selections])
        design = Design({}, {})
        for name in self.channels:
            values = design.values[name] = np.zeros((ends[-1], self.width(name)), np.float32)
            seen = design.seen[name] = np.zeros(ends[-1], bool)
            for (clip, frames), end in zip(selections, ends, strict=True):
                if self.width(name) and (blocks := CHANNELS[name].read(clip, frames)):
                    rows = slice(end - len(frames), end)
                    maps = (self.arrays[f"{name}.{index}"] for index in range(len(blocks)))
                    values[rows] = np.hstack([x @ m[1:] + m[0] for x, m in zip(blocks, maps, strict=True)])
                    seen[rows] = np.isfinite(values[rows]).all(axis=1)
            values[~seen] = 0
        return design


def _affine(values: np.ndarray, block: Block, standardise: bool) -> np.ndarray:
    """An offset row above a matrix. What comes out has mean zero, and the block's weight as spread."""
    mean, spread = values.mean(axis=0), values.std(axis=0)
    # Values that hardly vary in training would otherwise be blown up in the next subject.
    scale = 1 / np.maximum(spread, 0.02 * np.median(spread) + 1e-4) if standardise else np.ones_like(spread)
    matrix = np.diag(scale)
    if 0 < block.components < min(values.shape) and spread.any():
        scaled, largest = (values - mean) * scale, (len(scale) - block.components, len(scale) - 1)
        variances, axes = eigh(scaled.T @ scaled / len(scaled), subset_by_index=largest)
        matrix = scale[:, None] * axes / (np.abs(variances) + 1e-3) ** WHITENING
    matrix *= block.weight / max(((values - mean) @ matrix).std(), 0.1)
    return np.vstack([-mean @ matrix, matrix]).astype(np.float32)
