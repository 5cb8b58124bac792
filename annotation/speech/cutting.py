"""Cutting a long recording at its words. The job `cut` makes a trial of each piece."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import cuts as planning
from annotation.domain.cuts import Cut
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.domain.phones import spoken
from annotation.domain.speech import Speech
from annotation.jobs import jobs, runner
from annotation.media.stored import read_clock
from annotation.models import Clip, Job
from annotation.speech.store import speech_of

MAX_CUTS = 2000
PLACES = ("pauses", "words")
PAUSE, MARGIN = 0.5, 0.3
PAUSE_LIMITS: dict[str, Any] = {"min_value": 0.01, "max_value": 600}
MARGIN_LIMITS: dict[str, Any] = PAUSE_LIMITS | {"min_value": 0}


def propose(clip: Clip, at: str = "pauses", pause: float = PAUSE, margin: float = MARGIN) -> list[Cut]:
    """Cuts around each word, or around each run of words between pauses. Nothing is changed."""
    speech = speech_of(clip) or Speech()
    if not spoken(speech.words):
        raise UserError(f"{clip} has no words yet. Align it first, or cut it by hand.")
    parts = planning.phrases(speech.words, pause) if at == "pauses" else spoken(speech.words)
    _check_count(parts)
    return planning.numbered(planning.cuts_around(parts, read_clock(clip.folder), margin), clip.name)


def _check_count(cuts: Sequence[object]) -> None:
    if not 0 < len(cuts) <= MAX_CUTS:
        raise UserError(f"That would make {len(cuts):,} clips. One cut can make 1 to {MAX_CUTS:,}.")


def checked(clip: Clip, cuts: Sequence[Cut]) -> list[Cut]:
    _check_count(cuts)
    for name, first, last in cuts:
        if not 0 <= first <= last < clip.frame_count:
            raise UserError(
                f"“{name[:40]}” runs from frame {first} to {last}, but must run forwards "
                f"within frames 0-{clip.frame_count - 1}."
            )
    return [cut._replace(name=clean_name(cut.name, "clip")) for cut in cuts]


def cut_later(user: Actor, clip: Clip, cuts: Sequence[Cut]) -> Job:
    """All that can be seen to be wrong is refused here, before any clip is made."""
    permissions.require(user, clip.study, permissions.LEADS)
    cuts = checked(clip, cuts)
    there = Clip.with_divided().filter(subject=clip.subject).values_list("name", flat=True)
    names = Counter([*set(there), *(cut.name for cut in cuts)])
    if taken := [name for name, count in names.items() if count > 1]:
        raise Conflict(f"{clip.subject.code} would have two clips called “{taken[0]}”. Choose another name.")
    job = jobs.enqueue("cut", clip=clip, user=user, cuts=[list(cut) for cut in cuts])
    runner.run(job)  # It only adds rows, so nobody need wait for a worker.
    job.refresh_from_db()
    return job
