"""Clips and their curated labels, as the methods take them."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from django.db.models import F, Q, QuerySet, Window
from django.db.models.functions import RowNumber

from annotation import speech
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part
from annotation.domain.speech import Speech
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Release, ReleasedClip, Study, Subject, Submission
from annotation.recordings import preparing
from models_app.ml.base import ClipData, Example, NeutralFrame

# The first clips of a subject show their range. Later ones would change every suggestion for little gain.
CLIPS_FOR_RANGE = 12
# SQLite takes only so many parameters in one query.
CLIPS_A_QUERY = 5000


Sources: TypeAlias = "QuerySet[Submission] | QuerySet[ReleasedClip]"


@dataclass(frozen=True)
class DataSelection:
    """Which clips to use; an empty list means all. Clips of `extra_subjects` train but are not tested on.

    With `release`, the labels are those frozen under that name instead of today's.
    """

    subjects: Sequence[str] = ()
    tags: Sequence[str] = ()
    extra_subjects: Sequence[str] = ()
    release: str = ""

    def check(self, study: Study) -> None:
        codes = set(study.subjects.values_list("code", flat=True))
        if unknown := {*self.subjects, *self.extra_subjects} - codes:
            raise UserError(f"There is no subject “{min(unknown)}” in {study}.")
        if unknown := set(self.tags) - set(study.tags.values_list("name", flat=True)):
            raise UserError(f"There is no tag “{min(unknown)}” in {study}.")
        if self.release and not study.releases.filter(name=self.release, state=Release.State.READY).exists():
            raise UserError(f"{study} has no release “{self.release}” that is finished and not retired.")

    def main(self, study: Study) -> Sources:
        return self._sources(study, self._main(study))

    def extra(self, study: Study) -> Sources:
        return self._sources(study, self._extra())

    def both(self, study: Study) -> Sources:
        return self._sources(study, self._main(study) | self._extra())

    def _extra(self) -> Q:
        return Q(subject__code__in=self.extra_subjects)

    def _main(self, study: Study) -> Q:
        chosen = ~self._extra()
        if self.subjects:
            chosen &= Q(subject__code__in=self.subjects)
        if self.tags:
            chosen &= Q(pk__in=study.clips.filter(tags__name__in=self.tags))
        return chosen

    def _sources(self, study: Study, chosen: Q) -> Sources:
        clips = _trainable_clips(study).filter(chosen)
        if self.release:
            return ReleasedClip.objects.filter(release__name=self.release, clip__in=clips)
        return _curated_among(clips)


EVERYTHING = DataSelection()


class Labelled(NamedTuple):
    """`submissions` is empty when the labels come from a release."""

    clips: list[Clip]
    examples: list[Example]
    submissions: list[Submission]
    model_labelled: bool

    def facts(self, extra: Sequence[Example] = ()) -> dict[str, Any]:
        """The fields of a `MadeFromLabels` that say what it rests on."""
        prints = sorted(example.fingerprint for example in (*self.examples, *extra))
        return {
            "clip_count": len(self.examples),
            "frame_count": sum(example.labels.frame_count for example in self.examples),
            "model_labelled": self.model_labelled,
            "labels_digest": hashlib.sha256(b"".join(prints)).hexdigest(),
        }


def _trainable_clips(study: Study) -> QuerySet[Clip]:
    clips = study.clips.filter(subject__allows_training=True, recording__erased_at=None)
    return clips if study.tracks_faces else clips.none()


def trainable(study: Study) -> QuerySet[Submission]:
    """Submissions, old ones too, of clips with media whose subjects allow training."""
    return Submission.objects.filter(coding__clip__in=_trainable_clips(study))


def curated(study: Study) -> QuerySet[Submission]:
    return _curated_among(_trainable_clips(study))


def _curated_among(clips: QuerySet[Clip]) -> QuerySet[Submission]:
    # Given a second subquery on the clips, PostgreSQL expects one row and picks a plan that takes minutes.
    codings = Coding.objects.filter(clip__in=clips).curated()
    return Submission.objects.filter(coding__in=codings, is_current=True)


def require_faces(study: Study) -> None:
    if not study.tracks_faces:
        raise UserError(
            "Faces are not tracked in this study, so there is nothing to suggest from. "
            "Turn that on in its settings."
        )


def require_labels(study: Study, sources: Sources) -> None:
    require_faces(study)
    if not sources.exists():
        raise UserError(
            f"There is nothing to learn from: none of the chosen clips in {study} has a submitted coding "
            "and a subject who allows training."
        )


def labelled(sources: Sources, ready: Progress | None = None) -> Labelled:
    """With `ready`, missing tracking and alignment are done first, and report their progress to it."""
    released = sources.model is ReleasedClip
    clip = "clip" if released else "coding__clip"
    ordered = sources.select_related(f"{clip}__subject").order_by(f"{clip}__subject__code", f"{clip}__name")
    found: list[Any] = list(ordered)
    owners = found if released else [submission.coding for submission in found]
    clips = [owner.clip for owner in owners]
    if ready:
        make_ready(clips, ready)
    return Labelled(
        clips,
        [Example(r, source.labels()) for r, source in zip(clip_data_of(clips), found, strict=True)],
        [] if released else found,
        any(owner.origin == Coding.Origin.MODEL for owner in owners),
    )


def make_ready(clips: Sequence[Clip], progress: Progress) -> None:
    """Track and align what is missing, also in the clips that show these subjects' range."""
    ranging = first_clips({clip.subject_id for clip in clips})
    preparing.finish_ingest({*clips, *ranging}, part(progress, 0, 0.8))
    speech.align_missing(clips, part(progress, 0.8, 1))


def clip_data_of(clips: Sequence[Clip]) -> list[ClipData]:
    subjects = Subject.everything.select_related("neutral_clip").in_bulk({clip.subject_id for clip in clips})
    folders: dict[int, tuple] = dict.fromkeys(subjects, ())
    for clip in first_clips(subjects):
        folders[clip.subject_id] += (clip.folder,)
    speeches: dict[int, Speech] = {}
    for first in range(0, len(clips), CLIPS_A_QUERY):
        speeches |= speech.speeches_of(clips[first : first + CLIPS_A_QUERY])
    return [
        ClipData(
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
    clips = Clip.objects.filter(subject__in=list(subject_ids), recording__erased_at=None)
    place = Window(RowNumber(), partition_by=F("subject"), order_by="pk")
    return clips.annotate(place=place).filter(place__lte=CLIPS_FOR_RANGE).order_by("pk")


def _neutral(subject: Subject) -> NeutralFrame | None:
    if subject.neutral_clip is None or subject.neutral_frame is None:
        return None
    return NeutralFrame(subject.neutral_clip.folder, subject.neutral_frame)
