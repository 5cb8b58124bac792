"""Learning from new codings in the background. A new model takes over only if it proves better."""

from collections.abc import Sequence
from typing import NamedTuple

from annotation.domain.progress import Progress, part
from annotation.models import Study
from models_app.ml.base import Example, Training
from models_app.ml.cross_validation import prepare
from models_app.ml.folds import Fold, inner_folds
from models_app.ml.methods.methods import FUSION
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT
from models_app.ml.metrics import HeldOut, summarise
from models_app.models import TrainedModel
from models_app.training import datasets, registry, training
from models_app.training.datasets import EVERYTHING, DataSelection

FOLDS = 4
# A trial costs in proportion to all the codings. Waiting for this share of new ones keeps the cost of each
# coding the same as the study grows.
MIN_NEW_SHARE = 0.2


class Verdict(NamedTuple):
    message: str
    tried: bool = False
    took_over: bool = False


def retrain(study: Study, progress: Progress) -> Verdict:
    """Both sides are refitted without the subjects they are tested on: the active model has seen them."""
    active = registry.active_model(study)
    # Clips that the lead kept out of the active model stay out.
    selection = DataSelection(**active.selection) if active else EVERYTHING
    if active and (
        active.row is not FUSION or active.source == TrainedModel.Source.LOADED or selection.release
    ):
        return Verdict(f"{active} was chosen by hand, so it stays.")
    if active:
        changed = set(active.submissions) ^ set(selection.both(study).values_list("pk", flat=True))
        if not changed:
            return Verdict(f"{active} has learned from every coding already.")
        if min(len(changed), _untried(study)) < MIN_NEW_SHARE * len(active.submissions):
            return Verdict(f"Too few codings are new to improve on {active}, so it stays.")
    elif (untried := _untried(study)) < MIN_NEW_SHARE * (selection.both(study).count() - untried):
        return Verdict("Too few codings are new since the last trial.")
    data = datasets.labelled(selection.both(study), part(progress, 0, 0.1))
    if not (folds := inner_folds(data.examples, FOLDS)):
        return Verdict("Two coded clips are needed to tell whether a model helps.")
    prepare([FUSION], [example.recording for example in data.examples], study.aus, part(progress, 0.1, 0.2))
    known = (
        datasets.labelled(datasets.trainable(study).filter(pk__in=active.submissions)).examples
        if active
        else []
    )
    row = FUSION if known else NO_LABEL_DEFAULT
    old = _merit(_with_training(folds, known), study.aus, part(progress, 0.2, 0.5))
    new = _merit(folds, study.aus, part(progress, 0.5, 0.8))
    if new <= old:
        return Verdict(f"The new model was no better on held-out clips, so {active or row.name} stays.", True)
    trained = training.fit_and_store(
        study, FUSION, selection, data, TrainedModel.Source.BACKGROUND, part(progress, 0.8, 1)
    )
    if registry.active_model(study) != active:
        return Verdict("Another model was activated meanwhile, so it stays.", True)
    registry.activate(None, trained)
    outcome = f"{trained} was better on held-out clips than {active or row.name}, and took over."
    return Verdict(outcome, tried=True, took_over=True)


def _untried(study: Study) -> int:
    """How many curated codings were submitted after the last trial was asked for."""
    trial = study.jobs.filter(kind="retrain", result__tried=True).order_by("pk").last()
    curated = datasets.curated(study)
    return (curated.filter(at__gt=trial.created_at) if trial else curated).count()


def _with_training(folds: Sequence[Fold], known: Sequence[Example]) -> list[Fold]:
    """The same tests, trained only on what the active model learned from."""
    narrowed = []
    for train, test in folds:
        clips = {example.recording.key for example in test}
        # With one subject the folds are by clip, and that subject's other clips may train.
        subjects = {e.recording.subject for e in test} - {e.recording.subject for e in train}
        kept = [e for e in known if e.recording.key not in clips and e.recording.subject not in subjects]
        narrowed.append(Fold(kept, test))
    return narrowed


def _merit(folds: Sequence[Fold], aus: Sequence[str], progress: Progress) -> float:
    """Mean F1 plus the share of marks saved, over all folds."""
    scores = summarise([e for fold in folds for e in fold.test], tested(folds, aus, progress), aus)
    return (scores["mean_f1"] or 0) + (scores["marks_saved"] or 0)


def tested(folds: Sequence[Fold], aus: Sequence[str], progress: Progress) -> dict[str, HeldOut]:
    """What would pre-fill each fold's test clips: the default model, or the rules when nothing is coded."""
    held_out: dict[str, HeldOut] = {}
    for index, (train, test) in enumerate(folds):
        here = part(progress, index / len(folds), (index + 1) / len(folds))
        here(0, "Testing on held-out clips")
        model = (FUSION if train else NO_LABEL_DEFAULT).build(aus)
        model.fit(train, Training(training.SEED, here))
        held_out |= {example.recording.key: HeldOut.by(model, example.recording) for example in test}
    return held_out
