"""Removing a clip, subject or study from the data folder for good.

Files go before the rows that name them, so an erasure that is interrupted can be run again.
"""

import shutil
import time

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.backups import backups, copies
from annotation.consent import bin, withdrawal
from annotation.consent.traces import Thing, Traces
from annotation.core import hooks
from annotation.domain.progress import Progress
from annotation.exports import downloads
from annotation.imports import uploads as label_uploads
from annotation.jobs import jobs, runner
from annotation.models import (
    Appearance,
    Clip,
    IndexEntry,
    Job,
    Recording,
    SpeechEdit,
    StoredSpeech,
    Study,
    Subject,
)
from annotation.models.jobs import ACTIVE_STATES
from annotation.models.speech import Source
from annotation.recordings import ingest, leftovers, storage
from annotation.uploads import uploads

REASON = "Something that it held has been erased."


def erase(thing: Thing, progress: Progress) -> None:
    traces = bin.traces_of(thing)
    with runner.held_back(_jobs_near(traces), progress):
        _erase_derived(traces)
        if traces.withdrawing:
            _erase_shared_video(traces)
        listed = list(traces.recordings)
        for done, recording in enumerate(listed):
            progress(done / len(listed), "Erasing clips")
            _erase_clips(recording, traces.clips.filter(recording=recording))
        traces.subjects.delete()
        type(thing).everything.filter(pk=thing.pk).delete()


def _erase_clips(recording: Recording, clips: QuerySet[Clip]) -> None:
    """An appearance goes with its last clip, and a recording with its last appearance."""
    staying = Clip.everything.filter(recording=recording).exclude(pk__in=clips).values("appearance")
    leaving = recording.appearances.exclude(pk__in=staying)
    storage.prune(recording, leaving=set(leaving.values_list("pk", flat=True)))
    with transaction.atomic():
        Job.objects.filter(clip__in=clips).delete()
        leaving.delete()
        clips.delete()
        Recording.objects.filter(pk=recording.pk, appearances=None).delete()


def _erase_shared_video(traces: Traces) -> None:
    """The others keep their labels. Words that were only guessed from the sound may be anyone's."""
    others = Appearance.objects.filter(recording__in=traces.recordings).exclude(subject__in=traces.subjects)
    with transaction.atomic():
        traces.recordings.filter(erased_at=None).update(erased_at=timezone.now())
        others.update(problem=ingest.ERASED, face_box=None)
        guessed = StoredSpeech.objects.filter(appearance__in=others, source=Source.GUESSED, edited=False)
        SpeechEdit.objects.filter(appearance__in=guessed.values("pk")).delete()
        guessed.delete()
        neutral_there = Subject.everything.filter(neutral_clip__appearance__in=others)
        neutral_there.update(neutral_clip=None, neutral_frame=None)


def forget_history(progress: Progress) -> None:
    """Deleted rows live on in the database's own files and in every copy of it."""
    shutil.rmtree(backups.for_download().parent, ignore_errors=True)
    leftovers.sweep()
    progress(0, "Clearing the database and its copies")
    with connection.cursor() as cursor:
        cursor.execute("VACUUM" if connection.vendor == "sqlite" else "VACUUM FULL")
    copies.start_afresh()
    if connection.vendor == "sqlite":
        empty_log(progress)


def empty_log(progress: Progress) -> None:
    """SQLite does not wait for a checkpoint under way, and after a large VACUUM any commit starts one."""
    with connection.cursor() as cursor:
        while cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            progress(0.9, "Waiting for the database")
            time.sleep(0.1)


def _jobs_near(traces: Traces) -> QuerySet[Job]:
    """All that may be reading or writing these files. Those that would only keep them are cancelled."""
    ended = Q(clip__in=traces.clips) | Q(kind="backup") | Q(study=traces.study, kind="export")
    if not isinstance(traces.thing, Clip):
        ended |= Q(study=traces.study, clip=None, queue=jobs.LEARNING)
    if traces.withdrawing:
        ended |= Q(clip__recording__in=traces.recordings)
    for job in Job.objects.filter(ended, state__in=ACTIVE_STATES):
        jobs.cancel(job)
    return Job.objects.filter(ended | Q(study=traces.study, clip=None))


def _erase_derived(traces: Traces) -> None:
    """Any export, uploaded table or job message of the study may hold any of its clips."""
    study = traces.study
    withdrawal.retire_all_holding(traces, withdrawal.REASON if traces.withdrawing else REASON, erase=True)
    arriving = study.uploads.filter(subject__in=traces.subjects.values("code"))
    if isinstance(traces.thing, Study):
        hooks.run("remove_study_files", study)
        arriving = study.uploads.all()
    for upload in arriving:
        uploads.discard(upload)
    for table in study.label_uploads.all():
        label_uploads.discard(table)
    downloads.discard_all(study)
    IndexEntry.objects.filter(subject__in=traces.clips.values("subject")).delete()
    study.jobs.exclude(state__in=ACTIVE_STATES).delete()
