"""Every rule of the paper, from the picture alone."""

from collections.abc import Sequence

from annotation.media.stored import read_points
from models_app.ml.base import ClipData
from models_app.ml.methods.method import Method
from models_app.ml.methods.rules import paper
from models_app.ml.methods.rules.explanations import reasons
from models_app.ml.methods.rules.face import read_face
from models_app.ml.methods.rules.measures import read_measures
from models_app.ml.methods.rules.reading import Reading
from models_app.ml.methods.unlabelled import WHOLE_CLIP, Reason, Unlabelled, clock_of


class Rules(Unlabelled):
    def __init__(self, method: Method, aus: Sequence[str]) -> None:
        super().__init__(aus)

    def offers(self, au: str) -> bool:
        return au in paper.RULES

    def is_checked(self, au: str) -> bool:
        return paper.RULES[au].checked

    def prepare(self, clip: ClipData) -> None:
        read_measures(clip.folder)

    def read(self, clip: ClipData, frames: slice = WHOLE_CLIP) -> Reading:
        return Reading(paper.RULES, clock_of(clip, frames), read_face(clip, frames), clip.occluded)

    def explain(self, clip: ClipData, au: str, window: slice, frames: range) -> list[Reason]:
        mesh = read_points(clip.folder)
        return reasons(self.read(clip, window), None if mesh is None else mesh[window], au, frames)
