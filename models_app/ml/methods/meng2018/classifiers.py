"""Methods that judge each frame by itself: AdaBoost and two kinds of SVM."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from annotation.domain.progress import part
from models_app.ml.base import Arrays, ClipData, Example, Model, Training
from models_app.ml.methods.meng2018 import features
from models_app.ml.methods.meng2018.boosting import Stumps, balanced, boost, select_features
from models_app.ml.methods.meng2018.checks import checked, checked_indices
from models_app.ml.methods.meng2018.features import TrainingFrames

ROUNDS = 100
SELECTED = 400
# LGBP's features are dealt into this many random shares, and a round of boosting looks at one.
SHARES = 20
# A kernel SVM's time grows with the square of its frames.
MAX_KERNEL_FRAMES = 4000


class FrameClassifier(Model):
    """Its learned state is a few named arrays, or none when no training frame had anything to show."""

    def __init__(self, aus: Sequence[str], feature_sets: Sequence[str]) -> None:
        super().__init__(aus)
        self.feature_sets = tuple(feature_sets)
        self.width = sum(features.WIDTHS[name] for name in feature_sets)
        self.learned: Arrays = {}

    @abstractmethod
    def learn(self, frames: TrainingFrames, training: Training) -> Arrays: ...

    @abstractmethod
    def margins(self, values: np.ndarray) -> np.ndarray:
        """Frames by AUs, above 0 for present, from joined features in which NaN was not observed."""

    @abstractmethod
    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        """What `learn` gave, read back from a file."""

    def prepare(self, clip: ClipData) -> None:
        for name in self.feature_sets:
            features.mapped(clip, name)

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        def compute() -> Arrays:
            frames = features.training_frames(examples, self.feature_sets, self.aus, training.seed)
            learned = self.learn(frames, training) if len(frames.targets) else {}
            return {"scored": np.any(frames.targets >= 0, axis=0), **learned}

        self.load_arrays(training.shared(f"{type(self).__name__} {self.feature_sets}", examples, compute))

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        if not self.scored.any():
            return np.full((clip.clock.frame_count, len(self.aus)), np.nan)
        margins = [self.margins(values) for values in features.joined_chunks(clip, self.feature_sets)]
        return np.where(self.scored, expit(np.vstack(margins, dtype=float)), np.nan)

    def to_arrays(self) -> Arrays:
        return {"scored": self.scored, **self.learned}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.scored = checked(arrays["scored"], (len(self.aus),)).astype(bool)
        self.learned = self.check(arrays) if self.scored.any() else {}


class AdaBoost(FrameClassifier):
    """The thesis scales joined feature sets to [0, 1]. A stump reads one feature, so that changes nothing."""

    def learn(self, frames: TrainingFrames, training: Training) -> Arrays:
        return boost(frames.parts, balanced(frames.targets), ROUNDS, training.progress)._asdict()

    def margins(self, values: np.ndarray) -> np.ndarray:
        return Stumps(**self.learned).margins(values)

    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        shape = ROUNDS, len(self.aus)
        numbers = {name: checked(arrays[name], shape) for name in ("thresholds", "below", "above")}
        return {"features": checked_indices(arrays["features"], shape, self.width), **numbers}


class Svm(FrameClassifier):
    """A linear SVM for each AU, on 400 features scaled to [0, 1] (section 3.3.1)."""

    def learn(self, frames: TrainingFrames, training: Training) -> Arrays:
        (values,) = frames.parts
        choosing = part(training.progress, 0, 0.9)
        chosen = select_features(values, balanced(frames.targets), SELECTED, SHARES, training.seed, choosing)
        planes: list[np.ndarray] = []
        for columns, targets in zip(chosen.T, frames.targets.T, strict=True):
            training.progress(0.9 + 0.1 * len(planes) / len(self.aus), "Fitting SVMs")
            planes.append(
                _plane(values.take(columns, axis=1)[targets >= 0], targets[targets >= 0], training.seed)
            )
        return {"features": chosen, "planes": np.transpose(planes)}

    def margins(self, values: np.ndarray) -> np.ndarray:
        planes = self.learned["planes"]
        return (values[:, self.learned["features"]] * planes[:-1]).sum(axis=1) + planes[-1]

    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        return {
            "features": checked_indices(arrays["features"], (SELECTED, len(self.aus)), self.width),
            "planes": checked(arrays["planes"], (SELECTED + 1, len(self.aus))),
        }


class KernelSvm(FrameClassifier):
    """An SVM for each AU with LIBSVM's default kernel and settings, on z-scores (section 3.3.1)."""

    def learn(self, frames: TrainingFrames, training: Training) -> Arrays:
        from sklearn.svm import SVC

        rows = np.random.default_rng(training.seed).permutation(len(frames.targets))[:MAX_KERNEL_FRAMES]
        values, weights = frames.parts[0][rows], np.zeros((len(rows) + 1, len(self.aus)))
        for column, targets in enumerate(frames.targets[rows].T):
            training.progress(column / len(self.aus), "Fitting SVMs")
            scored = np.flatnonzero(targets >= 0)
            weights[-1, column] = 1 if (targets > 0).any() else -1
            if len(np.unique(targets[scored])) > 1:
                svm = SVC(gamma="auto", class_weight="balanced").fit(values[scored], targets[scored])
                weights[scored[svm.support_], column] = svm.dual_coef_[0]
                weights[-1, column] = svm.intercept_[0]
        return {"vectors": values, "weights": weights}

    def margins(self, values: np.ndarray) -> np.ndarray:
        from sklearn.metrics.pairwise import rbf_kernel

        weights = self.learned["weights"]
        margins = rbf_kernel(np.nan_to_num(values), self.learned["vectors"]) @ weights[:-1] + weights[-1]
        return np.where(np.isnan(values[:, :1]), np.nan, margins)

    def check(self, arrays: Mapping[str, np.ndarray]) -> Arrays:
        count = min(len(arrays["vectors"]), MAX_KERNEL_FRAMES)
        return {
            "vectors": checked(arrays["vectors"], (count, self.width)),
            "weights": checked(arrays["weights"], (count + 1, len(self.aus))),
        }


def _plane(values: np.ndarray, targets: np.ndarray, seed: int) -> np.ndarray:
    """Weights on the unscaled features, then the intercept."""
    from sklearn.preprocessing import MinMaxScaler
    from sklearn.svm import LinearSVC

    if len(np.unique(targets)) < 2:
        return np.append(np.zeros(values.shape[1]), 1 if targets.any() else -1)
    scaler = MinMaxScaler()
    # LIBLINEAR's own tolerance. It shrinks with the rarer class, so a rare AU never meets a tighter one.
    svm = LinearSVC(class_weight="balanced", dual=False, tol=0.01, random_state=seed)
    weights = svm.fit(scaler.fit_transform(values), targets).coef_[0]
    return np.append(weights * scaler.scale_, svm.intercept_ + weights @ scaler.min_)
