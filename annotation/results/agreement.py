"""Whether two coders, or one coder twice, arrive at the same summary scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.results.combinations import Combination
from annotation.domain.results.icc import Agreement, agreement_of
from annotation.domain.results.scores import MEASURES
from annotation.models import Coding, Study, Submission
from annotation.reliability.pairs import COMPARED_KINDS, Filters
from annotation.reliability.report import compared_pairs
from annotation.results.combinations import combinations_of, usable_in
from annotation.results.factors import CLIP, SUBJECT, clips_of
from annotation.results.labels import submitted_labels
from annotation.results.repeats import originals_in, repeats_in
from annotation.results.tables import Pooling

COMPARED_MEASURES = MEASURES[1:]


class TwoSubmissions(NamedTuple):
    clip: int
    first: int
    second: int


class CodeAgreement(NamedTuple):
    combination: Combination
    measures: dict[str, Agreement]
    widest: TwoSubmissions
    """The clip in which the seconds present differ most."""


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
    pairs, assisted = (_within(user, study, coder), 0) if within else _between(user, study, coder, other)
    clips = {clip.pk: clip for clip in clips_of(study.clips.all())}
    sides = [submitted_labels(study, [(clips[two.clip], two[side]) for two in pairs]) for side in (1, 2)]
    by_clip = [Pooling(labels, [labels.factors[SUBJECT], labels.factors[CLIP]]) for labels in sides]
    pooled = [Pooling(labels, [labels.factors[SUBJECT]]) for labels in sides] if per_subject else by_clip
    return ScoreAgreement(
        len(pairs),
        len(sides[0].factors[SUBJECT].levels),
        assisted,
        any(labels.model_labelled_count for labels in sides),
        [_of_code(combination, pairs, by_clip, pooled) for combination in combinations] if pairs else [],
    )


def coders_in(study: Study) -> list[str]:
    submitted = Coding.objects.filter(clip__study=study, kind__in=COMPARED_KINDS).standing()
    return sorted(submitted.values_list("coder", flat=True).distinct())


def _of_code(
    combination: Combination,
    pairs: Sequence[TwoSubmissions],
    by_clip: Sequence[Pooling],
    pooled: Sequence[Pooling],
) -> CodeAgreement:
    scores_of = cache(lambda pooling: pooling.scores(combination))
    scores = np.stack([scores_of(pooling) for pooling in pooled], axis=-1)
    first, second = (np.nan_to_num(scores_of(pooling)[:, MEASURES.index("seconds")]) for pooling in by_clip)
    return CodeAgreement(
        combination,
        {name: agreement_of(scores[:, MEASURES.index(name)]) for name in COMPARED_MEASURES},
        pairs[by_clip[0].clips[np.argmax(abs(first - second))]],
    )


def _within(user: Actor, study: Study, coder: str) -> list[TwoSubmissions]:
    repeats = repeats_in(study).filter(submitted_at__isnull=False, **{"coder": coder} if coder else {})
    permissions.whole_view(user, study, study.clips.filter(pk__in=repeats.values("clip")))
    fields = ("coding__clip", "coder", "pk")
    firsts = originals_in(study).filter(coding__clip__in=repeats.values("clip")).values_list(*fields)
    first_of = {(clip, name): pk for clip, name, pk in firsts}
    again = Submission.objects.filter(coding__in=repeats, is_first=True).values_list(*fields)
    return [
        TwoSubmissions(clip, first_of[clip, name], pk) for clip, name, pk in again if (clip, name) in first_of
    ]


def _between(user: Actor, study: Study, coder: str, other: str) -> tuple[list[TwoSubmissions], int]:
    """The pairs, and how many clips have only assisted ones. A coder who is named is always the first."""
    found, _ = compared_pairs(user, study, Filters(coder=coder, other=other))
    pairs: dict[int, TwoSubmissions] = {}
    for pair in found:
        if not pair.assisted:
            first, second = sorted(pair, key=lambda one: one.coder != (coder or other))
            pairs.setdefault(first.clip, TwoSubmissions(first.clip, first.submission, second.submission))
    return list(pairs.values()), len({pair.first.clip for pair in found}) - len(pairs)
