"""Making the pieces of what is open or next in someone's queue before they are needed.

A clip is wanted for a few minutes at a time, and an open editor keeps saying so. That holds its pieces in the
cache, and the work on a clip that has been closed stops by itself.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from annotation.cameras import attachments
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, quiet
from annotation.jobs import jobs
from annotation.media import cache, pieces, stored
from annotation.media.folder import ClipFolder
from annotation.media.stills import needs_pieces
from annotation.models import Clip, Job
from annotation.models.jobs import ACTIVE_STATES
from annotation.trials import context

KIND = "prepare_playback"
# Less than this is made on demand sooner than a worker starts.
MIN_PIXELS = 50_000_000
# Shares of the cache. The rest is for stills, and for what is played without having been made ahead.
_MAX_FOR_ONE, _MAX_FOR_ALL = 0.5, 0.7


Piece = tuple[ClipFolder, int]


def want(clip: Clip, frame: int = 0) -> None:
    """Someone is at this frame of the clip, or soon will be."""

    if not stored.exists(folder := clip.folder):
        return
    cache.keep(folder, _wish(folder), str(frame).encode(), settings.FRAME_CACHE_BYTES, held=True)
    facts = stored.read_facts(folder)
    is_much = len(_missing(clip, frame)) * pieces.FRAMES * facts.width * facts.height >= MIN_PIXELS
    if (
        is_much
        and not Job.objects.filter(kind=KIND, clip=clip, state__in=ACTIVE_STATES).exists()
        and _room() > 0
    ):
        jobs.enqueue(KIND, clip=clip)


def make(clip: Clip, progress: Progress = quiet) -> None:
    """From where the coder is, and again from there whenever they have moved."""

    made: set[Piece] = set()  # once each, even if the cache cannot keep them
    with suppress(UserError):  # a damaged frame is reported to the coder who comes to it
        while (frame := _wanted_frame(clip)) is not None:
            missing, room = [piece for piece in _missing(clip, frame) if piece not in made], _room()
            if not missing or room <= 0:
                return
            total = len(made) + len(missing)
            # The sizes of the first tell how many fit, so the plan is made again each time it has doubled.
            for piece in missing[: max(1, len(made))]:
                progress(len(made) / total, "Preparing playback")
                if not cache.hold(pieces.path_of(*piece)):
                    room -= len(pieces.piece(*piece, settings.FRAME_CACHE_BYTES))
                made.add(piece)
                if room <= 0 or _wanted_frame(clip) != frame:
                    break


def _wish(folder: ClipFolder) -> Path:

    return pieces.folder_for(folder) / "wanted"


def _wanted_frame(clip: Clip) -> int | None:
    with suppress(OSError):
        if cache.held_bytes(path := _wish(clip.folder)):
            return int(path.read_bytes())
    return None


def _room() -> float:
    held = map(cache.held_bytes, (settings.HOME / "cache").glob("*/playback*/pictures-*"))
    return _MAX_FOR_ALL * settings.FRAME_CACHE_BYTES - sum(held)


def _missing(clip: Clip, frame: int) -> list[Piece]:
    """Of the pieces that fit the clip's share of the cache. Those that are there are held."""

    missing, found, total = [], 0, 0
    for number, piece in enumerate(_in_order(clip, frame)):
        if found and number * total / found > _MAX_FOR_ONE * settings.FRAME_CACHE_BYTES:
            break
        if size := cache.hold(pieces.path_of(*piece)):
            found, total = found + 1, total + size
        else:
            missing.append(piece)
    return missing


def _in_order(clip: Clip, frame: int) -> Iterator[Piece]:
    """Onward from just before the frame, and then from the start, each with what is shown along with it."""

    folder, count = clip.folder, pieces.count(clip.folder)
    beside, matching = folder, list[int]()
    if camera := attachments.read(folder, attachments.CAMERA):
        beside = attachments.folder_for(folder, camera.key)
        matching = attachments.matching_frames(folder, camera)[0].tolist() if needs_pieces(beside) else []
    start = min(max(0, frame // pieces.FRAMES - 1), count - 1)
    seen: set[int] = set()
    for number in (*range(start, count), *range(start)):
        yield folder, number
        theirs = {n // pieces.FRAMES for n in matching[number * pieces.FRAMES : (number + 1) * pieces.FRAMES]}
        yield from ((beside, n) for n in sorted(theirs - seen))
        seen |= theirs
    if needs_pieces(folder) and (lead_in := context.lead_in(clip)):
        yield from ((lead_in, number) for number in range(pieces.count(lead_in)))
