"""Evaluating methods on a study's curated labels, and keeping the results."""

import uuid
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db.models import QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.progress import Progress, part, quiet
from annotation.formats.coded import Exported
from annotation.formats.intervals import write_intervals
from annotation.jobs import jobs
from annotation.models import Clip, Coding, Job, Study
from models_app.ml import cross_validation
from models_app.ml.base import Arrays, Example
from models_app.ml.caching import write_arrays
from models_app.ml.methods.method import Method
from models_app.ml.methods.methods import FUSION, method_named
from models_app.ml.metrics import HeldOut, Scores, summarise
from models_app.models import Evaluation
from models_app.training import datasets, registry
from models_app.training.datasets import EVERYTHING, DataSelection, Labelled
from models_app.training.training import SEED, check_selection


def evaluations_of(user: Actor, study: Study) -> QuerySet[Evaluation]:
    """Scores are a report on the labels, so they are refused to someone who is coding any of them blind."""
    permissions.whole_view(user, study, study.clips.filter(codings__submitted_at__isnull=False))
    return Evaluation.objects.filter(study=study, retired="")


def evaluation_for(user: Actor, study: Study, evaluation_id: int) -> Evaluation:
    return permissions.get_or_404(evaluations_of(user, study), "such evaluation", pk=evaluation_id)


def evaluate_later(
    user: Actor,
    study: Study,
    methods: Sequence[str] = (),
    selection: DataSelection = EVERYTHING,
    occluded: bool = False,
) -> Job:
    permissions.require(user, study, permissions.LEADS)
    names = [row.name for row in _check(study, methods, selection)]
    return jobs.enqueue(
        "evaluate", study=study, user=user, methods=names, choice=asdict(selection), occluded=occluded
    )


def evaluate(
    study: Study,
    methods: Sequence[str] = (),
    selection: DataSelection = EVERYTHING,
    occluded: bool = False,
    progress: Progress = quiet,
    scratch: Path | None = None,
    run: uuid.UUID | None = None,
) -> list[Evaluation]:
    """If there are evaluations of this `run` already, those are the ones."""
    run = run or uuid.uuid4()
    if earlier := list(Evaluation.objects.filter(run=run).order_by("pk")):
        return earlier
    rows = _check(study, methods, selection)
    main = datasets.labelled(selection.main(study), part(progress, 0, 0.1))
    extra = datasets.labelled(selection.extra(study), part(progress, 0.1, 0.12))
    results = cross_validation.evaluate(
        rows,
        main.examples,
        study.aus,
        extra=extra.examples,
        occluded=occluded,
        seed=SEED,
        progress=part(progress, 0.12, 1),
        processes=settings.JOB_PROCESSES,
        scratch=scratch,
    )
    unassisted = _unassisted(study, main)
    shared = {"study": study, "aus": study.aus, "run": run, "choice": asdict(selection)}
    shared |= {"occluded": occluded, **main.facts(extra.examples)}
    made = []
    for name, (scores, held_out) in results.items():
        scores["unassisted"] = _scores_on(unassisted, held_out, study.aus)
        means = {key: scores[key] for key in ("mean_f1", "marks_saved")}
        within = scores["held_out_by"] == "clip"
        made.append(Evaluation(method=name, scores=scores, within_subject=within, **means, **shared))
        _keep_held_out(made[-1], main, held_out)
    registry.record(made, main.clips + extra.clips)
    return made


def _unassisted(study: Study, data: Labelled) -> list[Example]:
    """A model agrees with its own accepted suggestions, so only these labels can judge it fairly."""
    clips = set(datasets.curated(study).filter(coding__assisted_by="").values_list("coding__clip", flat=True))
    return [example for clip, example in zip(data.clips, data.examples, strict=True) if clip.pk in clips]


def _scores_on(some: list[Example], held_out: dict[str, HeldOut], aus: Sequence[str]) -> Scores | None:
    return summarise(some, held_out, aus) | {"clips": len(some)} if some else None


def trials(
    study: Study, methods: Sequence[str], selection: DataSelection, occluded: bool, scratch: Path
) -> list[cross_validation.FoldRun]:
    """The pieces of `evaluate`, for another worker to take some of."""
    main, extra = (
        datasets.labelled(chosen, quiet).examples
        for chosen in (selection.main(study), selection.extra(study))
    )
    return cross_validation.plan_trials(
        _check(study, methods, selection), main, study.aus, extra, occluded, SEED, scratch
    )


def _check(study: Study, methods: Sequence[str], selection: DataSelection) -> list[Method]:
    rows = [method_named(name) for name in dict.fromkeys(methods)] or [FUSION]
    for row in rows:
        row.check_installed()
    check_selection(study, selection)
    datasets.require_labels(study, selection.main(study))
    return rows


def _keep_held_out(made: Evaluation, data: Labelled, held_out: dict[str, HeldOut]) -> None:
    arrays: Arrays = {}
    for clip, example in zip(data.clips, data.examples, strict=True):
        arrays |= held_out[example.recording.key].to_arrays(clip.key.hex)
    write_arrays(made.path, arrays)


def held_out_of(user: Actor, made: Evaluation, clips: QuerySet[Clip] | None = None) -> dict[Clip, HeldOut]:
    """What the method made of each tested clip, or of those among `clips`. Columns follow `made.aus`."""
    clips = made.study.clips.all() if clips is None else clips
    permissions.whole_view(user, made.study, clips)
    ordered = clips.select_related("subject").order_by("subject__code", "name")
    with np.load(made.path) as arrays:
        names = {name.split(".")[0] for name in arrays}
        found = {clip: HeldOut.from_arrays(clip.key.hex, arrays) for clip in ordered if clip.key.hex in names}
    permissions.show(user, (clip.pk for clip in found))
    return found


def write_predictions(user: Actor, evaluations: Sequence[Evaluation], path: Path) -> None:
    """The held-out suggestions as an interval table, with each method as a coder."""
    codings = (
        Exported.of(clip.subject.code, clip.name, made.method, Coding.Origin.SUGGESTION, held_out.labels)
        for made in evaluations
        for clip, held_out in held_out_of(user, made).items()
    )
    write_intervals(path, codings, evaluations[0].aus, evaluations[0].study.protocol)
