"""The index behind the dataset page: arrays for each subject, counted again when their sources change.

Nothing has to tell the index of a change. Each subject's arrays carry a stamp of what they were made from.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, F, Max, Sum

from annotation.core.permissions import Actor
from annotation.dataset.counting import Counted, entries_of
from annotation.domain.progress import Progress, part, quiet
from annotation.exports.selection import select
from annotation.jobs import jobs
from annotation.models import Clip, Coding, IndexEntry, Job, SpeechEdit, Study, Subject
from annotation.models.jobs import ACTIVE_STATES

# Raise it when the arrays change in layout or meaning.
_VERSION = 2
# So much is counted within the request, sooner than a worker would pick the job up.
AT_ONCE_CLIPS, AT_ONCE_FRAMES = 300, 300_000


class _Stamp(NamedTuple):
    data: bytes = b""
    codings: int = 0
    frames: int = 0


def _scrambled(field: str) -> Sum:
    """A sum of ids that differs for other ids with the same total."""
    return Sum(F(field) * F(field) % 2_147_483_647)


def _stamps(study: Study) -> dict[int, _Stamp]:
    """For the subjects who have curated labels. Revisions only rise, so their sum shows any change."""
    codings = Coding.objects.filter(clip__study=study).curated()
    labels = codings.values_list("clip__subject").annotate(
        count=Count("pk"), frames=Sum("clip__frame_count"), ids=_scrambled("pk"), revisions=Sum("revision")
    )
    edits = SpeechEdit.objects.filter(appearance__subject__study=study).values_list("appearance__subject")
    tagged = Clip.tags.through.objects.filter(tag__study=study).values_list("clip__subject")
    speech, tags = dict(edits.annotate(newest=Max("pk"))), dict(tagged.annotate(ids=_scrambled("pk")))
    stamps = {}
    for subject, count, frames, ids, revisions in labels:
        sources = _VERSION, study.aus, count, ids, revisions, speech.get(subject), tags.get(subject)
        stamps[subject] = _Stamp(repr(sources).encode(), count, frames)
    return stamps


def _outdated(study: Study) -> dict[int, _Stamp]:
    wanted = _stamps(study)
    stored = {subject: entries["stamp"] for subject, entries in read(study, ["stamp"]).items()}
    return {
        subject: stamp
        for subject in sorted(wanted.keys() | stored.keys())
        if (stamp := wanted.get(subject, _Stamp())).data != stored.get(subject)
    }


def catch_up(user: Actor, study: Study) -> Job | None:
    """Bring the index up to date, or return the job that is doing so."""
    outdated = _outdated(study)
    stamps = outdated.values()
    if sum(s.codings for s in stamps) <= AT_ONCE_CLIPS and sum(s.frames for s in stamps) <= AT_ONCE_FRAMES:
        _count(study, outdated, quiet)
        return None
    active = study.jobs.filter(kind="index_dataset", user=user, state__in=ACTIVE_STATES).first()
    return active or jobs.enqueue("index_dataset", study=study, user=user)


def rebuild(study: Study, progress: Progress = quiet) -> None:
    _count(study, _outdated(study), progress)


def _count(study: Study, outdated: dict[int, _Stamp], progress: Progress) -> None:
    """A stamp is older than the labels read after it, so a change meanwhile leaves the subject outdated."""
    for done, (subject, stamp) in enumerate(outdated.items()):
        step = part(progress, done / len(outdated), (done + 1) / len(outdated))
        entries = _entries(study, subject, step) | {"stamp": stamp.data} if stamp.data else {}
        with transaction.atomic():
            if Subject.everything.select_for_update().filter(pk=subject).first():
                IndexEntry.objects.filter(subject=subject).delete()
                IndexEntry.objects.bulk_create(
                    IndexEntry(subject_id=subject, name=name, data=data) for name, data in entries.items()
                )


def _entries(study: Study, subject: int, progress: Progress) -> dict[str, bytes]:
    clips = Clip.objects.filter(subject=subject)
    tags = defaultdict(list)
    for clip_id, tag in Clip.tags.through.objects.filter(clip__in=clips).values_list("clip", "tag"):
        tags[clip_id].append(tag)
    selection = select(None, study, "curated", clips)
    framed = selection.framed(lambda done, _: progress(done, ""))
    pairs = zip(selection.clips, framed, strict=True)
    return entries_of((Counted(clip.pk, tags[clip.pk], one) for (clip, _), one in pairs), study.aus)


def read(study: Study, names: Collection[str], subject: Subject | None = None) -> dict[int, dict[str, bytes]]:
    """By subject id. One query, so that a subject's entries all come from the same counting."""
    subjects = [subject] if subject else Subject.everything.filter(study=study)
    entries = IndexEntry.objects.filter(subject__in=subjects, name__in=names)
    found: dict[int, dict[str, bytes]] = defaultdict(dict)
    for subject_id, name, data in entries.values_list("subject", "name", "data"):
        found[subject_id][name] = bytes(data)
    return dict(found)
