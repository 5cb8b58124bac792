"""The default without labels: a few measures an AU, joined with what the phones say of the lips and jaw."""

from collections.abc import Sequence

import numpy as np

from annotation.domain.labels import Labels
from annotation.media.frame_features import FrameFeature
from annotation.media.stored import read_points
from models_app.ml.base import ClipData, suggested_labels
from models_app.ml.features import gaze
from models_app.ml.features.measures import NAMED_MEASURES
from models_app.ml.methods.method import Method
from models_app.ml.methods.priors.evidence import Table
from models_app.ml.methods.priors.explanations import reasons
from models_app.ml.methods.priors.grading import graded
from models_app.ml.methods.priors.reading import BLINK, EYES_CLOSED, FACE_LOST, Reading
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.methods.unlabelled import WHOLE_CLIP, Reason, Unlabelled

UNCHECKED = ("63", "64", "70", "71", "72")


class Priors(Unlabelled):
    def __init__(self, method: Method | None, aus: Sequence[str], table: Table = TABLE) -> None:
        super().__init__(aus)
        self.table = table

    def offers(self, au: str) -> bool:
        return (EYES_CLOSED if au == BLINK else au) in self.table.rows or au == FACE_LOST

    def is_checked(self, au: str) -> bool:
        return au not in UNCHECKED

    def frame_features(self) -> list[FrameFeature]:
        used = {name for au in self.table.rows.keys() & self.aus for name in self.table.rows[au].weights}
        return [NAMED_MEASURES, *[gaze.GAZE] * bool(used & set(gaze.NAMES))]

    def prepare(self, clip: ClipData) -> None:
        """It needs nothing beyond its frame features."""

    def read(self, clip: ClipData, frames: slice = WHOLE_CLIP) -> Reading:
        return Reading(self.table, clip, frames, self.aus)

    def suggest(self, clip: ClipData, probabilities: np.ndarray) -> Labels:
        return graded(suggested_labels(self.aus, probabilities >= 0.5, probabilities), self.read(clip))

    def explain(self, clip: ClipData, au: str, window: slice, frames: range) -> list[Reason]:
        mesh = read_points(clip.folder)
        return reasons(self.read(clip, window), None if mesh is None else mesh[window], au, frames)
