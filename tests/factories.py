"""Short ways to set up people, clips and codings."""

import shutil
import uuid

from django.contrib.auth.models import User
from django.test import Client

from annotation.coding import editing
from annotation.domain.cuts import said_between
from annotation.domain.excerpts import Excerpt
from annotation.domain.labels import Interval, Labels
from annotation.media import stored
from annotation.models import Coding, Membership
from annotation.recordings import ingest
from annotation.speech import store
from annotation.studies import studies
from tests.processes import PASSWORD


def member(study, name, role="coder"):
    user = User.objects.filter(username=name).first() or User.objects.create_user(name, password=PASSWORD)
    Membership.objects.update_or_create(study=study, user=user, defaults={"role": role})
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def bare_clip(study, subject="s1", name="c1", frames=100, *, shown_in=None, media=None, **fields):
    """A clip with no video, for tests of labels alone. `media` are facts of its recording."""
    key = uuid.uuid4()
    facts = {"frame_count": frames, "duration": frames / 25, "width": 320, "height": 240, "has_sound": False}
    recording = shown_in or study.recordings.create(key=key, sha256=key.hex * 2, **facts | (media or {}))
    owner = studies.subject_called(study, subject)
    clip = ingest.clip_of(recording.appearances.create(key=key, subject=owner, name=name), name, key=key)
    vars(clip).update(fields)
    clip.save()
    return clip


def clip_with(study, folder, name, subject="s1", **media):
    """A clip with a copy of this folder's recording, as it is once ingest has prepared it."""
    facts = {name: getattr(stored.read_facts(folder), name) for name in ("width", "height", "has_sound")}
    clock = stored.read_clock(folder)
    clip = bare_clip(
        study, subject, name, clock.frame_count, media=facts | {"duration": clock.duration} | media
    )
    shutil.copytree(folder.root, clip.folder.root)
    return clip


def excerpt_of(clip, first, last, name="part"):
    """A range of the clip, which is not set aside for it as it is for a trial."""
    excerpt = Excerpt.of(
        stored.read_clock(clip.folder.whole), clip.first_frame + first, clip.first_frame + last
    )
    said = said_between(store.state_of(clip).speech.words, excerpt.start, excerpt.end)
    part = ingest.clip_of(clip.appearance, name, excerpt, transcript=said)
    part.save()
    return part


def submitted(clip, coder, events, kind="primary", **fields):
    """An imported coding of all the study's AUs, from (au, onset, offset, ...) tuples."""
    coding = Coding(clip=clip, coder=coder, kind=kind, **fields)
    labels = Labels(clip.frame_count, tuple(Interval(*event) for event in events), frozenset(clip.study.aus))
    editing.store_imported(None, [(coding, labels)])
    return coding
