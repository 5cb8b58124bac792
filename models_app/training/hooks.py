"""What withdrawal and erasure need to know of models."""

from django.db.models import QuerySet

from annotation.consent.subject_data import SubjectData, size_of
from annotation.core import hooks
from annotation.models import Study, Subject
from models_app.models import Evaluation, TrainedModel
from models_app.training import registry


@hooks.register("list_subject_data", "models")
def subject_data_of(subjects: QuerySet[Subject]) -> list[SubjectData]:
    models, evaluations = (
        kind.objects.filter(subjects__in=subjects).distinct() for kind in (TrainedModel, Evaluation)
    )
    return [
        SubjectData.of("Models", models, size_of(model.path for model in models)),
        SubjectData.of("Evaluations", (e.method for e in evaluations), size_of(e.path for e in evaluations)),
    ]


@hooks.register("retire_subject_data", "models")
def retire(subject: Subject, reason: str, erase: bool) -> None:
    registry.retire_all_holding(subject, reason, erase)


@hooks.register("clips_moved", "models")
def follow_clips(before: Subject, after: Subject) -> None:
    """What learnt from the one subject may have learnt from the clips that are now the other's."""
    for kind in (TrainedModel, Evaluation):
        for made in kind.objects.filter(subjects=before):
            made.subjects.add(after)


@hooks.register("remove_study_files", "models")
def remove_files(study: Study) -> None:
    for kind in (TrainedModel, Evaluation):
        for made in kind.objects.filter(study=study):
            made.path.unlink(missing_ok=True)
