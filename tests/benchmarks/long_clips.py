"""A data folder with a minute and an hour of numbered 1080p video, for the editor's benchmark.

Encoding an hour would take hours, so one lap of five seconds goes through ingest, and its packets,
pieces for playback and face poses are then repeated. Frame n shows the number n % LAP.
"""

import io
import os
import tempfile
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from annotation.demo.synthetic.face import draw_frames
from annotation.demo.synthetic.script import make_take
from annotation.demo.synthetic.voice import speak
from annotation.domain.facs import PRESETS
from annotation.domain.labels import Change, Interval
from annotation.domain.speech import Segment, Speech
from annotation.media import pieces, stored
from annotation.media.encoding import SOUND_RATE, encoding, fragment
from annotation.media.points import SHAPE, write_track
from annotation.media.tracking import track
from tests.media.samples import indexed
from tests.numbered import stamp, write_numbered

RATE, LAP, SIZE = 60000 / 1001, 300, (1920, 1080)
STUDY, CODER, EVENTS = "speed", "ana", 10_000
TAKE = make_take(0, 0, RATE)


def write_lap(path, grain, size, rate):
    """A key frame every 250. With grain it has a camera's 12 Mbit/s, at which an hour would fill a disk."""
    noise = np.random.default_rng(0).integers(0, grain + 1, (1140, 1920, 3), np.uint8)
    sound = np.resize(speak(TAKE, SOUND_RATE), round(LAP / rate * SOUND_RATE))
    bits = {"b": "12M" if size == SIZE else "5M"} if grain else {}
    x264 = {"preset": "superfast", "g": "250", "sc_threshold": "0", **bits}
    with encoding(path, size, np.arange(LAP + 1) / rate, [sound], x264) as encoder:
        for number, drawn in enumerate(islice(cycle(draw_frames(TAKE)), LAP)):
            picture = cv2.resize(cv2.copyMakeBorder(drawn, 0, 0, 80, 80, cv2.BORDER_REPLICATE), size)
            picture = stamp(cv2.add(picture, noise[number * 23 % 60 :][: size[1], : size[0]]), number)
            encoder.add(av.VideoFrame.from_ndarray(picture, "rgb24"))
    return path


def repeat(video, laps, rate, path):
    with av.open(str(video)) as source, av.open(str(path), "w", "mp4") as target:
        streams = [target.add_stream_from_template(stream) for stream in source.streams]
        packets = [
            (bytes(p), p.stream.index, p.pts, p.duration, p.time_base, p.is_keyframe)
            for p in source.demux()
            if p.size and 0 <= p.pts * p.time_base < LAP / rate - 1e-3
        ]
        for lap in range(laps):
            for data, stream, pts, duration, tick, is_key in packets:
                packet = av.Packet(data)
                packet.stream, packet.time_base, packet.is_keyframe = streams[stream], tick, is_key
                packet.pts = packet.dts = pts + round(lap * LAP / rate / tick)
                packet.duration = duration
                target.mux(packet)
    return path


def made_ahead(folder):
    """Where the pieces wait that a clip from the queue has in the cache."""
    return folder.cache.parent.with_name("made-ahead") / folder.cache.name


def repeat_pieces(lap, rate, folder):
    made_ahead(folder).mkdir(parents=True)
    for number in range(per_lap := pieces.count(lap)):
        with av.open(io.BytesIO(pieces.piece(lap, number, 10**9))) as source:
            stream = source.streams.video[0]
            packets = [(bytes(p), p.pts, p.is_keyframe) for p in source.demux() if p.size]
            for at in range(number, pieces.count(folder), per_lap):
                path = made_ahead(folder) / pieces.path_of(folder, at).name
                with path.open("wb") as file, fragment(file) as target:
                    copy = target.add_stream_from_template(stream)
                    for data, pts, is_key in packets:
                        packet = av.Packet(data)
                        packet.stream, packet.time_base, packet.is_keyframe = copy, stream.time_base, is_key
                        packet.pts = packet.dts = pts + round(at // per_lap * LAP / rate / stream.time_base)
                        packet.duration = round(1 / rate / stream.time_base)
                        target.mux(packet)


def add_long_clip(subject, name, laps, grain, size=SIZE, rate=RATE):
    from annotation import speech
    from annotation.recordings import ingest

    with tempfile.TemporaryDirectory() as scratch:
        lap = indexed(Path(scratch), write_lap(Path(scratch, "lap.mp4"), grain, size, rate))
        track(lap)
        clip, _ = ingest.add_clip(subject, name, repeat(lap.original, laps, rate, Path(scratch, "long.mp4")))
        repeat_pieces(lap, rate, clip.folder)
        root = clip.folder.root
        np.save(root / stored.POSES, np.tile(np.load(lap.root / stored.POSES), (laps, 1)))
        # The editor reads only the poses, so the points are left out.
        every = np.ones(laps * LAP, bool)
        write_track(root / stored.TRACK, every, "", lambda rows: np.full((len(rows), *SHAPE), np.nan, "f4"))

    def spoken(tier):
        starts = np.arange(0, clip.duration - TAKE.clock.duration, TAKE.clock.duration).tolist()
        return tuple(Segment(label, at + start, at + end) for at in starts for label, start, end in tier)

    said = Speech(spoken(TAKE.speech.words), spoken(TAKE.speech.phones))
    speech.store_speech(clip, said, speech.Source.SYNTHETIC)
    return clip


def add_events(coder, clip, count):
    from annotation.coding import checkout, editing

    random, aus = np.random.default_rng(0), clip.study.aus
    room = clip.frame_count * len(aus) // count - 1
    onsets = (
        (aus[n % len(aus)], n // len(aus) * room + int(random.integers(room // 2))) for n in range(count)
    )
    events = tuple(Interval(au, onset, onset + int(random.integers(room // 3))) for au, onset in onsets)
    coding = checkout.open_clip(coder, clip)
    editing.edit(coder, coding, editing.Ticket(coding.revision), Change(add=events))


def fill(home):
    """Make the clips minute, hour, usual (720p30) and variable-rate of s1, unless an earlier run has."""
    import django
    from django.core.management import call_command

    os.environ.update(FACSLAB_HOME=str(home), DJANGO_SETTINGS_MODULE="project.settings")
    os.environ.update(FACSLAB_DATABASE_URL="", FACSLAB_BROKER_URL="")
    django.setup()
    from annotation.jobs import jobs
    from annotation.models import Study
    from annotation.recordings import ingest, preparing
    from annotation.studies import studies
    from tests import factories

    call_command("migrate", verbosity=0)
    if Study.objects.exists():
        return
    with jobs.without_workers(), tempfile.TemporaryDirectory() as scratch:
        study = studies.create_study(None, STUDY, aus=list(PRESETS["Emotion"]))
        subject, coder = studies.subject_called(study, "s1"), factories.member(study, CODER)
        add_events(coder, add_long_clip(subject, "minute", 12, grain=7), EVENTS // 60)
        add_events(coder, add_long_clip(subject, "hour", 720, grain=0), EVENTS)
        add_long_clip(subject, "usual", 18, grain=7, size=(1280, 720), rate=30)
        uneven = write_numbered(Path(scratch, "uneven.mp4"), "variable-rate", LAP // 2, SIZE)
        preparing.prepare(ingest.add_clip(subject, "variable-rate", uneven)[0])
