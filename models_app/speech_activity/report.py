"""Speech or expression: how often each of a study's AUs occurs in speaking and in silent intervals."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import numpy as np
from django.db.models import Count, Max, QuerySet, Sum

from annotation.core.permissions import Actor
from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress, quiet
from annotation.exports.selection import codings_of
from annotation.formats.coded import Exported, Framed
from annotation.formats.csvfile import csv_text
from annotation.jobs import jobs
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Job, Study, Submission
from annotation.models.speech import SpeechEdit
from annotation.speech import speeches_of
from models_app.ml.speech_activity.occurrence import Occurrence, OccurrenceCounts, count_clip
from models_app.models import SpeechCount

CURATED, SUGGESTIONS = SOURCES = ("curated", "suggestions")
# More than this is counted in the background, and kept.
CLIPS_AT_ONCE, FRAMES_AT_ONCE = 100, 60_000


@dataclass
class SpeechReport:
    """`from_picture` and `left_out` count clips: with speech that a model saw, and with none known."""

    source: str
    protocol: str
    # The rows of `count_clip`, summed.
    counts: list[tuple[str, list[list[float]]]]
    clips: int = 0
    from_picture: int = 0
    left_out: int = 0
    model_labelled_clips: int = 0
    # When it was counted, if labels or phonemes have changed since.
    outdated_since: datetime | None = None

    @property
    def model_labelled(self) -> bool:
        return bool(self.model_labelled_clips)

    @property
    def aus(self) -> list[Occurrence]:
        return [Occurrence.of(*row) for row in self.counts]

    def as_csv(self) -> str:
        sides = (f"{side}_{name}" for side in ("speaking", "silent") for name in OccurrenceCounts._fields)
        about = self.source, self.protocol, int(self.model_labelled)
        rows = ((o.au, *(round(n, 3) for n in o.speaking + o.silent), o.verdict, *about) for o in self.aus)
        return csv_text(("au", *sides, "verdict", "source", "protocol", "model_labelled"), rows)


def default_source(study: Study) -> str:
    return CURATED if Coding.objects.filter(clip__study=study).curated().exists() else SUGGESTIONS


def speech_report(user: Actor, study: Study, source: str) -> SpeechReport | Job:
    """The report, or the job that is counting a large study for the first time."""
    chosen = _submissions(user, study, source)
    frames = list(chosen.values_list("frame_count", flat=True)[: CLIPS_AT_ONCE + 1])
    if len(frames) <= CLIPS_AT_ONCE and sum(frames) <= FRAMES_AT_ONCE:
        return _count(study, source, chosen, quiet)
    kept = SpeechCount.objects.filter(study=study, source=source).first()
    if kept is None:
        return latest_job(user, study, source) or count_later(user, study, source)
    since = kept.counted_at if kept.fingerprint != _fingerprint(study) else None
    return SpeechReport(**kept.report | {"outdated_since": since})


def latest_job(user: Actor, study: Study, source: str) -> Job | None:
    """The user's last count, unless it is done."""
    last = study.jobs.filter(kind="count_speech", user=user, arguments__source=source).order_by("pk").last()
    return last if last and last.state != Job.State.DONE else None


def count_later(user: Actor, study: Study, source: str) -> Job:
    codings_of(user, study, source)
    return jobs.enqueue("count_speech", study=study, user=user, source=source)


def count_and_keep(study: Study, source: str, progress: Progress) -> None:
    fingerprint = _fingerprint(study)
    report = _count(study, source, _submissions(None, study, source), progress)
    kept = {"fingerprint": fingerprint, "report": asdict(report)}
    SpeechCount.objects.update_or_create(study=study, source=source, defaults=kept)


def _submissions(user: Actor, study: Study, source: str) -> QuerySet[Submission]:
    return Submission.objects.filter(coding__in=codings_of(user, study, source), is_current=True)


def _fingerprint(study: Study) -> dict[str, Any]:
    codings = Coding.objects.filter(clip__study=study, clip__binned_at=None, submissions__is_current=True)
    labels = codings.aggregate(count=Count("pk"), newest=Max("pk"), revisions=Sum("revision"))
    return (
        labels
        | SpeechEdit.objects.filter(appearance__subject__study=study).aggregate(speech=Max("pk"))
        | {"aus": study.aus}
    )


def _count(study: Study, source: str, chosen: QuerySet[Submission], progress: Progress) -> SpeechReport:
    aus = [au for au in study.aus if au != facs.SPEECH]
    report, counts = (
        SpeechReport(source, study.protocol, []),
        np.zeros((len(aus), 2, len(OccurrenceCounts._fields))),
    )
    for submission, framed in _framed(chosen, progress):
        if ((speaking := framed.speaking()) < 0).all():
            report.left_out += 1
            continue
        labels = submission.labels()
        counts += count_clip(aus, labels, speaking, framed.clock)
        report.clips += 1
        report.from_picture += not framed.speech and (source == SUGGESTIONS or facs.SPEECH not in labels.aus)
        report.model_labelled_clips += framed.coding.origin == Coding.Origin.MODEL
    report.counts = list(zip(aus, counts.tolist(), strict=True))
    return report


def _framed(chosen: QuerySet[Submission], progress: Progress) -> Iterator[tuple[Submission, Framed]]:
    """A few clips at a time, since a large study's labels and phonemes would fill the memory."""
    ids = list(chosen.values_list("pk", flat=True))
    with_clips = Submission.objects.select_related("coding__clip").defer("coding__clip__transcript")
    for first in range(0, len(ids), CLIPS_AT_ONCE):
        progress(first / len(ids), "Counting")
        some = list(with_clips.filter(pk__in=ids[first : first + CLIPS_AT_ONCE]))
        speeches = speeches_of(submission.coding.clip for submission in some)
        unheard = {submission.coding.clip_id for submission in some} - speeches.keys()
        seen = with_clips.filter(coding__clip__in=unheard, coding__kind=Coding.Kind.SUGGESTION)
        suggested = {submission.coding.clip_id: _exported(submission) for submission in seen}
        for submission in some:
            clip = submission.coding.clip
            speech = speeches.get(clip.pk)
            clock = read_clock(clip.folder) if speech else _even_clock(clip)
            yield submission, Framed(_exported(submission), clock, speech, suggested.get(clip.pk))


def _exported(submission: Submission) -> Exported:
    rows = packing.rows(submission.rows)
    return Exported("", "", "", submission.coding.origin, submission.frame_count, submission.coded_aus, rows)


def _even_clock(clip: Clip) -> FrameClock:
    """Only words and phones need the true time of each frame."""
    return FrameClock(np.linspace(0, clip.duration, clip.frame_count + 1))
