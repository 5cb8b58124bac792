"""Removing a clip, subject or study from the data folder for good.

Files go before the rows that name them, so an erasure that is interrupted can be run again.
"""

import shutil
import time

from django.db import connection
from django.db.models import Q, QuerySet

from annotation.backups import backups, copies
from annotation.consent import bin, withdrawal
from annotation.core import hooks
from annotation.domain.progress import Progress
from annotation.exports import downloads
from annotation.imports import uploads as label_uploads
from annotation.jobs import jobs, runner
from annotation.media import stored
from annotation.models import Clip, IndexEntry, Job, Study, Subject
from annotation.models.jobs import ACTIVE_STATES
from annotation.releases import using as releases
from annotation.uploads import uploads


def erase(thing: bin.Thing, progress: Progress) -> None:
    clips = Clip.everything.filter(**{"pk" if isinstance(thing, Clip) else bin.kind_of(thing): thing.pk})
    _stop_work_on(thing, clips)
    if not isinstance(thing, Clip):
        _erase_derived(thing)
    IndexEntry.objects.filter(subject__in=clips.values("subject")).delete()
    listed = list(clips)
    for done, clip in enumerate(listed):
        progress(done / len(listed), "Erasing clips")
        stored.remove(clip.folder)
        clip.jobs.all().delete()
        clip.delete()
    type(thing).everything.filter(pk=thing.pk).delete()


def forget_history(progress: Progress) -> None:
    """Deleted rows live on in the database's own files and in every copy of it."""
    shutil.rmtree(backups.for_download().parent, ignore_errors=True)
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


def _stop_work_on(thing: bin.Thing, clips: QuerySet[Clip]) -> None:
    study = bin.study_of(thing)
    concerned = Q(clip__in=clips)
    if not isinstance(thing, Clip):
        concerned |= Q(study=study, clip=None, queue=jobs.LEARNING) | Q(kind="backup")
    active = list(Job.objects.filter(concerned, state__in=ACTIVE_STATES))
    for job in active:
        jobs.cancel(job)
    if any(job.state == Job.State.RUNNING for job in active):
        # Until it has noticed, a cancelled job goes on writing files.
        time.sleep(3 * runner.BEAT_SECONDS)


def _erase_derived(thing: Subject | Study) -> None:
    """Any export, uploaded table or job message of the study may hold any of its subjects."""
    study = bin.study_of(thing)
    arriving = study.uploads.all()
    if isinstance(thing, Subject):
        withdrawal.retire_all_holding(thing, erase=True)
        arriving = arriving.filter(subject=thing.code)
    else:
        hooks.run("remove_study_files", study)
        for release in study.releases.all():
            releases.retire(None, release, "", erase=True)
    for upload in arriving:
        uploads.discard(upload)
    for table in study.label_uploads.all():
        label_uploads.discard(table)
    downloads.discard_all(study)
    study.jobs.exclude(state__in=ACTIVE_STATES).delete()
