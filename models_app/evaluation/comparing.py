"""Evaluations side by side, with a paired test over subjects and the agreement between two coders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import NotFound, UserError
from annotation.models import Study
from annotation.reliability.report import reliability
from models_app.evaluation.evaluating import evaluations_of
from models_app.ml.paired import PairedTest, holm, paired_test
from models_app.models import Evaluation

MAX_COMPARED = 50


@dataclass(frozen=True)
class Coders:
    """F1 between two independent codings, over all the study's clips that have two."""

    clips: int
    model_labelled: bool
    aus: dict[str, float | None]
    mean_f1: float | None


@dataclass(frozen=True)
class ComparedMethod:
    label: str
    evaluation: Evaluation
    # Against the reference. None for the reference itself, and when they have no subject in common.
    test: PairedTest | None
    adjusted_p: float | None


@dataclass(frozen=True)
class EvaluationComparison:
    """`entries` run from the highest mean F1 down."""

    entries: list[ComparedMethod]
    reference: ComparedMethod
    aus: list[str]
    same_labels: bool
    coders: Coders | None


def between_coders(user: Actor, made: Evaluation) -> Coders | None:
    """The mean is over the AUs of this evaluation's own mean, and undefined unless all of them have an F1."""
    section = reliability(user, made.study).independent
    if section is None:
        return None
    aus = {au: agreement.f1 for au, agreement in section.aus.items()}
    averaged = [f1 for au in made.scores["averaged_aus"] if (f1 := aus.get(au)) is not None]
    whole = averaged and len(averaged) == len(made.scores["averaged_aus"])
    return Coders(section.clips, section.model_labelled, aus, fmean(averaged) if whole else None)


def compare(
    user: Actor, study: Study, ids: Sequence[int], reference: int | None = None
) -> EvaluationComparison:
    """Each evaluation is tested against `reference`, which is the best of them unless one is named."""
    if not 0 < len(set(ids)) <= MAX_COMPARED:
        raise UserError(f"Choose from 1 to {MAX_COMPARED} evaluations to compare.")
    found = list(evaluations_of(user, study).filter(pk__in=ids).select_related("study"))
    if len(found) < len(set(ids)):
        raise NotFound("There is no such evaluation.")
    if reference is not None and reference not in ids:
        raise UserError("The reference must be one of the evaluations that are compared.")
    found.sort(key=lambda made: (-(made.mean_f1 or 0), made.method))
    base = next(made for made in found if reference in (None, made.pk))
    tests = [None if made is base else _test(made, base) for made in found]
    adjusted = holm([test.p if test else None for test in tests])
    entries = list(map(ComparedMethod, _labels(found), found, tests, adjusted))
    return EvaluationComparison(
        entries,
        entries[found.index(base)],
        list(facs.in_order(au for made in found for au in made.aus)),
        len({made.labels_digest for made in found}) == 1,
        between_coders(user, base),
    )


def _labels(evaluations: Sequence[Evaluation]) -> list[str]:
    names = [made.method + ", occluded" * made.occluded for made in evaluations]
    counts = Counter(names)
    return [
        f"{name} (no. {made.pk})" if counts[name] > 1 else name
        for name, made in zip(names, evaluations, strict=True)
    ]


def _test(made: Evaluation, base: Evaluation) -> PairedTest | None:
    """A subject's score is the mean F1 of the AUs that they show, which are the same for both methods."""
    averaged = [au for au in made.scores["averaged_aus"] if au in base.scores["averaged_aus"]]
    differences = []
    for subject in sorted(made.scores_today["subjects"].keys() & base.scores_today["subjects"].keys()):
        own, other = (one.scores_today["subjects"][subject]["aus"] for one in (made, base))
        if shown := [au for au in averaged if own[au]["present_frames"] and other[au]["present_frames"]]:
            differences.append(fmean(own[au]["f1"] - other[au]["f1"] for au in shown))
    return paired_test(differences) if differences else None
