"""Speech or expression: how often each of a study's AUs occurs in speaking and in silent intervals."""

from dataclasses import dataclass

import numpy as np

from annotation import access
from annotation.access import Actor
from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels
from annotation.domain.speech import Speech
from annotation.formats.coded import Exported, speaking_frames
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Study, Submission
from annotation.models.codings import CodingQuerySet
from annotation.speech import speeches_of
from models_app.learning.talking.occurrence import Occurrence, count_clip

CURATED, SUGGESTIONS = SOURCES = ("curated", "suggestions")


@dataclass
class SpeechReport:
    """`from_picture` and `left_out` count clips: with speech that a model saw, and with none known."""

    source: str
    protocol: str
    aus: list[Occurrence]
    clips: int = 0
    from_picture: int = 0
    left_out: int = 0
    model_labelled: bool = False


def speech_report(user: Actor, study: Study, source: str = "") -> SpeechReport:
    """Without a `source`, of the curated labels where the study has any, and else of the suggestions."""
    codings = access.whole_view(user, study)
    curated, suggested = _current(codings.curated()), _current(codings.filter(kind=Coding.Kind.SUGGESTION))
    source = source or (CURATED if curated or not suggested else SUGGESTIONS)
    chosen = curated if source == CURATED else suggested
    report = SpeechReport(source, study.protocol, [Occurrence(au) for au in study.aus if au != facs.SPEECH])
    speeches = speeches_of([submission.coding.clip for submission in chosen.values()])
    for clip_id, submission in chosen.items():
        _add(report, submission, speeches.get(clip_id), suggested.get(clip_id))
    return report


def _current(codings: CodingQuerySet) -> dict[int, Submission]:
    submissions = Submission.objects.filter(coding__in=codings, is_current=True)
    return {found.coding.clip_id: found for found in submissions.select_related("coding__clip")}


def _add(
    report: SpeechReport, submission: Submission, speech: Speech | None, suggested: Submission | None
) -> None:
    labels, clock = submission.labels(), _clock(submission.coding.clip, speech)
    speaking = _speaking(labels, clock, speech)
    seen = submission is suggested and not speech
    if suggested and (speaking < 0).all():
        speaking, seen = _speaking(suggested.labels(), clock, None), True
    if (speaking < 0).all():
        report.left_out += 1
        return
    count_clip(report.aus, labels, speaking, clock)
    report.clips += 1
    report.from_picture += seen
    report.model_labelled |= submission.coding.origin == Coding.Origin.MODEL


def _clock(clip: Clip, speech: Speech | None) -> FrameClock:
    """Only words and phones need the true time of each frame."""
    return (
        read_clock(clip.folder) if speech else FrameClock(np.linspace(0, clip.duration, clip.frame_count + 1))
    )


def _speaking(labels: Labels, clock: FrameClock, speech: Speech | None) -> np.ndarray:
    return speaking_frames(Exported.of("", "", "", "", labels), clock, speech)
