"""Suggestions that need no labels: python -m tests.benchmarks.suggesting [sheets FOLDER STUDY...]

Without arguments, times them on copies of one drawn clip: 100 clips that arrive together, an hour-long clip,
and the speech report of 2,000 clips. With `sheets`, writes a picture for each rule of what it fires on in
these studies of FACSLAB_HOME, each event beside its subject's neutral face.
"""

import os
import shutil
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import django
import numpy as np

from annotation.demo.synthetic.script import make_take
from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import spans_of
from annotation.media import frame_features, stored
from annotation.media.cropping import read_crops
from annotation.media.points import SHAPE
from models_app.ml.features.measures import NAMED_MEASURES, read_measures
from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.rules.model import Rules
from models_app.ml.methods.rules.neutral import neutral_frame
from tests.media.samples import prepared
from tests.media.tracks import store_points

EVENTS_A_SHEET, COLUMNS = 40, 5


@contextmanager
def timed(title):
    started = time.perf_counter()
    yield
    print(f"{title}: {time.perf_counter() - started:.3f} s")


def add_clips(study, take, folder, count, subjects):
    from annotation import speech
    from tests.factories import bare_clip

    clips = []
    for number in range(count):
        media = {"duration": take.clock.duration, "has_sound": True}
        clips.append(
            bare_clip(study, f"s{number % subjects}", f"c{number}", take.clock.frame_count, media=media)
        )
        shutil.copytree(folder.root, clips[-1].folder.root, copy_function=os.link)
        speech.store_speech(clips[-1], take.speech, speech.Source.SYNTHETIC)
    return clips


def stretch_to_an_hour(clip):
    """With its measures ready, since there is no hour of video to read them from."""
    measures = np.array(read_measures(clip.folder))
    points = np.resize(stored.read_points(clip.folder), (3600 * 30, *SHAPE))
    store_points(clip.folder, points)
    stored.save_array(clip.folder.root / stored.CLOCK, FrameClock.steady(len(points), 30).edges)
    path = frame_features.path_of(clip.folder, NAMED_MEASURES, stored.read_track(clip.folder).stamp)
    stored.save_array(path, np.resize(measures, (len(points), *measures.shape[1:])))
    clip.frame_count, clip.duration = len(points), 3600
    clip.save()


def time_all(home):
    from django.core.management import call_command

    from annotation.coding import editing
    from annotation.domain.progress import quiet
    from annotation.jobs import jobs, runner
    from annotation.studies import studies
    from models_app.prefill import explanations
    from models_app.speech_activity import report
    from tests import factories

    call_command("migrate", verbosity=0)
    take = make_take(0, 0)
    folder = prepared(home / "take", take)
    with jobs.without_workers():
        batch, long, large = (studies.create_study(None, name) for name in ("batch", "long", "large"))
        add_clips(batch, take, folder, 100, 10)
        (hour,) = add_clips(long, take, folder, 1, 1)
        many = add_clips(large, take, folder, 2000, 20)
    stretch_to_an_hour(hour)
    for title, study in (("Suggesting for 100 clips", batch), ("Suggesting for an hour", long)):
        with timed(title):
            assert not runner.finish(study)
    with timed("Reasons for 150 frames of the hour"):
        explanations.explanations_for(factories.member(long, "lead", "lead"), hour, "18", 50_000, 150)
    editing.store_suggestions([(clip, take.labels) for clip in many], "priors")
    with timed("Counting 2,000 clips in the background"):
        report.count_and_keep(large, "suggestions", quiet)
    for study in (batch, batch, large):
        client = factories.client_of(factories.member(study, "lead", "lead"))
        with timed(f"The report page of {study.clips.count():,} clips"):
            answer = client.get(f"/studies/{study}/speech-or-expression/", SERVER_NAME="localhost")
        assert "While speaking" in answer.text


def write_sheets(out, studies):
    from annotation.models import Clip
    from models_app.training.datasets import clip_data_of

    fired = defaultdict(list)
    for recording in clip_data_of(Clip.objects.filter(study__name__in=studies)):
        for method in (Rules, Priors):
            model = method(None, ())
            reading = model.read(recording)
            for au in filter(model.offers, facs.CODES if stored.has_face(recording.folder) else ()):
                chance = reading.probability(au)
                peaks = [
                    first + int(chance[first : last + 1].argmax()) for first, last in spans_of(chance >= 0.5)
                ]
                fired[f"{method.__name__.lower()}-{au}"] += [(recording, peak) for peak in peaks]
    out.mkdir(parents=True, exist_ok=True)
    for name, events in fired.items():
        print(f"{name}: {len(events)} events")
        if tiles := [tile(*event) for event in events[:: len(events) // EVENTS_A_SHEET + 1]]:
            tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % COLUMNS)
            rows = [np.hstack(tiles[first : first + COLUMNS]) for first in range(0, len(tiles), COLUMNS)]
            cv2.imwrite(str(out / f"{name}.png"), np.vstack(rows)[..., ::-1])


def tile(recording, frame):
    places = neutral_frame(recording), (recording.folder, frame)
    pair = np.hstack([next(read_crops(folder, "face", 150, at, at)) for folder, at in places])
    return cv2.putText(
        pair, f"{recording.key} {frame}", (2, 12), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (255, 255, 0)
    )


def main(command="", out="", *studies):
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    if command == "sheets":
        django.setup()
        return write_sheets(Path(out), studies)
    with TemporaryDirectory() as home:
        os.environ.update(FACSLAB_HOME=home, FACSLAB_DATABASE_URL="", FACSLAB_BROKER_URL="")
        django.setup()
        return time_all(Path(home))


if __name__ == "__main__":
    main(*sys.argv[1:])
