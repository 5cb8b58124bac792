"""A Jordan network: one hidden layer, one output, and one context unit that remembers the output."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from annotation.domain.progress import Progress, quiet

HIDDEN = 16
# The share of its own last value that the context unit keeps.
MEMORY = 0.5
# Training reads batches of short stretches that start anywhere, so position in a clip cannot be learned.
BATCH, STRETCH, UPDATES = 64, 25, 300
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.005
# Each stretch's inputs are shifted at random, as another face would shift them.
INPUT_NOISE = 0.5


class Jordan(NamedTuple):
    from_inputs: np.ndarray
    from_context: np.ndarray
    hidden_bias: np.ndarray
    to_output: np.ndarray
    output_bias: np.ndarray

    def run(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The hidden layer, context and output at each step, for inputs of steps by sequences by features."""
        hidden = inputs @ self.from_inputs + self.hidden_bias
        context = np.zeros((len(inputs) + 1, inputs.shape[1]), hidden.dtype)
        output = np.empty(inputs.shape[:2], hidden.dtype)
        for step in range(len(inputs)):
            hidden[step] = np.tanh(hidden[step] + context[step, :, None] * self.from_context)
            output[step] = np.tanh(hidden[step] @ self.to_output + self.output_bias)
            context[step + 1] = MEMORY * context[step] + (1 - MEMORY) * output[step]
        return hidden, context[:-1], output

    def probability(self, inputs: np.ndarray) -> np.ndarray:
        return (self.run(inputs[:, None])[2][:, 0] + 1) / 2

    def gradient(self, inputs: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> "Jordan":
        """Of the weighted cross-entropy, by back-propagation through time. Targets are 1 or -1."""
        hidden, context, output = self.run(inputs)
        at_output, at_hidden = weights * (output - targets), np.empty_like(hidden)
        carried = np.zeros_like(output[0])
        for step in reversed(range(len(inputs))):
            at_output[step] += (1 - MEMORY) * carried * (1 - output[step] ** 2)
            at_hidden[step] = at_output[step, :, None] * self.to_output * (1 - hidden[step] ** 2)
            carried = MEMORY * carried + at_hidden[step] @ self.from_context
        return Jordan(
            np.tensordot(inputs, at_hidden, ((0, 1), (0, 1))),
            np.tensordot(context, at_hidden),
            at_hidden.sum(axis=(0, 1)),
            np.tensordot(at_output, hidden),
            at_output.sum(keepdims=True)[0],
        )


def untrained(features: int, random: np.random.Generator) -> Jordan:
    shapes = ((features, HIDDEN), HIDDEN, HIDDEN, HIDDEN, 1)
    return Jordan(*(random.normal(0, 0.1, shape).astype(np.float32) for shape in shapes))


def train(
    inputs: Sequence[np.ndarray], targets: Sequence[np.ndarray], seed: int, progress: Progress = quiet
) -> Jordan:
    """Adam on sequences whose targets are 1, -1, or 0 where unknown. The two classes weigh the same."""
    random = np.random.default_rng(seed)
    rows, truth = (np.concatenate(parts, dtype=np.float32) for parts in (inputs, targets))
    owner = np.repeat(np.arange(len(inputs)), [len(sequence) for sequence in inputs])
    weights = ((truth > 0) / np.mean(truth > 0) + (truth < 0) / np.mean(truth < 0)).astype(np.float32)
    network = untrained(rows.shape[1], random)
    means, squares = ([np.zeros_like(part) for part in network] for _ in range(2))
    for update in range(UPDATES):
        if update % 50 == 0:
            progress(update / UPDATES, "Learning what speech looks like")
        at = (random.integers(len(rows), size=BATCH) + np.arange(STRETCH)[:, None]) % len(rows)
        counted = weights[at] * (owner[at] == owner[at[0]]) / at.size
        noise = INPUT_NOISE * random.standard_normal((BATCH, rows.shape[1]), np.float32)
        slopes = network.gradient(rows[at] + noise, truth[at], counted)
        rate = LEARNING_RATE * (1 - update / UPDATES)
        for part, slope, mean, square in zip(network, slopes, means, squares, strict=True):
            slope += WEIGHT_DECAY * part
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            part -= rate * mean / (np.sqrt(square) + 1e-8)
    return network
