"""A model's probabilities through one clip, beside the clip's curated labels."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from django.db.models import QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, NotAllowed, UserError
from annotation.domain.labels import Labels
from annotation.domain.progress import Progress, part
from annotation.jobs import jobs
from annotation.media.files import atomic_write
from annotation.models import Clip, Job, Study, Submission
from models_app.evaluation import evaluating
from models_app.ml.base import ClipData
from models_app.ml.storage import load_model
from models_app.models import Evaluation, TrainedModel
from models_app.training import datasets


@dataclass(frozen=True)
class Trace:
    clip_data: ClipData
    aus: list[str]
    # Frames by AUs; NaN where the model had nothing to go on.
    probabilities: np.ndarray
    labels: Labels | None
    # Whether they come from a model that had not seen the clip.
    held_out: bool


def traceable(study: Study) -> QuerySet[Clip]:
    return study.clips.filter(subject__allows_coding=True).filter(recording__erased_at=None)


def held_out_trace(user: Actor, made: Evaluation, clip: Clip) -> Trace | None:
    """None when the evaluation did not test on this clip."""
    _check(user, made.study, clip)
    found = evaluating.held_out_of(user, made, made.study.clips.filter(pk=clip.pk))
    if clip not in found:
        return None
    return Trace(_clip_data(clip), made.aus, found[clip].probabilities, _curated(user, clip), held_out=True)


def model_trace(user: Actor, trained: TrainedModel, clip: Clip) -> Trace | None:
    """None until `run_later` has run the model on the clip as it now is."""
    _check_model(user, trained, clip)
    clip_data = _clip_data(clip)
    if not (path := _path(trained, clip_data)).exists():
        return None
    permissions.show(user, [clip.pk])
    return Trace(clip_data, trained.aus, np.load(path, mmap_mode="r"), _curated(user, clip), held_out=False)


def run_later(user: Actor, trained: TrainedModel, clip: Clip) -> Job:
    _check_model(user, trained, clip)
    trained.row.check_installed()
    return jobs.enqueue("trace", clip=clip, user=user, model=trained.pk)


def run(trained: TrainedModel, clip: Clip, progress: Progress) -> None:
    _check_model(None, trained, clip)
    datasets.make_ready([clip], part(progress, 0, 0.5))
    progress(0.5, "Running the model")
    clip_data, (model, _) = _clip_data(clip), load_model(trained.path)
    probabilities = model.predict_proba(clip_data).astype(np.float32)
    with atomic_write(_path(trained, clip_data)) as partial:
        np.save(partial, probabilities)


def _check(user: Actor, study: Study, clip: Clip) -> None:
    permissions.require(user, study, permissions.READERS)
    if not traceable(study).filter(pk=clip.pk).exists():
        raise UserError(f"{clip} is not a clip of {study} with a video that may be coded.")
    if user and permissions.is_blind_on(user, clip):
        raise NotAllowed(f"You are still coding {clip} blind, so its probabilities are hidden from you.")


def _check_model(user: Actor, trained: TrainedModel, clip: Clip) -> None:
    _check(user, trained.study, clip)
    if trained.retired:
        raise Conflict(f"The model {trained} is retired: {trained.retired}")


def _clip_data(clip: Clip) -> ClipData:
    return datasets.clip_data_of([clip])[0]


def _path(trained: TrainedModel, clip_data: ClipData) -> Path:
    """Among the clip's features, which tracking it again clears. The name holds what else can change."""
    digest = hashlib.sha256(repr((clip_data.speech, clip_data.neutral)).encode()).hexdigest()
    return clip_data.folder.features / f"model-{trained.key.hex}-{digest[:16]}.npy"


def _curated(user: Actor, clip: Clip) -> Labels | None:
    codings = permissions.visible_codings(user).filter(clip=clip).curated()
    submission = Submission.objects.filter(coding__in=codings, is_current=True).first()
    return submission.labels() if submission else None
