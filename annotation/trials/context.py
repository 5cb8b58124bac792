"""What lies around a trial: the seconds before it, and the trial after it."""

from dataclasses import replace

from django.db.models import Q

from annotation.domain.excerpts import Excerpt
from annotation.media.folder import ClipFolder
from annotation.media.stored import read_clock
from annotation.models import Clip

LEAD_IN_SECONDS = 3


def lead_in(clip: Clip) -> ClipFolder | None:
    """They show whether an AU began before the trial. A clip at its recording's start has none."""
    if not clip.first_frame:
        return None
    clock = read_clock(clip.folder.whole)
    first = int(clock.frame_at(clip.start - LEAD_IN_SECONDS + 0.5 / clock.rate))
    return replace(
        clip.folder, excerpt=Excerpt.of(clock, min(first, clip.first_frame - 1), clip.first_frame - 1)
    )


def next_trial(clip: Clip) -> Clip | None:
    """In the same recording, or else the first of the next."""
    trials = clip.study.clips.filter(is_excerpt=True).select_related("study", "subject")
    later = Q(first_frame__gt=clip.first_frame) | Q(first_frame=clip.first_frame, pk__gt=clip.pk)
    beyond = Q(subject=clip.subject_id, appearance__name__gt=clip.appearance.name)
    beyond |= Q(subject__code__gt=clip.subject.code)
    found = trials.filter(Q(later, appearance=clip.appearance_id) | beyond)
    return found.order_by("subject__code", "appearance__name", "first_frame", "pk").first()
