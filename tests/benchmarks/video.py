"""Speed and memory of ingest, tracking and stills: python -m tests.benchmarks.video [PART...] [--video FILE]

The parts are tracking, ingest, jumps and hour. `ingest` needs ffmpeg on the PATH, as its yardstick.
`hour` takes most of an hour on two cores, and 20 GB of disk.
"""

import argparse
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from annotation.demo.synthetic.face import draw_frames
from annotation.demo.synthetic.script import make_take
from annotation.demo.synthetic.voice import speak
from annotation.media import pieces, stored
from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.stills import stills
from annotation.media.tracking import track
from tests.media.samples import indexed, prepared

RATE, FRAMES = 60000 / 1001, 600
YARDSTICKS = (
    "-c:v libx264 -preset veryfast -crf 23 -g 30 -c:a aac",
    "-vf scale=-2:720 -c:v libx264 -preset veryfast -crf 23 -g 30 -c:a aac",
)


@contextmanager
def timed(title, frames=None):
    """Yields a list that afterwards holds the wall and CPU seconds, children included."""
    taken, wall, cpu = [], time.perf_counter(), sum(os.times()[:4])
    yield taken
    taken += [time.perf_counter() - wall, sum(os.times()[:4]) - cpu]
    pace = f", {frames / taken[1]:.0f} frames a CPU second" if frames else ""
    print(f"{title}: {taken[0]:.1f} s, {taken[1]:.1f} s of CPU{pace}", flush=True)


def write_camera_video(path):
    """1080p at 59.94 frames a second, with sensor noise, at 12 Mbit/s and a key frame every 250."""
    take = make_take(0, 0, RATE)
    noise = np.random.default_rng(0).integers(0, 8, (1140, 1920, 3), np.uint8)
    sound = np.resize(speak(take, SOUND_RATE), round(FRAMES / RATE * SOUND_RATE))
    x264 = {"preset": "superfast", "b": "12M", "g": "250", "sc_threshold": "0"}
    with encoding(path, (1920, 1080), np.arange(FRAMES + 1) / RATE, [sound], x264) as encoder:
        for number, drawn in enumerate(islice(cycle(draw_frames(take)), FRAMES)):
            picture = cv2.resize(cv2.copyMakeBorder(drawn, 0, 0, 80, 80, cv2.BORDER_REPLICATE), (1920, 1080))
            grain = noise[number * 23 % 60 :][:1080]
            encoder.add(av.VideoFrame.from_ndarray(cv2.add(picture, grain), "rgb24"))
    return path


def write_hour(video, path):
    """The same packets over and over."""
    with av.open(str(video)) as source, av.open(str(path), "w") as target:
        seconds = source.duration / av.time_base + 0.05
        streams = [target.add_stream_from_template(stream) for stream in source.streams]
        for lap in range(int(3600 / seconds) + 1):
            with av.open(str(video)) as again:
                for packet in (packet for packet in again.demux() if packet.size):
                    shift = round(lap * seconds / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = streams[packet.stream.index]
                    target.mux(packet)
    return path


def tracking(scratch, video):
    folder = prepared(scratch, make_take(0, " ".join(["bob sees two sheep"] * 20)))
    count = stored.read_facts(folder).frame_count
    with timed("Decoding and tracking, 480x360", count) as taken:
        track(folder)
    print(f"Cores in use: {taken[1] / taken[0]:.1f} of {os.cpu_count()}")


def ingest(scratch, video):
    with timed("Full ingest with tracking") as ours:
        folder = indexed(scratch, video)
        track(folder)
    for options in YARDSTICKS:
        command = ["ffmpeg", "-v", "error", "-y", "-i", video, *options.split(), scratch / "plain.mp4"]
        with timed(f"ffmpeg {options}") as plain:
            subprocess.run(command, check=True)
        print(f"  Ingest to that: {ours[0] / plain[0]:.2f} by the clock, {ours[1] / plain[1]:.2f} by CPU")


def jumps(scratch, video):
    folder = indexed(scratch, video)
    time_jumps("from the original", folder, 1280, 8)
    with timed("Making the copy for playback", stored.read_facts(folder).frame_count):
        size = sum(len(pieces.piece(folder, number, 10**10)) for number in range(pieces.count(folder)))
    print(f"It takes {60 * size / 1e6 / stored.read_clock(folder).duration:.0f} MB a minute")
    for width in (960, 1280, 1920):
        time_jumps("from the copy", folder, width, 60)


def time_jumps(title, folder, width, count):
    taken = []
    for frame in np.random.default_rng(width + count).permutation(stored.read_facts(folder).frame_count)[
        :count
    ]:
        started = time.perf_counter(), time.process_time()
        stills(folder, int(frame), 1, 10**9, width=width)
        taken.append((time.perf_counter() - started[0], time.process_time() - started[1]))
    wall, cpu = 1000 * np.median(taken, 0)
    print(f"One still {width} wide, {title}: median {wall:.0f} ms, {cpu:.0f} ms of CPU", flush=True)


def hour(scratch, video):
    long = write_hour(video, scratch / "hour.mp4")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        fresh.submit(_add_hour, scratch, long).result()


def _add_hour(scratch, long):
    import django
    from django.core.management import call_command

    os.environ.update(FACSLAB_HOME=str(scratch / "home"), DJANGO_SETTINGS_MODULE="project.settings")
    os.environ.update(FACSLAB_DATABASE_URL="", FACSLAB_BROKER_URL="")
    django.setup()
    from annotation.recordings import ingest, preparing
    from annotation.studies import studies

    call_command("migrate", verbosity=0)
    subject = studies.subject_called(studies.create_study(None, "hour"), "s1")
    with timed(f"Copying an hour of {long.stat().st_size / 1e9:.1f} GB in and making it codable"):
        clip, _ = ingest.add_clip(subject, "hour", long)
    _print_peak("by then")

    with timed("Tracking it"):
        preparing.prepare(clip)
    _print_peak("in all")


def _print_peak(when):
    # Linux only. getrusage would count the peak of the parent too.
    kilobytes = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    print(f"Peak memory {when}: {int(kilobytes) / 1000:.0f} MB", flush=True)


def main():
    parts = {part.__name__: part for part in (tracking, ingest, jumps, hour)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--video", type=Path, help="your own recording, in place of a drawn one")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        needed = asked.parts != ["tracking"]
        video = asked.video or (write_camera_video(Path(scratch, "camera.mp4")) if needed else None)
        for name in asked.parts:
            with tempfile.TemporaryDirectory(dir=scratch) as own:
                parts[name](Path(own), video)


if __name__ == "__main__":
    main()
