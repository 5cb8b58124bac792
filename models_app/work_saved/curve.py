"""The learning curve: the default model's scores on held-out subjects, as it is given more labels."""

from collections.abc import Sequence
from itertools import accumulate
from random import Random
from statistics import fmean
from typing import NamedTuple

from django.db.models import QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.models import Job, Study, Submission
from models_app.ml.base import Example
from models_app.ml.cross_validation import prepare
from models_app.ml.folds import Fold, inner_folds, subjects_of
from models_app.ml.methods.methods import FUSION
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT
from models_app.ml.metrics import summarise
from models_app.models import LearningCurve
from models_app.training import datasets
from models_app.training.retraining import tested
from models_app.training.training import SEED

FOLDS, HALVINGS = 4, 4
MAX_FRAMES, MIN_CLIPS = 200_000, 8


class Point(NamedTuple):
    """`clips` and `seconds` are what a fold's model learned from, on average."""

    clips: float
    seconds: float
    mean_f1: float | None
    marks_saved: float | None
    unassisted_mean_f1: float | None


def compute_later(user: Actor, study: Study) -> Job:
    permissions.require(user, study, permissions.LEADS)
    _check(study)
    return jobs.enqueue("learning_curve", study=study, user=user)


def compute(study: Study, progress: Progress = quiet) -> LearningCurve:
    _check(study)
    data = datasets.labelled(_sample(study), part(progress, 0, 0.1))
    clip_data = [example.recording for example in data.examples]
    prepare([NO_LABEL_DEFAULT, FUSION], clip_data, study.aus, part(progress, 0.1, 0.2))
    unassisted = [e for s, e in zip(data.submissions, data.examples, strict=True) if not s.coding.assisted_by]
    folds = inner_folds(Random(SEED).sample(data.examples, len(data.examples)), FOLDS)
    # A point for each size, however few the clips. With none, the method that needs no labels stands in.
    shares = {round(len(folds[0].train) / 2**n): 1 / 2**n for n in range(HALVINGS, -1, -1)} | {0: 0}
    points = []
    for index, (_, share) in enumerate(sorted(shares.items())):
        cut = [Fold(train[: round(len(train) * share)], test) for train, test in folds]
        here = part(progress, 0.2 + 0.8 * index / len(shares), 0.2 + 0.8 * (index + 1) / len(shares))
        points.append(_point(cut, unassisted, study.aus, here)._asdict())
    found = {
        "points": points,
        "clip_count": len(data.examples),
        "by_subject": len(subjects_of(data.examples)) > 1,
        "model_labelled": data.model_labelled,
    }
    return LearningCurve.objects.update_or_create(study=study, defaults=found)[0]


def _check(study: Study) -> None:
    if datasets.curated(study)[:2].count() < 2:
        raise UserError("A learning curve needs two submitted clips: one to learn from and one to test on.")


def _sample(study: Study) -> QuerySet[Submission]:
    """All of a small study, and a seeded part of a large one."""
    sizes = list(datasets.curated(study).order_by("pk").values_list("pk", "frame_count"))
    Random(SEED).shuffle(sizes)
    fitting = sum(total <= MAX_FRAMES for total in accumulate(frames for _, frames in sizes))
    return Submission.objects.filter(pk__in=[pk for pk, _ in sizes[: max(fitting, MIN_CLIPS)]])


def _point(
    folds: Sequence[Fold], unassisted: Sequence[Example], aus: Sequence[str], progress: Progress
) -> Point:
    step = f"Learning from {len(folds[0].train):,} clips"
    held_out = tested(folds, aus, lambda done, _: progress(done, step))
    scores = summarise([example for fold in folds for example in fold.test], held_out, aus)
    return Point(
        fmean(len(fold.train) for fold in folds),
        fmean(sum(example.recording.clock.duration for example in fold.train) for fold in folds),
        scores["mean_f1"],
        scores["marks_saved"],
        summarise(unassisted, held_out, aus)["mean_f1"] if unassisted else None,
    )
