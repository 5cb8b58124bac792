"""The CNNs on faces, on MFCCs and on both (sections 2.2.2 to 2.2.5). It needs PyTorch."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import nn

from models_app.ml.base import Arrays, Training
from models_app.ml.features import mfcc
from models_app.ml.features.faces import LARGE
from models_app.ml.methods.meng2018 import features
from models_app.ml.methods.meng2018.checks import checked
from models_app.ml.methods.meng2018.classifiers import FrameClassifier
from models_app.ml.methods.meng2018.features import TrainingFrames

UNITS = 1600
BATCH, MOMENTUM, WEIGHT_DECAY = 128, 0.9, 0.005
# Ten times the thesis's rate, which was for tuning a network that had been trained already.
LEARNING_RATE = 5e-3
# The thesis halves the rate every 500 steps. A small study goes through the same four rates sooner.
MAX_STEPS, RATES, EPOCHS = 2000, 4, 30


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def _placed(network: "Network") -> "Network":
    # With channels last, a step takes a quarter less time on a CPU.
    return network.to(device(), memory_format=torch.channels_last)


def convolution(inputs: int, outputs: int, size: int) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, size, bias=False), nn.BatchNorm2d(outputs), nn.PReLU(outputs)]


def _stream(shape: tuple[int, int], size: int, pool: int) -> nn.Sequential:
    maps = math.prod(((side - size + 1) // pool - size + 1) // pool - size + 1 for side in shape)
    return nn.Sequential(
        nn.Unflatten(1, (1, *shape)),
        *convolution(1, 32, size),
        nn.AvgPool2d(pool),
        *convolution(32, 32, size),
        nn.MaxPool2d(pool),
        *convolution(32, 64, size),
        nn.Flatten(),
        nn.Linear(64 * maps, UNITS),
        nn.PReLU(UNITS),
        nn.Dropout(0.5),
    )


class Network(nn.Module):
    """The first feature set goes through the convolutions. A second joins their output as it is.

    One output an AU is the thesis's two-way softmax, written as the difference of its two units.
    """

    def __init__(self, feature_sets: Sequence[str], au_count: int) -> None:
        super().__init__()
        widths = [features.WIDTHS[name] for name in feature_sets]
        self.convolved = widths[0]
        sound_shape = len(mfcc.CONTEXT), mfcc.COEFFICIENTS
        self.stream = _stream(LARGE, 5, 3) if feature_sets[0] == "face" else _stream(sound_shape, 3, 1)
        self.output = nn.Linear(UNITS + sum(widths[1:]), au_count)
        self.register_buffer("mean", torch.zeros(sum(widths)))
        self.register_buffer("deviation", torch.ones(sum(widths)))
        self.register_buffer("usual", torch.zeros(self.output.in_features))

    def units(self, values: torch.Tensor) -> torch.Tensor:
        scaled = (values - self.mean) / self.deviation
        return torch.hstack([self.stream(scaled[:, : self.convolved]), scaled[:, self.convolved :]])

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """A channel that was not observed adds what it did on average in training, so it favours nothing."""
        units = self.units(values)
        unseen = units.isnan()
        margins = self.output(torch.where(unseen, self.usual, units))
        return margins.masked_fill(unseen.all(dim=1, keepdim=True), math.nan)


class Cnn(FrameClassifier):
    def learn(self, frames: TrainingFrames, training: Training) -> Arrays:
        with seeded(training.seed):
            network = _placed(Network(self.feature_sets, len(self.aus)))
            _set_scale(network, self.feature_sets, frames.parts)
            parts = [torch.from_numpy(part).to(device()) for part in frames.parts]
            _descend(network, parts, torch.from_numpy(frames.targets).to(device()), training)
            _set_usual(network.eval(), parts)
        return state_of(network)

    def margins(self, values: np.ndarray) -> np.ndarray:
        with torch.inference_mode():
            return self.network(torch.from_numpy(values).to(device())).cpu().numpy()

    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        network = Network(self.feature_sets, len(self.aus))
        learned = load_state(network, arrays)
        self.network = _placed(network).eval()
        return learned


def state_of(network: nn.Module) -> Arrays:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def load_state(network: nn.Module, arrays: Mapping[str, np.ndarray]) -> Arrays:
    state = {name: checked(arrays[name], tuple(empty.shape)) for name, empty in network.state_dict().items()}
    network.load_state_dict({name: torch.tensor(array) for name, array in state.items()})
    return state


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    torch.manual_seed(seed)
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        yield


def _set_scale(network: Network, names: Sequence[str], parts: Sequence[np.ndarray]) -> None:
    """Each MFCC gets its own scale. Pixels share one, since a convolution reads them all alike."""
    means, deviations = [], []
    for name, part in zip(names, parts, strict=True):
        sample, axis = part[:: len(part) // 2000 + 1].astype(np.float32), None if name == "face" else 0
        means.append(np.broadcast_to(sample.mean(axis), part.shape[1:]))
        deviations.append(np.broadcast_to(sample.std(axis), part.shape[1:]))
    deviation = np.concatenate(deviations)
    network.mean.copy_(torch.from_numpy(np.concatenate(means)))
    # What never varied in training was never learned from, so it must count for nothing later.
    network.deviation.copy_(torch.from_numpy(np.where(deviation > 0, deviation, 1e12)))


def _rows(parts: Sequence[torch.Tensor], rows: torch.Tensor | slice) -> torch.Tensor:
    return torch.hstack([part[rows].float() for part in parts])


def _descend(
    network: Network, parts: Sequence[torch.Tensor], targets: torch.Tensor, training: Training
) -> None:
    steps = min(MAX_STEPS, EPOCHS * math.ceil(len(targets) / BATCH))
    optimiser = torch.optim.SGD(network.parameters(), LEARNING_RATE, MOMENTUM, weight_decay=WEIGHT_DECAY)
    schedule = torch.optim.lr_scheduler.StepLR(optimiser, math.ceil(steps / RATES), 0.5)
    for step in range(steps):
        training.progress(step / steps, f"Training the CNN on the {'CPU' if targets.is_cpu else 'GPU'}")
        rows = torch.randperm(len(targets))[:BATCH]
        wanted = targets[rows].float()
        loss = nn.functional.binary_cross_entropy_with_logits(
            network(_rows(parts, rows)), wanted.clamp(min=0), (wanted >= 0).float(), reduction="sum"
        )
        optimiser.zero_grad()
        (loss / len(rows)).backward()
        optimiser.step()
        schedule.step()


def _set_usual(network: Network, parts: Sequence[torch.Tensor]) -> None:
    with torch.no_grad():
        sums = [network.units(_rows(parts, chunk)).sum(dim=0) for chunk in features.chunks(len(parts[0]))]
        network.usual.copy_(sum(sums) / len(parts[0]))
