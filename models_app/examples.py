"""Clips and their curated labels, as the methods take them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber

from annotation import ingest, speech
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Study, Subject, Submission
from models_app.learning.contract import Example, NeutralFrame, Recording

# The first clips of a subject show their range. Later ones would change every suggestion for little gain.
CLIPS_FOR_RANGE = 12
# SQLite takes only so many parameters in one query.
CLIPS_A_QUERY = 5000


@dataclass(frozen=True)
class Choice:
    """Which clips to use; an empty list means all. Clips of `extra_subjects` train but are not tested on."""

    subjects: Sequence[str] = ()
    tags: Sequence[str] = ()
    extra_subjects: Sequence[str] = ()

    def check(self, study: Study) -> None:
        codes = set(study.subjects.values_list("code", flat=True))
        if unknown := {*self.subjects, *self.extra_subjects} - codes:
            raise UserError(f"There is no subject “{min(unknown)}” in {study}.")
        if unknown := set(self.tags) - set(study.tags.values_list("name", flat=True)):
            raise UserError(f"There is no tag “{min(unknown)}” in {study}.")

    def main(self, study: Study) -> QuerySet[Submission]:
        chosen = curated(study).exclude(coding__clip__subject__code__in=self.extra_subjects)
        if self.subjects:
            chosen = chosen.filter(coding__clip__subject__code__in=self.subjects)
        if self.tags:
            chosen = chosen.filter(coding__clip__in=study.clips.filter(tags__name__in=self.tags))
        return chosen

    def extra(self, study: Study) -> QuerySet[Submission]:
        return curated(study).filter(coding__clip__subject__code__in=self.extra_subjects)


EVERYTHING = Choice()


class Labelled(NamedTuple):
    submissions: list[Submission]
    examples: list[Example]

    @property
    def subject_ids(self) -> set[int]:
        return {submission.coding.clip.subject_id for submission in self.submissions}

    def facts(self) -> dict[str, Any]:
        """The fields of a `MadeFromLabels` that say what it rests on."""
        return {
            "clip_count": len(self.examples),
            "frame_count": sum(example.labels.frame_count for example in self.examples),
            "model_labelled": any(s.coding.origin == Coding.Origin.MODEL for s in self.submissions),
        }


def trainable(study: Study) -> QuerySet[Submission]:
    """Submissions, old ones too, of clips with media whose subjects allow training."""
    clips = study.clips.filter(subject__allows_training=True).exclude(sha256="")
    return Submission.objects.filter(coding__clip__in=clips)


def curated(study: Study) -> QuerySet[Submission]:
    return trainable(study).filter(
        coding__in=Coding.objects.filter(clip__study=study).curated(), is_current=True
    )


def require_labels(study: Study, submissions: QuerySet[Submission]) -> None:
    if not submissions.exists():
        raise UserError(
            f"There is nothing to learn from: none of the chosen clips in {study} has a submitted coding "
            "and a subject who allows training."
        )


def labelled(submissions: QuerySet[Submission], ready: Progress | None = None) -> Labelled:
    """With `ready`, missing tracking and alignment are done first, and report their progress to it."""
    ordered = submissions.select_related("coding__clip__subject").order_by(
        "coding__clip__subject__code", "coding__clip__name"
    )
    found = list(ordered)
    clips = [submission.coding.clip for submission in found]
    if ready:
        make_ready(clips, ready)
    return Labelled(found, [Example(r, s.labels()) for r, s in zip(recordings_of(clips), found, strict=True)])


def make_ready(clips: Sequence[Clip], progress: Progress) -> None:
    """Track and align what is missing, also in the clips that show these subjects' range."""
    ranging = first_clips({clip.subject_id for clip in clips})
    ingest.finish_ingest({*clips, *ranging}, part(progress, 0, 0.8))
    speech.align_missing(clips, part(progress, 0.8, 1))


def recordings_of(clips: Sequence[Clip]) -> list[Recording]:
    subjects = Subject.everything.select_related("neutral_clip").in_bulk({clip.subject_id for clip in clips})
    folders: dict[int, tuple] = dict.fromkeys(subjects, ())
    for clip in first_clips(subjects):
        folders[clip.subject_id] += (clip.folder,)
    speeches = {}
    for first in range(0, len(clips), CLIPS_A_QUERY):
        speeches |= speech.speeches_of(clips[first : first + CLIPS_A_QUERY])
    return [
        Recording(
            subjects[clip.subject_id].code,
            clip.name,
            clip.folder,
            read_clock(clip.folder),
            speeches.get(clip.pk),
            _neutral(subjects[clip.subject_id]),
            folders[clip.subject_id],
        )
        for clip in clips
    ]


def first_clips(subject_ids: Iterable[int]) -> QuerySet[Clip]:
    clips = Clip.objects.filter(subject__in=list(subject_ids)).exclude(sha256="")
    place = Window(RowNumber(), partition_by=F("subject"), order_by="pk")
    return clips.annotate(place=place).filter(place__lte=CLIPS_FOR_RANGE).order_by("pk")


def _neutral(subject: Subject) -> NeutralFrame | None:
    if subject.neutral_clip is None or subject.neutral_frame is None:
        return None
    return NeutralFrame(subject.neutral_clip.folder, subject.neutral_frame)
