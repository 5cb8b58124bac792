"""The continuous-time methods, which recognise AUs from phonemes alone (chapter 3)."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from annotation.domain.phones import PHONES, frame_phones
from models_app.ml.base import Arrays, ClipData, Example, Link, Training
from models_app.ml.methods.meng2018 import intensities
from models_app.ml.methods.meng2018.checks import checked
from models_app.ml.methods.meng2018.continuous import ContinuousNetwork
from models_app.ml.methods.meng2018.intensities import Intensities, Path
from models_app.ml.methods.meng2018.networks import PHONEME_NODE, Networks, group_aus, members_of, near
from models_app.ml.methods.meng2018.recogniser import LAG, following_measurement, phoneme_path

# Inference takes this many steps for a second of speech at most. Models of real faces take a few hundred.
MAX_PACE = 20_000


class _Group:
    def __init__(self, arrays: Mapping[str, np.ndarray], au_count: int, factored: bool) -> None:
        size = min(len(arrays["states"]), 2**au_count), len(PHONES)
        rates = Intensities(
            checked(arrays["states"], (size[0], au_count), 0, 1),
            checked(arrays["start"], size, 1e-30, 1),
            checked(arrays["aus"], (*size, size[0]), 0),
            checked(arrays["counted"], (*size, size[1]), 0),
            checked(arrays["spread"], size, 0),
            checked(arrays["usual"], (size[1], size[1]), 0, 1),
            checked(arrays["pull"], size, 0),
        )
        self.network = ContinuousNetwork(rates, following_measurement())
        if self.network.pace > MAX_PACE:
            raise ValueError("its states change faster than a face can")
        self.parents = checked(arrays["links"], (au_count, au_count)) if factored else None

    def links(self, names: Sequence[str]) -> Iterator[Link]:
        for name in [" + ".join(names)] if self.parents is None else names:
            yield from (Link(PHONEME_NODE, name), Link(name, PHONEME_NODE))
        if self.parents is not None:
            yield from (Link(names[parent], names[au]) for au, parent in np.argwhere(self.parents))


class ContinuousNetworks(Networks):
    def __init__(self, aus: Sequence[str], factored: bool) -> None:
        super().__init__(aus)
        self.factored = factored

    def prepare(self, clip: ClipData) -> None:
        """The phone tier is read as it is, so there is nothing to cache."""

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        training.progress(0, "Learning the network")
        targets = [example.targets(self.aus) for example in examples]
        paths = [_true_path(example.recording) for example in examples]
        heard = [
            _known(path, example.recording.clock.middles)
            for path, example in zip(paths, examples, strict=True)
        ]
        groups = group_aus(self.aus, (np.concatenate(targets) >= 0) & np.concatenate(heard)[:, None])
        each = []
        for members in members_of(groups):
            aus = (
                intensities.au_path(frames[:, members], example.recording.clock.edges, self.factored)
                for frames, example in zip(targets, examples, strict=True)
            )
            each.append(
                self._estimate(intensities.count(zip(aus, paths, strict=True), len(members), len(PHONES)))
            )
        self.keep(groups, each, {})

    def _estimate(self, found: intensities.Statistics) -> Arrays:
        if not self.factored:
            return intensities.joint_intensities(found)._asdict()
        links = intensities.factored_links(found)
        return {"links": links, **intensities.factored_intensities(found, links)._asdict()}

    def read_group(self, arrays: Mapping[str, np.ndarray], au_count: int) -> _Group:
        return _Group(arrays, au_count, self.factored)

    def measured_nodes(self) -> list[str]:
        return [PHONEME_NODE]

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        clock = clip.clock
        probabilities = np.full((clock.frame_count, len(self.aus)), np.nan)
        informed = near(frame_phones(clip.speech, clock) >= 0, clock)
        if informed.any():
            measured = phoneme_path(clip.speech, clock.edges[0])
            for members, group in zip(self.members, self.groups, strict=True):
                probabilities[:, members] = group.network.posteriors(measured, clock.middles)
        return np.where(informed[:, None], probabilities.clip(0, 1), np.nan)


def _true_path(clip: ClipData) -> Path:
    """The tier is the measurement, which the network takes to follow the true phoneme by LAG."""
    measured = phoneme_path(clip.speech, clip.clock.edges[0])
    return measured._replace(times=measured.times - LAG)


def _known(path: Path, times: np.ndarray) -> np.ndarray:
    return path.values[np.searchsorted(path.times, times, "right") - 1] >= 0
