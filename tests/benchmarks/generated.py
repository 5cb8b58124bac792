"""Studies of generated labels with no media, for timing reports and the pages of a lab."""

import os
import time
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import django
import numpy as np
from django.core.management import call_command

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.media import stored

AUS = facs.in_order(code for code in facs.CODES if code.isdigit())[:30]
RATE = 30
FRAMES_AN_EVENT = 324


@contextmanager
def site(home=None):
    """Django on a data folder: the one given, which is kept, or else one that is thrown away."""
    with TemporaryDirectory() as scratch:
        os.environ.update(FACSLAB_HOME=home or scratch, FACSLAB_DATABASE_URL="", FACSLAB_BROKER_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
        django.setup()
        call_command("migrate", verbosity=0)
        yield


def versions(random, frames, count=2):
    """Packed labels of coders who differ by a few frames at each end, and overlook a tenth of the events."""
    slots = np.arange(0, frames - 107, 108)
    lanes, slot = np.nonzero(random.random((len(AUS), len(slots))) < 108 / FRAMES_AN_EVENT / 0.9)
    onsets = slots[slot] + random.integers(4, 50, len(slot))
    offsets = onsets + random.integers(8, 50, len(slot))
    for _ in range(count):
        rows = np.zeros(len(slot), packing.ROW)
        rows["au"] = np.array([packing.au_number(au) for au in AUS])[lanes]
        rows["onset"], rows["offset"] = (
            ends + random.integers(-4, 5, len(slot)) for ends in (onsets, offsets)
        )
        rows["intensity"], rows["apex"] = random.integers(1, 6, len(slot)), -1
        yield rows[random.random(len(slot)) < 0.9].tobytes()


def bulk_clips(named, frame_count, duration, has_sound=False, transcript=""):
    """A recording, an appearance and a clip for each (subject, name), without files."""
    from annotation.models import Appearance, Clip, Recording
    from annotation.recordings import ingest

    facts = {
        "frame_count": frame_count,
        "duration": duration,
        "width": 480,
        "height": 360,
        "has_sound": has_sound,
    }
    recordings = Recording.objects.bulk_create(
        Recording(study=subject.study, **facts) for subject, _ in named
    )
    appearances = Appearance.objects.bulk_create(
        Appearance(key=recording.key, recording=recording, subject=subject, name=name)
        for recording, (subject, name) in zip(recordings, named, strict=True)
    )
    return Clip.objects.bulk_create(
        ingest.clip_of(one, one.name, transcript=transcript) for one in appearances
    )


def make_study(name, subject_count, clip_count, frames):
    from annotation.studies import studies
    from tests.factories import member

    study = studies.create_study(None, name, AUS)
    subjects = [studies.subject_called(study, f"s{n}") for n in range(subject_count)]
    bulk_clips([(subjects[n % subject_count], f"c{n}") for n in range(clip_count)], frames, frames / RATE)
    member(study, "lead", "lead")
    return study


def give_clocks(clips):
    for clip in clips:
        clip.folder.root.mkdir(parents=True)
        np.save(clip.folder.root / stored.CLOCK, FrameClock.steady(clip.frame_count, RATE).edges)


def submit(labelled, frames):
    """Stores what reports read for each (coding, packed labels), and not the editor's rows."""
    from django.db.models.functions import Now

    from annotation.models import Coding, Submission

    Coding.objects.filter(status="submitted", submitted_at=None).update(submitted_at=Now())
    snapshot = {"revision": 1, "is_first": True, "frame_count": frames, "coded_aus": AUS}
    Submission.objects.bulk_create(
        (
            Submission(coding=coding, coder=coding.coder, user_id=coding.user_id, rows=rows, **snapshot)
            for coding, rows in labelled
        ),
        batch_size=500,
    )


def client_called(name):
    from django.contrib.auth.models import User
    from django.test import Client

    client = Client(SERVER_NAME="localhost")
    client.force_login(User.objects.get(username=name))
    return client


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result
