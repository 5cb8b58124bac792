"""The incremental boosting CNN on the lips' picture and points (section 3.3.1). It needs PyTorch.

Each unit of the last layer is a weak classifier. Every batch is boosted over them, and the classifier that is
kept is the running mean of the batches' own.
"""

import math
from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from models_app.ml.base import Arrays, Training
from models_app.ml.features.faces import LARGE
from models_app.ml.methods.meng2018 import cnn
from models_app.ml.methods.meng2018.classifiers import FrameClassifier
from models_app.ml.methods.meng2018.features import WIDTHS, TrainingFrames

# Where the lips lie in a large face. They are halved in size.
ROWS, COLUMNS = slice(68, 124), slice(12, 84)
UNITS, ROUNDS = 128, 10
# The share of the loss that is the strong classifier's. The rest is that of the weak ones that it chose.
STRONG_SHARE = 0.5
LEARNING_RATE, EPOCHS = 1e-3, 8


class TwoStreams(nn.Module):
    def __init__(self, au_count: int) -> None:
        super().__init__()
        self.picture = nn.Sequential(
            nn.AvgPool2d(2),
            nn.InstanceNorm2d(1),
            *cnn.convolution(1, 16, 5),
            nn.AvgPool2d(2),
            *cnn.convolution(16, 32, 5),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(32 * 4 * 6, UNITS),
            nn.ReLU(),
        )
        self.points = nn.Sequential(
            nn.BatchNorm1d(WIDTHS["lips"]), nn.Linear(WIDTHS["lips"], UNITS), nn.ReLU()
        )
        self.decision = nn.Linear(2 * UNITS, au_count * UNITS)
        self.register_buffer("votes", torch.zeros(au_count, UNITS))

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """Frames by AUs by weak classifiers, each from -1 to 1: a sign that can be differentiated."""
        faces, points = values.split([WIDTHS["face"], WIDTHS["lips"]], dim=1)
        lips = faces.reshape(-1, 1, *LARGE)[..., ROWS, COLUMNS]
        units = self.decision(torch.hstack([self.picture(lips), self.points(points)]))
        return (units / (units**2 + 1).sqrt()).unflatten(1, (-1, UNITS))


class BoostedCnn(FrameClassifier):
    def learn(self, frames: TrainingFrames, training: Training) -> Arrays:
        steps = min(cnn.MAX_STEPS, max(EPOCHS * math.ceil(len(frames.targets) / cnn.BATCH), 50))
        with cnn.seeded(training.seed):
            network = TwoStreams(len(self.aus)).to(cnn.device())
            optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
            for step in range(steps):
                training.progress(step / steps, "Training the boosted CNN")
                rows = torch.randint(len(frames.targets), (cnn.BATCH,)).numpy()
                values = np.hstack([part[rows] for part in frames.parts], dtype=np.float32)
                batch, targets = (
                    torch.from_numpy(x).to(cnn.device()) for x in (values, frames.targets[rows])
                )
                optimiser.zero_grad()
                _loss(network, network(batch), targets, step).backward()
                optimiser.step()
        return cnn.state_of(network)

    def margins(self, values: np.ndarray) -> np.ndarray:
        # Hidden lips have no points, and the picture then decides beside average ones.
        usual = np.r_[np.full(WIDTHS["face"], np.nan), self.learned["points.0.running_mean"]].astype(
            np.float32
        )
        with torch.inference_mode():
            weak = self.network(torch.from_numpy(np.where(np.isnan(values), usual, values)).to(cnn.device()))
            return 4 * (weak * self.network.votes).sum(dim=2).cpu().numpy()

    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        self.network = TwoStreams(len(self.aus)).to(cnn.device()).eval()
        return cnn.load_state(self.network, arrays)


def _loss(network: TwoStreams, weak: torch.Tensor, targets: torch.Tensor, step: int) -> torch.Tensor:
    """It also adds this batch's classifier to the running mean."""
    present, absent = targets > 0, targets == 0
    truth = present.float() - absent.float()
    weights = sum(flags / flags.sum(dim=0).clamp(min=1) for flags in (present, absent)) / 2
    chosen = _boost(weak.detach() * truth[..., None], weights)
    network.votes = network.votes + (chosen - network.votes) / (step + 1)
    strong = ((weak * network.votes).sum(dim=2) - truth) ** 2
    each = ((weak - truth[..., None]) ** 2 * chosen).sum(dim=2)
    return (weights * (STRONG_SHARE * strong + (1 - STRONG_SHARE) * each)).sum()


def _boost(agreement: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """AdaBoost's votes, AUs by weak classifiers, summing to 1. `agreement` is positive where one is right."""
    votes, aus = torch.zeros_like(agreement[0]), torch.arange(agreement.shape[1])
    for _ in range(ROUNDS):
        weights = weights / weights.sum(dim=0).clamp(min=1e-9)
        edge, best = (weights[..., None] * agreement).sum(dim=0).masked_fill(votes > 0, -1).max(dim=1)
        vote = edge.clamp(0, 0.99).atanh()
        votes[aus, best] += vote
        weights = weights * (-vote * agreement[:, aus, best]).exp()
    return votes / votes.sum(dim=1, keepdim=True).clamp(min=1e-9)
