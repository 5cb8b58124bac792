"""Whether two coders, or one coder twice, arrive at the same summary scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.results.combinations import Combination
from annotation.domain.results.icc import Agreement, agreement_of
from annotation.domain.results.scores import MEASURES
from annotation.models import Coding, Study
from annotation.reliability.pairs import COMPARED_KINDS, Filters
from annotation.reliability.report import compared_pairs
from annotation.results.combinations import combinations_of, usable_in
from annotation.results.factors import CLIP, SUBJECT, clips_of
from annotation.results.labels import submitted_labels
from annotation.results.tables import Pooling

COMPARED_MEASURES = MEASURES[1:]


class TwoSubmissions(NamedTuple):
    clip: int
    first: int
    second: int


class CodeAgreement(NamedTuple):
    combination: Combination
    measures: dict[str, Agreement]


@dataclass(frozen=True)
class ScoreAgreement:
    clips: int
    subjects: int
    assisted_clips: int
    model_labelled: bool
    codes: list[CodeAgreement]


def score_agreement(
    user: Actor,
    study: Study,
    combine: Sequence[str] = (),
    within: bool = False,
    per_subject: bool = False,
    coder: str = "",
    other: str = "",
) -> ScoreAgreement:
    """From first submissions, one pair for each clip. Pairs that shared suggestions are left out."""
    permissions.require(user, study, permissions.READERS)
    combinations = combinations_of(study, [*usable_in(study), *combine])
    pairs, assisted = _between(user, study, coder, other)
    clips = {clip.pk: clip for clip in clips_of(study.clips.all())}
    sides = [submitted_labels(study, [(clips[two.clip], two[side]) for two in pairs]) for side in (1, 2)]
    names = [SUBJECT] if per_subject else [SUBJECT, CLIP]
    poolings = [Pooling(labels, [labels.factors[name] for name in names]) for labels in sides]
    return ScoreAgreement(
        len(pairs),
        len(sides[0].factors[SUBJECT].levels),
        assisted,
        any(labels.model_labelled_count for labels in sides),
        [_of_code(combination, poolings) for combination in combinations] if pairs else [],
    )


def coders_in(study: Study) -> list[str]:
    submitted = Coding.objects.filter(clip__study=study, kind__in=COMPARED_KINDS).standing()
    return sorted(submitted.values_list("coder", flat=True).distinct())


def _of_code(combination: Combination, poolings: Sequence[Pooling]) -> CodeAgreement:
    scores = np.stack([pooling.scores(combination) for pooling in poolings], axis=-1)
    return CodeAgreement(
        combination, {name: agreement_of(scores[:, MEASURES.index(name)]) for name in COMPARED_MEASURES}
    )


def _between(user: Actor, study: Study, coder: str, other: str) -> tuple[list[TwoSubmissions], int]:
    """The pairs, and how many clips have only assisted ones. A coder who is named is always the first."""
    found, _ = compared_pairs(user, study, Filters(coder=coder, other=other))
    pairs: dict[int, TwoSubmissions] = {}
    for pair in found:
        if not pair.assisted:
            first, second = sorted(pair, key=lambda one: one.coder != (coder or other))
            pairs.setdefault(first.clip, TwoSubmissions(first.clip, first.submission, second.submission))
    return list(pairs.values()), len({pair.first.clip for pair in found}) - len(pairs)
