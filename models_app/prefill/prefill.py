"""Giving clips their suggestions."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.codebook import rules
from annotation.coding import editing
from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.media.frame_features import FrameFeature
from annotation.models import Clip, Coding, Job, Study
from models_app.ml.base import ClipData, Model
from models_app.ml.cross_validation import prepare
from models_app.ml.marks import Marks, telling
from models_app.ml.methods.method import Method
from models_app.ml.methods.methods import method_named
from models_app.ml.methods.priors.change import face_change
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT
from models_app.ml.metrics import HeldOut
from models_app.ml.storage import load_model
from models_app.models import Evaluation, TrainedModel
from models_app.prefill import probabilities
from models_app.speech_activity.lane import SpeechLane
from models_app.training import datasets, registry, training

CLIPS_A_WRITE = 200


class Suggester(NamedTuple):
    name: str
    row: Method
    model: Model
    # The AUs for which correcting its suggestions has proved to save no work.
    left_to_coder: list[str]


def open_clips(study: Study) -> QuerySet[Clip]:
    """Those with no submitted coding. Suggestions that were imported from another tool are not replaced."""
    settled = Q(submitted_at__isnull=False) & ~Q(kind=Coding.Kind.PRACTICE)
    imported = Q(kind=Coding.Kind.SUGGESTION, imported=True)
    clips = study.clips.filter(subject__allows_coding=True, recording__erased_at=None)
    return clips.filter(~Exists(Coding.objects.filter(settled | imported, clip=OuterRef("pk"))))


def prefill_later(user: Actor, study: Study, method: str = "") -> Job:
    permissions.require(user, study, permissions.LEADS)
    datasets.require_faces(study)
    if method:
        method_named(method).check_installed()
    return jobs.enqueue("prefill", study=study, user=user, method=method)


def prefill_study(study: Study, method: str = "", progress: Progress = quiet) -> tuple[int, Suggester]:
    """Do what is missing, training too when `method` has no model yet, and pre-fill every open clip."""
    datasets.require_faces(study)
    if method and method_named(method).needs_labels and not _newest(study, method):
        training.train(study, method, progress=part(progress, 0, 0.5))
        progress = part(progress, 0.5, 1)
    datasets.make_ready(list(open_clips(study)), part(progress, 0, 0.4))
    return prefill(study, None, method, part(progress, 0.4, 1)), suggester(study, method)


def prefill(
    study: Study, clips: Sequence[Clip] | None = None, method: str = "", progress: Progress = quiet
) -> int:
    """Store suggestions for the open clips, or those of them in `clips`, and say for how many."""
    chosen = open_clips(study) if clips is None else open_clips(study).filter(pk__in=[c.pk for c in clips])
    if not study.tracks_faces or not (todo := list(chosen.order_by("subject", "pk"))):
        return 0
    # One left over from tracking would later replace what is stored now.
    Job.objects.filter(kind="suggest", state=Job.State.WAITING, clip__in=chosen).delete()
    who, recordings = suggester(study, method), datasets.clip_data_of(todo)
    speech_lane, fit_to_codebook = SpeechLane(study), rules.fitted(study)
    # An AU that nobody has coded yet is suggested as it was before there was a model.
    gap_fillers = [NO_LABEL_DEFAULT.build(study.aus)] if who.row.needs_labels and not method else []
    prepare([who.row, NO_LABEL_DEFAULT], recordings, who.model.aus, part(progress, 0, 0.6))
    done = 0
    for subject_id, pairs in groupby(zip(todo, recordings, strict=True), lambda pair: pair[0].subject_id):
        own = datasets.labelled(datasets.curated(study).filter(coding__clip__subject=subject_id)).examples
        models = [speech_lane, who.model.adapted(own) if own else who.model, *gap_fillers]
        suggested = []
        for clip, recording in pairs:
            progress(0.6 + 0.4 * done / len(todo), "Suggesting")
            suggested.append(
                (clip, fit_to_codebook(_suggest(study, models, who.left_to_coder, clip, recording)))
            )
            done += 1
        for first in range(0, len(suggested), CLIPS_A_WRITE):
            editing.store_suggestions(suggested[first : first + CLIPS_A_WRITE], who.name)
    return done


def suggester(study: Study, method: str = "") -> Suggester:
    """The newest model of `method`; without one, the active model, or the method that needs no labels."""
    trained = _newest(study, method) if method else registry.active_model(study)
    row = trained.row if trained else method_named(method or NO_LABEL_DEFAULT.name)
    if trained and row.needs_labels:
        name, model = str(trained), load_model(trained.path)[0]
    else:
        name, model = row.name, row.build(study.aus)
    marks = model.marks() or _evaluated_marks(study, row)
    # Code 50 comes from the speech lane, whatever this model makes of it.
    left = [au for au in study.aus if au in marks and marks[au].in_vain and au != facs.SPEECH]
    return Suggester(name, row, model, left)


@hooks.register("frame_features", "prefill")
def frame_features(study: Study) -> list[FrameFeature]:
    """What pre-filling will ask of a new clip. A model that cannot be read is left for it to report."""
    models = [NO_LABEL_DEFAULT.build(study.aus)]
    with suppress(UserError):
        models.append(suggester(study).model)
    return list({one.name: one for model in models for one in model.frame_features()}.values())


def _newest(study: Study, method: str) -> TrainedModel | None:
    return TrainedModel.objects.filter(study=study, method=method, retired="").first()


def _evaluated_marks(study: Study, row: Method) -> dict[str, Marks]:
    evaluations = Evaluation.objects.filter(study=study, method=row.name, retired="", occluded=False)
    newest = evaluations.order_by("within_subject", "-pk").first()
    by_au = newest.scores["aus"] if newest else {}
    return telling({au: Marks(*by_au[au]["marks"]) for au in by_au}, {au: by_au[au]["f1"] for au in by_au})


def _suggest(
    study: Study, models: Sequence[Model], left: list[str], clip: Clip, recording: ClipData
) -> Labels:
    """Each AU by the first model that has something to go on. The probabilities are kept for the editor."""
    intervals: list[Interval] = []
    by_au: dict[str, np.ndarray] = {}
    for model in models:
        if wanted := ({*study.aus, facs.SPEECH} & set(model.aus)) - by_au.keys():
            columns, labels = HeldOut.by(model, recording)
            found = wanted & labels.coded
            by_au |= {au: column for au, column in zip(model.aus, columns.T, strict=True) if au in found}
            intervals += [i for i in labels.intervals if i.au in found and i.au not in left]
    probabilities.keep(clip, by_au, left, face_change(recording))
    return Labels(clip.frame_count, tuple(intervals), frozenset(by_au) - set(left))
