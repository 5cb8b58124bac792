"""The LSTM on openSMILE's descriptors (section 3.3.1). It needs PyTorch."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn

from models_app.ml.base import Arrays, ClipData, Example, Model, Training
from models_app.ml.methods.meng2018 import features
from models_app.ml.methods.meng2018.cnn import device, load_state, seeded, state_of

UNITS = (156, 256, 156)
# It steps at this rate whatever the clip's, so that its memory is a length of time.
RATE = 30
WINDOW, BATCH, LEARNING_RATE = 2 * RATE, 16, 2e-3
MAX_STEPS, EPOCHS, MAX_WINDOWS = 2000, 15, 5000
STEPS_A_CHUNK = 4096


class Recurrent(nn.Module):
    def __init__(self, width: int, au_count: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(*sizes, batch_first=True) for sizes in pairwise((width, *UNITS)))
        self.output = nn.Linear(UNITS[-1], au_count)

    def forward(self, values: torch.Tensor, states: list) -> torch.Tensor:
        """`states` has each layer's memory, or None at the start, and is brought up to date."""
        for depth, layer in enumerate(self.layers):
            values, states[depth] = layer(values, states[depth])
        return self.output(values)


class Lstm(Model):
    def __init__(self, aus: Sequence[str], feature_sets: Sequence[str]) -> None:
        super().__init__(aus)
        (self.feature_set,) = feature_sets
        self.network = self._empty()
        self.scored = np.zeros(len(aus), bool)

    def _empty(self) -> Recurrent:
        return Recurrent(features.WIDTHS[self.feature_set], len(self.aus)).to(device())

    def prepare(self, clip: ClipData) -> None:
        features.mapped(clip, self.feature_set)

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        self.load_arrays(
            training.shared(f"Lstm {self.feature_set}", examples, lambda: self._learn(examples, training))
        )

    def _learn(self, examples: Sequence[Example], training: Training) -> Arrays:
        values, targets = self._windows(examples, training.seed)
        steps = min(MAX_STEPS, EPOCHS * math.ceil(len(values) / BATCH))
        present, absent = ((targets == state).sum(axis=(0, 1)) for state in (1, 0))
        # Both classes weigh alike, as in the other methods that only hear.
        weights = torch.tensor(np.maximum(absent, 1) / np.maximum(present, 1), dtype=torch.float32).to(
            device()
        )
        with seeded(training.seed):
            network = self._empty()
            optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
            for step in range(steps):
                training.progress(step / steps, "Training the LSTM")
                rows = torch.randperm(len(values))[:BATCH].numpy()
                batch, wanted = (
                    torch.from_numpy(part[rows]).float().to(device()) for part in (values, targets)
                )
                loss = nn.functional.binary_cross_entropy_with_logits(
                    network(batch, [None] * len(UNITS)),
                    wanted.clamp(min=0),
                    (wanted >= 0).float(),
                    pos_weight=weights,
                )
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
        return {"scored": present + absent > 0, **state_of(network)}

    def _windows(self, examples: Sequence[Example], seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Windows by steps by descriptors, and by AUs. A large study is sampled."""
        random = np.random.default_rng(seed)
        share = MAX_WINDOWS * WINDOW / RATE / sum(example.recording.clock.duration for example in examples)
        values, targets = [], []
        for example in examples:
            frames, rows = (
                _frames_of_steps(example.recording),
                features.mapped(example.recording, self.feature_set),
            )
            wanted = np.where(np.isnan(rows[:, :1]), -1, example.targets(self.aus))
            steps = np.arange(math.ceil(len(frames) / WINDOW) * WINDOW).reshape(-1, WINDOW)
            steps = steps[random.random(len(steps)) < share]
            at = frames.take(steps, mode="clip")
            values.append(np.nan_to_num(rows[at]))
            targets.append(np.where(steps[..., None] < len(frames), wanted[at], -1))
        usable = (np.concatenate(targets) >= 0).any(axis=(1, 2))
        return np.concatenate(values)[usable], np.concatenate(targets)[usable]

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        rows, states = features.mapped(clip, self.feature_set), [None] * len(UNITS)
        values = torch.from_numpy(np.nan_to_num(rows[_frames_of_steps(clip)]))[None].to(device())
        with torch.inference_mode():
            odds = torch.cat([self.network(chunk, states)[0] for chunk in values.split(STEPS_A_CHUNK, dim=1)])
        places = (clip.clock.middles - clip.clock.middles[0]) * RATE
        by_frame = [np.interp(places, np.arange(len(odds)), au) for au in odds.sigmoid().cpu().numpy().T]
        return np.where(self.scored & ~np.isnan(rows[:, :1]), np.transpose(by_frame), np.nan)

    def to_arrays(self) -> Arrays:
        return {"scored": self.scored, **state_of(self.network)}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.scored = arrays["scored"].astype(bool).reshape(len(self.aus))
        load_state(self.network, arrays)


def _frames_of_steps(clip: ClipData) -> np.ndarray:
    return clip.clock.frame_at(
        clip.clock.middles[0] + np.arange(max(1, round(clip.clock.duration * RATE))) / RATE
    )
