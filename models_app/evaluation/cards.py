"""What is known of a trained model: what it learned from, and how its method did on held-out subjects."""

import json
import zipfile
from dataclasses import dataclass

from annotation.core.permissions import Actor
from annotation.domain import names
from models_app.evaluation.evaluating import evaluations_of
from models_app.ml.base import Graph, Link
from models_app.ml.marks import Marks
from models_app.ml.storage import MANIFEST
from models_app.models import Evaluation, TrainedModel


@dataclass(frozen=True)
class LearnedFrom:
    """The study and subjects that a model learned from. A loaded model's are as its file names them."""

    study: str
    subjects: list[str]


def origin_of(trained: TrainedModel) -> LearnedFrom:
    if trained.source != TrainedModel.Source.LOADED:
        return LearnedFrom(trained.study.name, sorted(subject.code for subject in trained.subjects.all()))
    with zipfile.ZipFile(trained.path) as archive:
        manifest = json.loads(archive.read(MANIFEST))
    study, subjects = manifest.get("study"), manifest.get("subjects")
    return LearnedFrom(
        study[: names.MAX_LENGTH] if isinstance(study, str) else "",
        [str(code)[: names.MAX_LENGTH] for code in subjects[:5000]] if isinstance(subjects, list) else [],
    )


def evaluation_of(user: Actor, trained: TrainedModel) -> Evaluation | None:
    """Its method's newest scores on the very same labels, or else on the same selection of clips."""
    candidates = evaluations_of(user, trained.study).filter(method=trained.method, occluded=False)
    if trained.source == TrainedModel.Source.LOADED or trained.retired:
        return None
    selection = trained.selection
    alike = [
        made for made in candidates.select_related("study").defer("scores") if made.selection == selection
    ]
    return max(alike, key=lambda made: (made.labels_digest == trained.labels_digest, made.pk), default=None)


def rest_on_the_same_labels(trained: TrainedModel, made: Evaluation) -> bool:
    return made.labels_digest == trained.labels_digest or not trained.row.needs_labels


def graph_of(trained: TrainedModel) -> Graph | None:
    if trained.retired or not trained.graph or not trained.graph[0]:
        return None
    nodes, links = trained.graph
    return Graph(nodes, [Link(*link) for link in links])


def left_to_coder(trained: TrainedModel) -> list[str]:
    """The AUs that it does not pre-fill, because correcting them proved no less work than coding them."""
    return [au for au in trained.aus if au in trained.marks and Marks(*trained.marks[au]).in_vain]
