"""Measuring each submitted coding once, so that the page only has to add up."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet

from annotation.core.permissions import Actor
from annotation.domain import facs, packing
from annotation.domain.labels import Change, Labels, replay
from annotation.domain.progress import Progress, quiet
from annotation.jobs import jobs
from annotation.models import Coding, Edit, Job, Study, Submission
from annotation.models.jobs import ACTIVE_STATES
from annotation.reliability.pairs import COMPARED_KINDS, shown_before
from models_app.models import Effort
from models_app.work_saved.outcomes import outcome

CODINGS_AT_ONCE = 200
# What a request may measure while someone waits. More is left to a job.
CODINGS_A_REQUEST, FRAMES_A_REQUEST = 20, 100_000
_BY_HAND = (Edit.Kind.EDIT, Edit.Kind.UNDO, Edit.Kind.REDO, Edit.Kind.RESTORE)


def unmeasured(study: Study) -> QuerySet[Submission]:
    return unmeasured_among(Coding.objects.filter(clip__study=study))


def unmeasured_among(codings: QuerySet[Coding]) -> QuerySet[Submission]:
    """Imported labels were not made here, and practice and consensus are other work."""
    made_here = codings.filter(imported=False, kind__in=COMPARED_KINDS)
    measured = Effort.objects.filter(coding=OuterRef("coding"), revision=OuterRef("revision"))
    return Submission.objects.filter(~Exists(measured), coding__in=made_here, is_current=True).order_by("pk")


def catch_up(user: Actor, study: Study) -> Job | None:
    """Measure what has been submitted since the last look. Returns the job, if it takes one."""
    frames = list(unmeasured(study).values_list("frame_count", flat=True)[: CODINGS_A_REQUEST + 1])
    if len(frames) > CODINGS_A_REQUEST or sum(frames) > FRAMES_A_REQUEST:
        own = Job.objects.filter(kind="measure_work", study=study, user=user, state__in=ACTIVE_STATES)
        return own.first() or jobs.enqueue("measure_work", study=study, user=user)
    if frames:
        measure(unmeasured(study))
    return None


def measure(submissions: QuerySet[Submission], progress: Progress = quiet) -> None:
    waiting = list(submissions.values_list("coding", flat=True))
    for start in range(0, len(waiting), CODINGS_AT_ONCE):
        progress(start / len(waiting), f"{start:,} of {len(waiting):,} codings")
        some = waiting[start : start + CODINGS_AT_ONCE]
        efforts = _efforts(some)
        with transaction.atomic():
            Effort.objects.filter(coding__in=some).delete()
            Effort.objects.bulk_create(efforts, ignore_conflicts=True)


def _efforts(codings: Sequence[int]) -> list[Effort]:
    """A coding's group, and the suggestions that it is compared with, are those of its first submission."""
    stored = Submission.objects.filter(coding__in=codings, is_current=True).order_by("pk")
    submissions = list(stored.select_related("coding__clip").defer("coding__clip__transcript"))
    firsts = Submission.objects.filter(coding__in=codings, is_first=True)
    shown = set(firsts.filter(shown_before()).values_list("coding", flat=True))
    log = Edit.objects.filter(
        coding__in=codings,
        coding__submissions__is_current=True,
        revision__lte=F("coding__submissions__revision"),
    )
    edits = dict(log.filter(kind__in=_BY_HAND).order_by().values_list("coding").annotate(Count("pk")))
    prefills = defaultdict(list)
    for coding_id, change in log.filter(kind=Edit.Kind.PREFILL).values_list("coding", "change"):
        prefills[coding_id].append(Change.from_json(change))
    withheld = _suggestions([submission.coding.clip_id for submission in submissions])
    earlier = {effort.coding_id: effort for effort in Effort.objects.filter(coding__in=codings)}
    efforts = []
    for submission in submissions:
        coding, clip = submission.coding, submission.coding.clip
        suggested = withheld.get(clip.pk, Labels(clip.frame_count))
        if (before := earlier.get(coding.pk)) and before.suggested_rows is not None:
            group = Effort.Group(before.group)
            suggested = packing.unpack(before.suggested_rows, clip.frame_count, before.suggested_aus)
        elif coding.assisted_by:
            group = Effort.Group.ASSISTED
            suggested = replace(replay(clip.frame_count, prefills[coding.pk]), coded=suggested.coded)
        elif coding.pk in shown or not suggested.intervals:
            # No coding is assisted where the model suggests nothing, so such clips are no match for them.
            group, suggested = Effort.Group.OTHER, Labels(clip.frame_count)
        else:
            group = Effort.Group.SAMPLED if clip.is_check or clip.unassisted else Effort.Group.OTHER
        efforts.append(_effort(submission, group, edits.get(coding.pk, 0), suggested))
    return efforts


def _suggestions(clips: Sequence[int]) -> dict[int, Labels]:
    """Leaves out those made after the clip was first submitted, when a model may have learned from it."""
    earlier = Submission.objects.filter(
        coding__clip=OuterRef("coding__clip"), coding__kind__in=COMPARED_KINDS, at__lt=OuterRef("at")
    )
    stored = Submission.objects.filter(coding__clip__in=clips, coding__kind=Coding.Kind.SUGGESTION)
    return {
        one.coding.clip_id: one.labels() for one in stored.filter(~Exists(earlier)).select_related("coding")
    }


def _effort(submission: Submission, group: int, edits: int, suggested: Labels) -> Effort:
    coding = submission.coding
    return Effort(
        coding=coding,
        revision=submission.revision,
        group=group,
        active_seconds=coding.active_seconds,
        video_seconds=coding.clip.duration,
        edits=edits,
        seen_share=sum(last - first + 1 for first, last in coding.seen_spans) / submission.frame_count,
        suggested_rows=packing.pack(suggested),
        suggested_aus=facs.in_order(suggested.coded),
        **outcome(suggested, submission.labels())._asdict(),
    )
