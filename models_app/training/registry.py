"""A study's stored models: choosing the active one, loading one from a file, and retiring them."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import Conflict, UserError
from annotation.jobs import jobs
from annotation.media.files import atomic_write
from annotation.models import Clip, Study, Subject
from models_app.ml.storage import load_model
from models_app.models import Evaluation, TrainedModel
from models_app.models.trained import SUBJECT_LISTS, MadeFromLabels


def models_of(user: Actor, study: Study) -> QuerySet[TrainedModel]:
    permissions.require(user, study, permissions.READERS)
    return TrainedModel.objects.filter(study=study).prefetch_related("subjects")


def model_for(user: Actor, study: Study, model_id: int) -> TrainedModel:
    return permissions.get_or_404(models_of(user, study), "such model", pk=model_id)


def active_model(study: Study) -> TrainedModel | None:
    return TrainedModel.objects.filter(study=study, is_active=True).first()


@transaction.atomic
def record(made: Sequence[MadeFromLabels], clips: Sequence[Clip]) -> None:
    """Save what has just been computed from these clips, unless a subject withdrew in the meantime."""
    ids_by_code = {clip.subject.code: clip.subject.pk for clip in clips}
    subject_ids = set(ids_by_code.values())
    willing = Subject.everything.select_for_update().filter(pk__in=subject_ids, allows_training=True)
    if len(willing) < len(subject_ids):
        for one in made:
            one.path.unlink()
        raise Conflict("A subject withdrew while this was running, so nothing was kept. Start it again.")
    for one in made:
        named = one.study.subjects.filter(code__in=[c for name in SUBJECT_LISTS for c in one.choice[name]])
        one.subject_ids = dict(named.values_list("code", "pk")) | ids_by_code
        one.save()
        one.subjects.set(subject_ids)


@transaction.atomic
def activate(user: Actor, trained: TrainedModel) -> None:
    """Make it the model that pre-fills. Asked by a person, it also renews the suggestions."""
    permissions.require(user, trained.study, permissions.LEADS)
    Study.everything.select_for_update().filter(pk=trained.study_id).values("pk").get()
    _refuse_retired(trained)
    TrainedModel.objects.filter(study=trained.study, is_active=True).update(is_active=False)
    trained.is_active = True
    trained.save(update_fields=["is_active"])
    if user:
        jobs.enqueue("prefill", study=trained.study, user=user, method="")


def file_of(user: Actor, trained: TrainedModel) -> Path:
    permissions.require(user, trained.study, permissions.LEADS)
    _refuse_retired(trained)
    return trained.path


def _refuse_retired(trained: TrainedModel) -> None:
    trained.refresh_from_db(fields=["retired"])
    if trained.retired:
        raise Conflict(f"The model {trained} is retired: {trained.retired}")


def add_from_file(user: Actor, study: Study, file: IO[bytes]) -> TrainedModel:
    """A model that another study or installation saved. It is not activated."""
    permissions.require(user, study, permissions.LEADS)
    model, manifest = load_model(file)
    if not set(model.aus) & set(study.aus):
        raise UserError(f"This model suggests {facs.listed(model.aus)}, and {study} codes none of them.")
    trained = TrainedModel(
        study=study,
        method=manifest["method"],
        aus=list(model.aus),
        source=TrainedModel.Source.LOADED,
        marks=model.marks(),
        model_labelled=manifest.get("model_labelled") is True,
        graph=model.graph(),
        **{name: _count(manifest.get(name)) for name in ("clip_count", "frame_count")},
    )
    file.seek(0)
    with atomic_write(trained.path) as partial, partial.open("wb") as copy:
        shutil.copyfileobj(file, copy)
    trained.save()
    return trained


def _count(claimed: object) -> int:
    return claimed if isinstance(claimed, int) and 0 <= claimed < 2**31 else 0


def retire_all_holding(subject: Subject, reason: str, erase: bool) -> None:
    """Take every model and evaluation made from this subject out of use. `erase` also empties them."""
    models = TrainedModel.objects.filter(subjects=subject)
    evaluations = Evaluation.objects.filter(subjects=subject)
    models.update(retired=reason, is_active=False)
    evaluations.update(retired=reason)
    if erase:
        models.update(choice={}, subject_ids={}, graph=None)
        evaluations.update(scores={}, choice={}, subject_ids={})
        for made in (*models, *evaluations):
            made.path.unlink(missing_ok=True)
