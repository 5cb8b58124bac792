"""Leave-one-subject-out evaluation of several methods at once."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.media.frame_features import measure_missing
from models_app.ml.base import Arrays, ClipData, Example, Training
from models_app.ml.caching import SharedParts
from models_app.ml.folds import Fold, outer_folds
from models_app.ml.methods.method import Method
from models_app.ml.metrics import HeldOut, Scores, score
from models_app.ml.parallel import parallel_map

CLIPS_A_BATCH = 8


class Result(NamedTuple):
    scores: Scores
    held_out: dict[str, HeldOut]


@dataclass(frozen=True)
class FoldRun:
    """One method on one fold. Its outcome is kept in `parts`, so whoever gets there first does the work."""

    method: Method
    fold: Fold
    aus: tuple[str, ...]
    seed: int
    parts: SharedParts

    @property
    def _key(self) -> tuple[str, list[Example]]:
        return f"{self.method.name} on the last {len(self.fold.test)}", self.fold.train + self.fold.test

    @property
    def taken(self) -> bool:
        return self.parts.begun(*self._key)

    def outcome(self, progress: Progress = quiet) -> dict[str, HeldOut]:
        arrays = self.parts(*self._key, lambda: self._run(progress))
        return {
            e.recording.key: HeldOut.from_arrays(str(index), arrays) for index, e in enumerate(self.fold.test)
        }

    def _run(self, progress: Progress) -> Arrays:
        model = self.method.build(self.aus)
        model.fit(self.fold.train, Training(self.seed, progress, self.parts))
        arrays: Arrays = {}
        for index, example in enumerate(self.fold.test):
            arrays |= HeldOut.by(model, example.recording).to_arrays(str(index))
        return arrays


def evaluate(
    methods: Sequence[Method],
    examples: Sequence[Example],
    aus: Sequence[str],
    *,
    extra: Sequence[Example] = (),
    occluded: bool = False,
    seed: int = 0,
    progress: Progress = quiet,
    processes: int | None = None,
    scratch: Path | None = None,
) -> dict[str, Result]:
    """Each method's scores on subjects it was not fitted to. `processes` defaults to one for each core.

    Other machines can share the work by running the same `plan_trials` on the same `scratch` folder.
    """
    with _folder(scratch) as folder:
        trials = plan_trials(methods, examples, aus, extra, occluded, seed, folder)
        recordings = {e.recording.key: e.recording for t in trials for e in t.fold.train + t.fold.test}
        prepare(methods, list(recordings.values()), aus, part(progress, 0, 0.15), processes)
        outcomes = parallel_map(
            FoldRun.outcome, trials, part(progress, 0.15, 0.98), "Testing folds", processes
        )
    held_out: dict[str, dict[str, HeldOut]] = {method.name: {} for method in methods}
    for trial, outcome in zip(trials, outcomes, strict=True):
        held_out[trial.method.name] |= outcome
    return {name: Result(score(examples, clips, aus), clips) for name, clips in held_out.items()}


def plan_trials(
    methods: Sequence[Method],
    examples: Sequence[Example],
    aus: Sequence[str],
    extra: Sequence[Example],
    occluded: bool,
    seed: int,
    scratch: Path,
) -> list[FoldRun]:
    if occluded:
        examples, extra = _occluded(examples), _occluded(extra)
    folds = outer_folds(examples, extra)
    if not folds:
        raise UserError("Evaluation needs at least two coded clips: one to learn from and one to test on.")
    return [
        FoldRun(method, fold, tuple(aus), seed, SharedParts(scratch)) for method in methods for fold in folds
    ]


def prepare(
    methods: Sequence[Method],
    clips: Sequence[ClipData],
    aus: Sequence[str],
    progress: Progress,
    processes: int | None = None,
) -> None:
    """Compute the features that these methods need and the clips do not have yet."""
    for method in methods:
        method.check_installed()
    starts = range(0, len(clips), CLIPS_A_BATCH)
    batches = [(methods, clips[start : start + CLIPS_A_BATCH], aus) for start in starts]
    parallel_map(_prepare_batch, batches, progress, "Computing features", processes)


def _prepare_batch(
    batch: tuple[Sequence[Method], Sequence[ClipData], Sequence[str]], progress: Progress
) -> None:
    methods, clips, aus = batch
    models = [method.build(aus) for method in methods]
    features = list({one.name: one for model in models for one in model.frame_features()}.values())
    for index, clip in enumerate(clips):
        progress(index / len(clips), "Computing features")
        # For the whole recording, which shows the face at rest and serves its other trials.
        measure_missing(
            clip.folder.whole, features, part(progress, index / len(clips), (index + 1) / len(clips))
        )
        for model in models:
            model.prepare(clip)


def _occluded(examples: Sequence[Example]) -> list[Example]:
    return [Example(replace(e.recording, occluded=True), e.labels) for e in examples]


@contextmanager
def _folder(scratch: Path | None) -> Iterator[Path]:
    if scratch:
        yield scratch
    else:
        with TemporaryDirectory(prefix="facslab-") as name:
            yield Path(name)
