"""What withdrawal and erasure need to know of models. settings.MODEL_HOLDINGS names this module."""

from annotation.consent.holdings import Holding, size_of
from annotation.models import Study, Subject
from models_app import shelf
from models_app.models import Evaluation, TrainedModel


def holdings_of(subject: Subject) -> list[Holding]:
    models, evaluations = (kind.objects.filter(subjects=subject) for kind in (TrainedModel, Evaluation))
    return [
        Holding.of("Models", models, size_of(model.path for model in models)),
        Holding.of("Evaluations", (e.method for e in evaluations), size_of(e.path for e in evaluations)),
    ]


def retire(subject: Subject, reason: str, erase: bool) -> None:
    shelf.retire_all_holding(subject, reason, erase)


def remove_files(study: Study) -> None:
    for kind in (TrainedModel, Evaluation):
        for made in kind.objects.filter(study=study):
            made.path.unlink(missing_ok=True)
