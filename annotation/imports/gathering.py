"""From the drafts of all files to one set of labels for each clip and coder."""

from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.errors import NotAllowed, UserError
from annotation.domain.excerpts import labels_within
from annotation.domain.labels import Labels
from annotation.domain.progress import Progress
from annotation.formats.account import READ, SKIP, Line
from annotation.formats.cells import SUGGESTION, quoted
from annotation.formats.codes import words_in
from annotation.formats.drafts import GRADES, PRESENCE, Draft, video_name
from annotation.formats.lanes import graded
from annotation.formats.source import Source
from annotation.imports.files import Read
from annotation.imports.matching import ClipFinder
from annotation.imports.trials import trials_within
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Study

UNNAMED_CODER = "imported"
MAX_CODER_LENGTH = Coding._meta.get_field("coder").max_length or 0


class Incoming(NamedTuple):
    clip: Clip
    coder: str
    origin: str
    labels: Labels
    aus: frozenset[str]
    """The AUs that the files speak of. A coding keeps what it has for the others."""
    file: str
    half: str = ""


def gather(study: Study, reads: Sequence[Read], progress: Progress) -> list[Incoming]:
    """What stands in the way is entered in the account."""
    named = Clip.with_divided().filter(study=study).select_related("subject", "appearance")
    clips = {(clip.subject.code, clip.name): clip for clip in named.order_by("-is_divided", "pk")}
    trials = trials_within(list(clips.values()))
    finder = ClipFinder(clips)
    # Grades go onto the presence of all AUs, so they come last.
    ordered = sorted(reads, key=lambda read: read.found.half == GRADES)
    drafts = [(read, draft) for read in ordered for draft in read.found.drafts]
    gathered: dict[tuple[int, str, bool], Incoming] = {}
    for done, (read, draft) in enumerate(drafts):
        progress(done / len(drafts), "Checking labels against their clips")
        if found := finder.find(draft, read):
            if not clips[found].subject.allows_coding:
                raise NotAllowed(f"{read.file.name}: Subject {found[0]} has not consented to coding.")
            try:
                whole = _incoming(clips[found], read, draft)
                for new in (whole, *(_part_of(whole, trial) for trial in trials.get(whole.clip, ()))):
                    key = new.clip.pk, new.coder, new.origin == SUGGESTION
                    if key not in gathered:
                        gathered[key] = new
                    elif _have_one_coder(gathered[key], new, read.source):
                        gathered[key] = _joined(gathered[key], new)
            except UserError as error:
                read.source.account.refusals.append(f"{read.file.name}: {error}")
    return list(gathered.values())


def _incoming(clip: Clip, read: Read, draft: Draft) -> Incoming:
    coder = draft.whose.coder or UNNAMED_CODER
    if len(coder) > MAX_CODER_LENGTH or not coder.isprintable():
        raise UserError(f"{quoted(coder)} is not a name of up to {MAX_CODER_LENGTH} printable characters.")
    if read.found.needs_clock:
        clock = read_clock(clip.folder)
    else:
        clock = FrameClock.steady(clip.frame_count, clip.frame_count / clip.duration)
    labels = draft.labels(
        clock, (clip.name, video_name(clip.source_name), f"{clip.subject.code}_{clip.name}")
    )
    return Incoming(
        clip, coder, draft.whose.origin, labels, read.found.aus, str(read.file.name), read.found.half
    )


def _part_of(whole: Incoming, trial: Clip) -> Incoming:
    """The recording keeps its labels too, for trials that are still to come."""
    shift = whole.clip.first_frame - trial.first_frame
    return whole._replace(clip=trial, labels=labels_within(trial.frame_count, [(whole.labels, shift)]))


def _have_one_coder(first: Incoming, second: Incoming, source: Source) -> bool:
    """Two files for one clip that name no coder may be two coders', unless they are named for AUs."""
    files = first.file, second.file
    are_by_au = all(source.codes.in_heading(PurePath(file).stem).score for file in files)
    if (
        first.coder != UNNAMED_CODER
        or first.file == second.file
        or first.labels == second.labels
        or are_by_au
    ):
        return True
    if any(source.given("file", file, is_open=True)[0] == READ for file in files):
        return True
    for file, other in (files, files[::-1]):
        coder = " ".join(word for word in words_in(file) if word not in words_in(other)) or file
        source.account.withdraw("file", file, source.given("file", file)[0] or READ)
        question = f"{file}: it and {other} both label {first.clip}, and name no coder. Whose is it?"
        source.account.enter(Line("file", file, "", (f"{first.clip}@{coder}", READ, SKIP), question=question))
    return False


def _joined(first: Incoming, second: Incoming) -> Incoming:
    """Files may share out a coding by AU, as DISFA's do."""
    if (first.half, second.half) == (PRESENCE, GRADES):
        return first._replace(labels=graded(first.labels, second.labels), aus=first.aus | second.aus)
    both = frozenset(first.labels.aus) & frozenset(second.labels.aus)
    if only(first.labels, both) != only(second.labels, both) or first.origin != second.origin:
        if first.file == second.file:
            raise UserError(f"it has two different sets of labels by {first.coder} for {first.clip}.")
        raise UserError(
            f"it differs from {first.file} on what {first.coder} coded in {first.clip}. "
            "Leave one out, or say that it is another coder's (--file)."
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
        for _, found, _ in reads
        if suggestions or any(draft.whose.origin != SUGGESTION for draft in found.drafts)
        for au in found.aus
    )


def listed(aus: Collection[str]) -> str:
    return facs.listed(facs.in_order(aus))
