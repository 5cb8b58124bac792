"""From the drafts of all files to one set of labels for each clip and coder."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.errors import NotAllowed, UserError
from annotation.domain.labels import Labels
from annotation.domain.progress import Progress
from annotation.formats.cells import SUGGESTION, quoted
from annotation.formats.drafts import Draft
from annotation.formats.text import naming
from annotation.imports.files import Read
from annotation.imports.matching import ClipFinder
from annotation.media.stored import read_clock
from annotation.models import Clip, Study

UNNAMED_CODER = "imported"
_LONGEST_CODER = 150


class Incoming(NamedTuple):
    clip: Clip
    coder: str
    origin: str
    labels: Labels
    aus: frozenset[str]
    """The AUs that the files speak of. A coding keeps what it has for the others."""
    file: str


def gather(study: Study, reads: Sequence[Read], progress: Progress) -> list[Incoming]:
    clips = {(clip.subject.code, clip.name): clip for clip in study.clips.select_related("subject")}
    finder = ClipFinder(clips)
    drafts = [(read, draft) for read in reads for draft in read.found.drafts]
    gathered: dict[tuple[int, str, bool], Incoming] = {}
    for done, (read, draft) in enumerate(drafts):
        progress(done / len(drafts), "Checking labels against their clips")
        with naming(read.file.name):
            new = _incoming(clips[finder.find(draft, read)], read, draft)
            key = new.clip.pk, new.coder, new.origin == SUGGESTION
            gathered[key] = _joined(gathered[key], new) if key in gathered else new
    return list(gathered.values())


def _incoming(clip: Clip, read: Read, draft: Draft) -> Incoming:
    coder = draft.whose.coder or UNNAMED_CODER
    if len(coder) > _LONGEST_CODER or not coder.isprintable():
        raise UserError(f"{quoted(coder)} is not a name of up to {_LONGEST_CODER} printable characters.")
    if not clip.subject.allows_coding:
        raise NotAllowed(f"Subject {clip.subject} has not consented to coding.")
    # Labels in frames ask only how many frames there are, which spares reading a file for each clip.
    in_frames = read.found.unit == "frames"
    clock = FrameClock.steady(clip.frame_count, 1) if in_frames else read_clock(clip.folder)
    return Incoming(clip, coder, draft.whose.origin, draft.labels(clock), read.found.aus, str(read.file.name))


def _joined(first: Incoming, second: Incoming) -> Incoming:
    """Files may share out a coding by AU, as DISFA's do."""
    both = frozenset(first.labels.aus) & frozenset(second.labels.aus)
    if only(first.labels, both) != only(second.labels, both) or first.origin != second.origin:
        if first.file == second.file:
            raise UserError(f"it names {first.clip} in two ways, or on two sheets, with different labels.")
        raise UserError(
            f"it differs from {first.file} on what {first.coder} coded in {first.clip}. "
            "If they are by different coders, import them one by one (--coder)."
        )
    labels = with_aus_of(first.labels, second.labels, second.labels.aus)
    return first._replace(labels=labels, aus=first.aus | second.aus)


def only(labels: Labels, aus: Collection[str]) -> Labels:
    if set(labels.aus) <= set(aus):
        return labels
    return Labels(
        labels.frame_count, tuple(i for i in labels.intervals if i.au in aus), labels.coded & set(aus)
    )


def with_aus_of(base: Labels, other: Labels, aus: Collection[str]) -> Labels:
    """`base`, with these AUs as `other` has them."""
    kept = only(base, set(base.aus) - set(aus))
    return Labels(base.frame_count, kept.intervals + other.intervals, kept.coded | other.coded)


def named_aus(reads: Sequence[Read], suggestions: bool = True) -> list[str]:
    return facs.in_order(
        au
        for _, found in reads
        if suggestions or any(draft.whose.origin != SUGGESTION for draft in found.drafts)
        for au in found.aus
    )


def listed(aus: Collection[str]) -> str:
    return "AU " + ", ".join(facs.in_order(aus))
