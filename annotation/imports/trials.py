"""Trial logs among an import's files, and labels for a recording that has trials."""

from collections import defaultdict
from collections.abc import Sequence

from annotation.imports.files import Read
from annotation.models import Clip, Study
from annotation.trials import placing, wholes
from annotation.trials.log import Log
from annotation.trials.planning import Trial


def is_log(read: Read) -> bool:
    return isinstance(read.found.other, Log)


def logged_trials(study: Study, reads: Sequence[Read]) -> list[Trial]:
    logs = [read.found.other for read in reads if is_log(read)]
    return placing.trials_in(study, logs) if logs else []


def trials_within(clips: Sequence[Clip]) -> dict[Clip, list[Clip]]:
    """For each of the clips that has been set aside, those that stand in its place."""
    live = defaultdict(list)
    for clip in (clip for clip in clips if not clip.is_divided):
        live[clip.appearance_id].append(clip)
    return {
        outer: [clip for clip in live[outer.appearance_id] if wholes.holds(outer, clip)]
        for outer in clips
        if outer.is_divided
    }
