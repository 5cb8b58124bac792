"""Builds a study of any size in the data folder. All its clips share the media of one generated recording."""

import random
from collections import deque

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from annotation.accounts import accounts
from annotation.coding import editing
from annotation.dataset import index
from annotation.demo.synthetic.script import SENTENCES, make_take
from annotation.demo.synthetic.writing import write_clip
from annotation.domain.labels import Interval, Labels
from annotation.jobs import jobs
from annotation.models import Clip, Coding, Job, Membership
from annotation.models.speech import Source, StoredSpeech
from annotation.recordings import ingest, preparing
from annotation.studies import studies
from tests.benchmarks.generated import bulk_clips
from tests.processes import PASSWORD

CLIPS_A_SUBJECT, EVENTS_A_CLIP, CODERS = 100, 100, 50
UNCODED_SHARE, TWICE_SHARE = 0.1, 0.1


def people():
    if not User.objects.exists():
        lead = accounts.create("lead", PASSWORD)
        User.objects.bulk_create(User(username=f"coder{n}", password=lead.password) for n in range(CODERS))
    return User.objects.order_by("pk")


def invented_labels(chance, take):
    frames, aus = take.clock.frame_count, sorted(take.labels.coded)
    slots = chance.sample([(au, at) for au in aus for at in range(0, frames - 12, 12)], EVENTS_A_CLIP)
    events = [Interval(au, at + chance.randrange(3), at + chance.randrange(4, 10)) for au, at in slots]
    return Labels(frames, tuple(events), take.labels.coded)


def with_slips(chance, labels):
    kept = (
        i._replace(offset=i.offset + chance.randrange(2)) for i in labels.intervals if chance.random() > 0.1
    )
    return Labels(labels.frame_count, tuple(kept), labels.coded)


def build(name, subjects, clips_each=CLIPS_A_SUBJECT):
    lead, *coders = people()
    study, chance = studies.create_study(lead, name), random.Random(0)
    Membership.objects.bulk_create(Membership(study=study, user=coder) for coder in coders)
    take = make_take(0, " ".join(SENTENCES[:4]))
    with jobs.without_workers():
        video = write_clip(settings.HOME / f"{name}.mp4", take)
        model, _ = ingest.add_clip(studies.subject_called(study, "s0"), "recorded", video)
        preparing.finish_ingest([model])
    tags = studies.tags_called(study, ["clean", "challenging"])
    # The same few patterns again and again, since making each anew takes longer than all that is timed.
    patterns = deque(invented_labels(chance, take) for _ in range(97))
    for number in range(subjects):
        subject = studies.subject_called(study, f"s{number}")
        with transaction.atomic():
            clips = _copies(model, subject, clips_each, take)
            Clip.tags.through.objects.bulk_create(
                Clip.tags.through(clip=clip, tag=chance.choice(tags)) for clip in clips
            )
            coded, suggested = [], []
            for clip in clips:
                patterns.rotate()
                first, second = chance.sample(coders, 2)
                if chance.random() < UNCODED_SHARE:
                    suggested.append((clip, patterns[0]))
                    continue
                coded.append(
                    (Coding(clip=clip, coder=first.username, user=first, kind="primary"), patterns[0])
                )
                if chance.random() < TWICE_SHARE:
                    checking = Coding(clip=clip, coder=second.username, user=second, kind="second")
                    coded.append((checking, with_slips(chance, patterns[0])))
            editing.store_imported(None, coded)
            for coding, _ in coded:
                editing.unpack(coding)  # as if it had been made in the editor
            editing.store_suggestions(suggested, "fusion")
            Job.objects.bulk_create(
                Job(
                    kind="prepare_clip",
                    title="Preparing",
                    study=study,
                    clip=clip,
                    queue="media",
                    state="done",
                )
                for clip in clips
            )
    study.subjects.update(allows_sharing=True)
    study.jobs.exclude(state="done").delete()
    Coding.objects.filter(clip__study=study).update(imported=False, active_seconds=300)
    index.rebuild(study)
    return study


def _copies(model, subject, count, take):
    named = [(subject, f"take{number}") for number in range(count)]
    clips = bulk_clips(named, model.frame_count, model.duration, True, take.transcript)
    spoken = {"words": take.speech.words, "phones": take.speech.phones, "source": Source.SYNTHETIC}
    StoredSpeech.objects.bulk_create(
        StoredSpeech(pk=clip.appearance_id, wanted_at=None, **spoken) for clip in clips
    )
    for clip in clips:
        clip.folder.root.symlink_to(model.folder.root, target_is_directory=True)
    return clips
