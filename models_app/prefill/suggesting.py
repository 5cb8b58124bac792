"""Renewing suggestions by themselves, when a clip is tracked or aligned or a neutral frame is chosen."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.domain import facs
from annotation.media.stored import is_tracked
from annotation.models import Clip, Coding, Job, Study
from annotation.models.jobs import ACTIVE_STATES
from models_app.prefill import prefill
from models_app.speech_activity.lane import teachers
from models_app.training import datasets

# Well within the parameters that SQLite takes in one query.
MAX_CLIPS_A_JOB = 2000


@transaction.atomic
def take_over_waiting(job: Job) -> list[int]:
    """The ids of this job's clip and of those that wait behind it, whose own jobs are removed.

    They are written on this job, so none is lost when its process dies.
    """
    waiting = Job.objects.filter(kind=job.kind, study=job.study, state=Job.State.WAITING)
    taken = dict(
        waiting.filter(clip__isnull=False).select_for_update().values_list("pk", "clip")[:MAX_CLIPS_A_JOB]
    )
    waiting.filter(pk__in=taken).delete()
    job.arguments = {
        "clips": sorted({job.clip_id, *job.arguments.get("clips", ()), *taken.values()} - {None})
    }
    job.clip = None
    job.save(update_fields=["arguments", "clip"])
    return job.arguments["clips"]


def outdated_by(study: Study, clip_ids: list[int]) -> list[Clip]:
    """These clips, and the others whose suggestions rest on them. A clip still to be tracked waits."""
    changed = study.clips.filter(pk__in=clip_ids)
    # A subject's first clips decide which frame is neutral, and what range the face has.
    first = datasets.first_clips(set(changed.values_list("subject", flat=True)))
    wanted = Q(pk__in=clip_ids) | Q(subject__in={c.subject_id for c in first if c.pk in set(clip_ids)})
    if teachers(study).filter(pk__in=clip_ids).exists():
        wanted |= Q(pk__in=_without_speech_lane(study))
    preparing = Job.objects.filter(
        clip__appearance=OuterRef("appearance"), kind="prepare_clip", state__in=ACTIVE_STATES
    )
    clips = prefill.open_clips(study).filter(wanted).annotate(preparing=Exists(preparing))
    return [clip for clip in clips if not clip.preparing or is_tracked(clip.folder)]


def _without_speech_lane(study: Study) -> QuerySet:
    """Silent clips that were suggested before the study had phonemes to learn from."""
    silent = Coding.objects.filter(
        clip__study=study, clip__recording__has_sound=False, clip__appearance__problem=""
    )
    suggested = silent.filter(kind=Coding.Kind.SUGGESTION)
    return suggested.exclude(coded_aus__icontains=f'"{facs.SPEECH}"').values("clip")


def is_renewing(clip: Clip) -> bool:
    """Whether new suggestions for the clip are on their way."""
    active = Job.objects.filter(kind="suggest", study=clip.study_id, state__in=ACTIVE_STATES)
    taken = active.filter(clip=None).values_list("arguments", flat=True)
    own = clip.jobs.filter(kind__in=("prepare_clip", "track_face", "suggest"), state__in=ACTIVE_STATES)
    return own.exists() or any(clip.pk in found.get("clips", ()) for found in taken)
