"""Which codings an export holds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from django.db.models import QuerySet

from annotation import speech
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs, packing
from annotation.domain.progress import Progress
from annotation.domain.speech import Speech
from annotation.formats.coded import CONSENSUS, Exported, Framed, Place
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Study, Submission

SOURCES = {
    "curated": "Final labels: the consensus where there is one, else the primary coder's submitted labels",
    "all": "All: every coder's submitted labels, with the final ones first",
    "suggestions": "Suggestions: what a model or detector proposed, which nobody has checked",
}
_ORDER = (Coding.Kind.CONSENSUS, Coding.Kind.PRIMARY, Coding.Kind.SECOND, Coding.Kind.SUGGESTION)
_CLIPS_AT_ONCE = 100


def codings_of(
    user: Actor, study: Study, source: str, clips: QuerySet[Clip] | None = None
) -> QuerySet[Coding]:
    """Refused when blindness would shorten them."""
    codings = permissions.whole_view(user, study, clips, suggestions=source == "suggestions")
    if source == "curated":
        return codings.curated()
    if source == "suggestions":
        return codings.filter(kind=Coding.Kind.SUGGESTION)
    return codings.standing()


@dataclass
class Selection:
    study: Study
    clips: list[tuple[Clip, list[Exported]]]
    """By subject and name. A clip's curated coding comes first."""

    @cached_property
    def codings(self) -> list[Exported]:
        return [coding for _, codings in self.clips for coding in codings]

    @cached_property
    def aus(self) -> list[str]:
        """With the retired codes. Suggestions may hold code 50 in a study that does not code it."""
        return facs.in_order({*self.study.code_names}.union(*(coding.coded for coding in self.codings)))

    def with_speech(self, progress: Progress) -> Iterator[tuple[Clip, list[Exported], Speech | None]]:
        """Speech is read a few clips at a time, since a large study's would fill the memory."""
        for first in range(0, len(self.clips), _CLIPS_AT_ONCE):
            some = self.clips[first : first + _CLIPS_AT_ONCE]
            speeches = speech.speeches_of([clip for clip, _ in some])
            for done, (clip, codings) in enumerate(some, first):
                progress(done / len(self.clips), f"Writing {clip}")
                yield clip, codings, speeches.get(clip.pk)

    def framed(self, progress: Progress, with_suggestions: bool = False) -> Iterator[Framed]:
        suggested = select(None, self.study, "suggestions").clips if with_suggestions else []
        suggestion_for = {clip.pk: codings[0] for clip, codings in suggested}
        for clip, codings, spoken in self.with_speech(progress):
            clock = read_clock(clip.folder)
            place = Place(clip.appearance.name, clip.first_frame, clip.start)
            yield from (Framed(c, clock, spoken, suggestion_for.get(clip.pk), place) for c in codings)


def select(user: Actor, study: Study, source: str, clips: QuerySet[Clip] | None = None) -> Selection:
    """The labels count as shown to `user`."""
    chosen = codings_of(user, study, source, clips)
    fields = ("coding__clip", "coding__kind", "coding", "coder", "coding__origin", "coded_aus", "rows")
    stored = Submission.objects.filter(coding__in=chosen, is_current=True).values_list(*fields)
    ordered = sorted(stored, key=lambda row: (row[0], _ORDER.index(row[1]), row[2]))
    by_clip = {pk: list(rows) for pk, rows in groupby(ordered, lambda row: row[0])}
    permissions.show(user, by_clip)
    held = [clip for clip in in_order(study.clips.all() if clips is None else clips) if clip.pk in by_clip]
    return Selection(
        study, [(clip, [_exported(clip, *row[1:]) for row in by_clip[clip.pk]]) for clip in held]
    )


def in_order(clips: QuerySet[Clip]) -> list[Clip]:
    """Sorted here, since databases differ in how they order text."""
    clips = clips.select_related("subject", "recording", "appearance").defer(
        "transcript", "subject__attributes"
    )
    return sorted(clips, key=lambda clip: (clip.subject.code, clip.name))


def _exported(
    clip: Clip, kind: str, _: int, coder: str, origin: str, aus: Sequence[str], rows: bytes
) -> Exported:
    name = CONSENSUS if kind == Coding.Kind.CONSENSUS else coder
    return Exported(clip.subject.code, clip.name, name, origin, clip.frame_count, aus, packing.rows(rows))
