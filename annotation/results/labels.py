"""A study's clips with their labels, clocks and attributes, ready to be counted."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.results.combinations import Combination
from annotation.domain.results.scores import Totals, totals_of
from annotation.domain.results.timeline import Bins, Packed, Timeline, Times
from annotation.formats.coded import CONSENSUS
from annotation.media.stored import read_clock
from annotation.models import Coding, Study, Submission
from annotation.models.clips import folder_of
from annotation.reliability.pairs import PAIRS_A_QUERY
from annotation.results.factors import ClipFacts, Factors, clips_of


class Labelled(NamedTuple):
    """One coding of a clip. A clip that has none has no coder, and nothing in it is scorable."""

    clip: ClipFacts
    labels: Packed
    coder: str
    origin: str


class StudyLabels:
    def __init__(self, study: Study, codings: Sequence[Labelled]) -> None:
        self.study, self.codings = study, codings
        self.factors = Factors(study, [one.clip for one in codings], [one.coder for one in codings])
        self.timeline = Timeline([coding.labels for coding in codings], study.aus)
        self._steps = cache(self.timeline.steps)

    @cached_property
    def times(self) -> Times:
        return times_of(coding.clip for coding in self.codings)

    @cached_property
    def origins(self) -> np.ndarray:
        return np.array([coding.origin for coding in self.codings], str)

    @cached_property
    def coded_count(self) -> int:
        return len({coding.clip.pk for coding in self.codings if coding.origin})

    @property
    def model_labelled_count(self) -> int:
        return int(np.sum(self.origins == Coding.Origin.MODEL.value))

    def totals(self, combination: Combination, bins: Bins) -> Totals:
        return totals_of(combination.steps(self._steps), self.times, bins, mean_of_all=combination.is_pspi)


def times_of(clips: Iterable[ClipFacts]) -> Times:
    # The trials of a recording share its clock.
    clock_of = lru_cache(16)(lambda recording: read_clock(folder_of(recording, recording)).edges)
    return Times(
        [clock_of(c.recording)[c.first_frame : c.first_frame + c.frame_count + 1].copy() for c in clips]
    )


def final_labels(user: Actor, study: Study) -> StudyLabels:
    return labels_of(user, study, permissions.whole_view(user, study).curated())


def labels_of(user: Actor, study: Study, codings: QuerySet[Coding]) -> StudyLabels:
    """Every clip of the study, with those of `codings` that it has. They count as shown to `user`."""
    current = Submission.objects.filter(coding__in=codings, is_current=True).order_by(
        "coding__kind", "coding"
    )
    fields = ("coding__clip", "coding__kind", "coder", "coding__origin", "frame_count", "rows")
    # Nearly all have the same codes, which are then read once.
    codes_in = cache(lambda text: tuple(json.loads(text)))
    by_clip = defaultdict(list)
    for clip_id, kind, coder, origin, frames, rows, codes in current.values_list(
        *fields, Cast("coded_aus", TextField())
    ):
        by_clip[clip_id].append(
            (Packed(frames, codes_in(codes), rows), CONSENSUS if kind == CONSENSUS else coder, origin)
        )
    permissions.show(user, by_clip)
    labelled = [
        Labelled(clip, *coding)
        for clip in clips_of(study.clips.all())
        for coding in by_clip.get(clip.pk) or [(Packed(clip.frame_count), "", "")]
    ]
    return StudyLabels(study, labelled)


def submitted_labels(study: Study, submissions: Sequence[tuple[ClipFacts, int]]) -> StudyLabels:
    """From clips and the ids of their submissions. The caller has passed the gate."""
    fields = ("pk", "coder", "coding__origin", "frame_count", "coded_aus", "rows")
    found = {}
    for start in range(0, len(submissions), PAIRS_A_QUERY):
        some = Submission.objects.filter(pk__in=[pk for _, pk in submissions[start : start + PAIRS_A_QUERY]])
        for pk, coder, origin, *labels in some.values_list(*fields):
            found[pk] = Packed(*labels), coder, origin
    return StudyLabels(study, [Labelled(clip, *found[pk]) for clip, pk in submissions])
