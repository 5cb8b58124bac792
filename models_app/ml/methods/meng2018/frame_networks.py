"""The Bayesian-network methods: phonemes and AdaBoost's verdicts as evidence, frame by frame (chapter 4)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.phones import PHONES, phones_at
from annotation.domain.progress import part
from models_app.ml.base import Arrays, ClipData, Example, Link, Training, nested, unnested
from models_app.ml.folds import inner_folds
from models_app.ml.methods.meng2018 import structure
from models_app.ml.methods.meng2018.bayesian import (
    DynamicNetwork,
    Evidence,
    StaticNetwork,
    learn_tables,
    likelihoods,
)
from models_app.ml.methods.meng2018.checks import checked
from models_app.ml.methods.meng2018.classifiers import AdaBoost
from models_app.ml.methods.meng2018.networks import PHONEME_NODE, Networks, group_aus, members_of, near
from models_app.ml.methods.meng2018.recogniser import confusion
from models_app.ml.methods.meng2018.table import EXPERT, PHONEMES, STATIC

INNER_FOLDS = 3
MAX_STEPS_A_SECOND = 120
# Imagined verdicts, by truth: before any were checked, a classifier is taken to be right four times in five.
IMAGINED_VERDICTS = np.array([[4.0, 1], [1, 4]])


def step_times(clock: FrameClock, rate: float) -> np.ndarray:
    """The middles of a network's steps through a clip. At the clip's own steady rate, those of its frames."""
    count = max(1, round(clock.duration * rate))
    return clock.edges[0] + (np.arange(count) + 0.5) * clock.duration / count


class _Group:
    def __init__(self, arrays: Mapping[str, np.ndarray], sizes: tuple[int, ...], temporal: str) -> None:
        self.temporal = temporal
        self.tables = _read_tables(unnested("first", arrays), sizes, static=True)
        first = StaticNetwork(self.tables)
        self.network: StaticNetwork | DynamicNetwork = first
        if temporal != STATIC:
            self.tables = _read_tables(unnested("next", arrays), sizes, static=False)
            self.network = DynamicNetwork(first, self.tables)

    def links(self, names: Sequence[str]) -> Iterator[Link]:
        nodes = [PHONEME_NODE, *names]
        for node, table in enumerate(self.tables):
            for column in np.flatnonzero(np.greater(table.shape, 1)).tolist():
                now, parent = divmod(column, len(nodes))
                # Without phonemes that node has one state, and is not drawn.
                if not (now and parent == node) and table.shape[len(nodes) + node] > 1:
                    expert = self.temporal == EXPERT and node == structure.PHONEME != parent
                    yield Link(nodes[parent], nodes[node], not now, expert)


def _read_tables(arrays: Mapping[str, np.ndarray], sizes: tuple[int, ...], static: bool) -> list[np.ndarray]:
    tables = [arrays[str(node)] for node in range(len(sizes))]
    for node, table in enumerate(tables):
        own = len(sizes) + node
        first_parent = len(sizes) if static else int(node != structure.PHONEME)
        shape = tuple(
            size if column == own or (first_parent <= column < own and table.shape[column] > 1) else 1
            for column, size in enumerate(sizes * 2)
        )
        checked(table, shape, 1e-30, 1)
    return tables


class BayesianNetworks(Networks):
    def __init__(self, aus: Sequence[str], feature_sets: Sequence[str], temporal: str) -> None:
        super().__init__(aus)
        self.temporal, self.hears = temporal, PHONEMES in feature_sets
        pictured = [name for name in feature_sets if name != PHONEMES]
        self.classifier = AdaBoost(aus, pictured) if pictured else None

    def prepare(self, clip: ClipData) -> None:
        if self.classifier:
            self.classifier.prepare(clip)

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        rate = min(
            float(np.median([example.recording.clock.rate for example in examples])), MAX_STEPS_A_SECOND
        )
        arrays = {"rate": np.array(rate), **self._fit_classifier(examples, training)}
        pairs = self._pairs(examples, rate, self.hears)
        # With no phonemes to learn from, what is left is the network that only sees.
        hears = self.hears and bool(len(pairs))
        if hears:
            arrays["heard"] = confusion(
                (e.recording.speech, step_times(e.recording.clock, rate)) for e in examples
            )
        elif self.hears and self.classifier:
            pairs = self._pairs(examples, rate, hears)
        groups = group_aus(self.aus, np.all(pairs[:, :, 1:] >= 0, axis=1))
        training.progress(0.95, "Learning the network")
        each = (self._fit_group(pairs, members, hears, examples, training) for members in members_of(groups))
        self.keep(groups, each, arrays)

    def _pairs(self, examples: Sequence[Example], rate: float, hears: bool) -> np.ndarray:
        """Neighbouring steps, by earlier and later, by phoneme and AUs. Both steps have a phoneme."""
        pairs = []
        for example in examples:
            times = step_times(example.recording.clock, rate)
            phonemes = phones_at(example.recording.speech, times) if hears else np.zeros(len(times), np.int8)
            steps = np.column_stack(
                [phonemes, example.targets(self.aus)[example.recording.clock.frame_at(times)]]
            )
            both = np.stack([steps[:-1], steps[1:]], axis=1)
            pairs.append(
                both[(both[:, :, 0] >= 0).all(axis=1) & np.all(both[:, :, 1:] >= 0, axis=1).any(axis=1)]
            )
        return np.concatenate(pairs)

    def _fit_group(
        self,
        pairs: np.ndarray,
        members: list[int],
        hears: bool,
        examples: Sequence[Example],
        training: Training,
    ) -> Arrays:
        rows = pairs[:, :, [0, *np.add(members, 1)]].reshape(len(pairs), -1)
        rows = rows[(rows >= 0).all(axis=1)]
        name = f"links among {members}, phonemes {hears}"
        links = training.shared(name, examples, lambda: {"links": structure.learn_links(rows)})["links"]
        slices = {"first": structure.without_time(links)}
        if self.temporal != STATIC:
            slices["next"] = structure.with_expert_links(links) if self.temporal == EXPERT else links
        return {
            f"{prefix}.{node}": table
            for prefix, chosen in slices.items()
            for node, table in enumerate(learn_tables(rows, chosen, len(PHONES) if hears else 1))
        }

    def _fit_classifier(self, examples: Sequence[Example], training: Training) -> Arrays:
        if not self.classifier:
            return {}
        self.classifier.fit(examples, replace(training, progress=part(training.progress, 0, 0.3)))
        checking = replace(training, progress=part(training.progress, 0.3, 0.95))
        compute = partial(_verdict_tables, self.classifier, examples, checking)
        verdicts = training.shared(f"verdicts from {self.classifier.feature_sets}", examples, compute)
        return nested("classifier", self.classifier.to_arrays()) | verdicts

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.rate = float(checked(arrays["rate"], (), 1e-6, MAX_STEPS_A_SECOND))
        self.heard = checked(arrays["heard"], (len(PHONES),) * 2, 1e-30, 1) if "heard" in arrays else None
        if self.classifier:
            self.classifier.load_arrays(unnested("classifier", arrays))
            self.seen = checked(arrays["seen"], (len(self.aus), 2, 2), 1e-30, 1)
        super().load_arrays(arrays)

    def read_group(self, arrays: Mapping[str, np.ndarray], au_count: int) -> _Group:
        return _Group(arrays, (1 if self.heard is None else len(PHONES), *(2,) * au_count), self.temporal)

    def measured_nodes(self) -> list[str]:
        aus = (
            [facs.label(self.aus[au]) for members in self.members for au in members]
            if self.classifier
            else []
        )
        return aus if self.heard is None else [PHONEME_NODE, *aus]

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        clock = clip.clock
        times = clock.middles if self.temporal == STATIC else step_times(clock, self.rate)
        verdicts = _verdicts(self.classifier, clip, len(self.aus))
        informed = verdicts >= 0
        if self.heard is not None:
            informed |= phones_at(clip.speech, clock.middles)[:, None] >= 0
        evidence = self._evidence(clip, verdicts, times)
        probabilities = np.full(verdicts.shape, np.nan)
        for members, group in zip(self.members, self.groups, strict=True):
            posteriors = group.network.posteriors(Evidence(evidence.phonemes, evidence.aus[:, members]))
            probabilities[:, members] = np.transpose(
                [np.interp(clock.middles, times, au) for au in posteriors.T]
            )
        return np.where(
            informed if self.temporal == STATIC else near(informed, clock), probabilities.clip(0, 1), np.nan
        )

    def _evidence(self, clip: ClipData, verdicts: np.ndarray, times: np.ndarray) -> Evidence:
        frames = clip.clock.frame_at(times)
        # A frame that lasts several steps was still seen only once.
        verdicts = np.where(np.diff(frames, prepend=-1)[:, None] > 0, verdicts[frames], -1)
        aus, phonemes = np.ones((*verdicts.shape, 2)), np.ones((len(times), 1))
        if self.classifier:
            aus = np.stack(list(map(likelihoods, self.seen, verdicts.T)), axis=1)
        if self.heard is not None:
            phonemes = likelihoods(self.heard, phones_at(clip.speech, times))
        return Evidence(phonemes, aus)


def _verdicts(classifier: AdaBoost | None, clip: ClipData, au_count: int) -> np.ndarray:
    """Frames by AUs: 1 or 0, or -1 where there was no face to judge."""
    if not classifier:
        return np.full((clip.clock.frame_count, au_count), -1)
    probabilities = classifier.predict_proba(clip)
    return np.where(np.isnan(probabilities), -1, probabilities >= 0.5)


def _verdict_tables(like: AdaBoost, examples: Sequence[Example], training: Training) -> Arrays:
    """For each AU, truth by verdict, on subjects held out. On its training frames AdaBoost looks perfect."""
    counts = np.tile(IMAGINED_VERDICTS, (len(like.aus), 1, 1))
    folds = inner_folds(examples, INNER_FOLDS)
    for number, fold in enumerate(folds):
        classifier = AdaBoost(like.aus, like.feature_sets)
        progress = part(training.progress, number / len(folds), (number + 1) / len(folds))
        classifier.fit(fold.train, replace(training, progress=progress))
        for example in fold.test:
            truth, verdicts = (
                example.targets(like.aus),
                _verdicts(classifier, example.recording, len(like.aus)),
            )
            frames, aus = np.nonzero(np.minimum(truth, verdicts) >= 0)
            np.add.at(counts, (aus, truth[frames, aus], verdicts[frames, aus]), 1)
    return {"seen": counts / counts.sum(axis=2, keepdims=True)}
