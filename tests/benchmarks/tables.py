"""Importing, exporting and exploring a large study: python -m tests.benchmarks.tables [CLIPS]

Each clip has 500 frames and 100 events, so the default of 20,000 clips is 10 million frames and 2 million
rows. Each command runs as its own process. pandas then writes the frame table from memory, for comparison.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from annotation.domain.phones import PHONES
from tests.processes import Installation

FRAMES, EVENTS_AN_AU = 500, 10
AUS = ("6", "12", "17", "18", "20", "22", "24", "25", "26", "27")
PAGES = [
    "/studies/large/dataset/",
    "/studies/large/dataset/?tag=challenging",
    "/studies/large/dataset/frames/?q=AU24 during B, P or M",
    "/studies/large/dataset/frames/?q=25 %2B 26&page=500",
    "/studies/large/releases/",
    "/api/studies/large/dataset/",
    "/api/studies/large/dataset/frames/?q=AU24 during B, P or M",
]


def make_study(clip_count, table):
    from annotation.domain.clock import FrameClock
    from annotation.media import stored
    from annotation.models.speech import Source, StoredSpeech
    from annotation.studies import studies
    from tests.benchmarks.generated import bulk_clips

    study = studies.create_study(None, "large", AUS)
    subjects = [studies.subject_called(study, f"s{n}") for n in range(max(clip_count // 100, 1))]
    clips = bulk_clips([(subjects[n % len(subjects)], f"c{n}") for n in range(clip_count)], FRAMES, 16.7)
    studies.tag_clips(None, study, study.clips.filter(name__endswith="7"), "challenging")
    random = np.random.default_rng(0)

    def phones():
        return [(phone, n / 8, (n + 1) / 8) for n, phone in enumerate(random.choice(PHONES, 120).tolist())]

    words = [("word", n / 2, (n + 1) / 2) for n in range(30)]
    speeches = (
        StoredSpeech(pk=clip.appearance_id, source=Source.FILE, words=words, phones=phones())
        for clip in clips
    )
    StoredSpeech.objects.bulk_create(speeches, batch_size=500)
    with table.open("w") as file:
        file.write("subject,clip,coder,au,onset,offset\n")
        for clip in clips:
            clip.folder.root.mkdir(parents=True)
            np.save(clip.folder.root / stored.CLOCK, FrameClock.steady(FRAMES, 30000 / 1001).edges)
            for au in AUS:
                ends = np.sort(random.choice(FRAMES, 2 * EVENTS_AN_AU, replace=False)).reshape(-1, 2)
                file.writelines(f"{clip.subject},{clip.name},ana,{au},{a},{b}\n" for a, b in ends.tolist())


def time_pages():
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from annotation.coding import editing
    from annotation.dataset import index
    from annotation.models import Coding, Study
    from tests import factories

    study = Study.objects.get()
    started = time.process_time()
    index.rebuild(study)
    print(f"Counting every clip for the dataset page: {time.process_time() - started:.1f} CPU s")
    client = Client(headers={"host": "localhost"})
    client.force_login(factories.member(study, "lead", "lead"))

    def show(title, address, before=lambda: None):
        times = []
        for _ in range(20):
            before()
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                assert client.get(address).status_code == 200
                times.append(1000 * (time.perf_counter() - started))
        median, p95 = np.percentile(times[1:], [50, 95])
        print(f"{title:62} median {median:4.0f} ms, p95 {p95:4.0f} ms, {len(queries)} queries", flush=True)

    for address in PAGES:
        show(address, address)
    coding = Coding.objects.first()
    resubmit = partial(editing.store_imported, None, [(coding, coding.labels())])
    show("The dataset page after a submission", PAGES[0], resubmit)


def measure(installation, title, *arguments):
    started = time.perf_counter()
    _, status, usage = os.wait4(installation.start(*arguments).pid, 0)
    assert status == 0, installation.log.read_text()
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{title:20} {wall:6.1f} s {cpu:6.1f} CPU s {megabytes:6.0f} MB", flush=True)
    return cpu


def pandas_seconds(path):
    """To write as many rows as the table has, a million at a time, not counting the reading."""
    import pandas as pd

    seconds = 0.0
    for chunk in pd.read_csv(path, chunksize=1_000_000):
        started = time.process_time()
        chunk.to_csv(path.with_name("pandas.csv"), index=False)
        seconds += time.process_time() - started
    return seconds


def main(clip_count=20_000):
    with TemporaryDirectory() as name:
        root = Path(name)
        installation, table = Installation(root / "home"), root / "labels.csv"
        installation.run("migrate")
        # In a process of its own, since a child's peak memory starts from its parent's.
        code = f"from tests.benchmarks.tables import *; make_study({clip_count}, Path({str(table)!r}))"
        installation.run("shell", "-c", code)
        print(f"{clip_count * FRAMES:,} frames, {clip_count * EVENTS_AN_AU * len(AUS):,} rows")
        measure(installation, "import", "import", "large", table)
        measure(installation, "import again", "import", "large", table)
        cpu = {
            format: measure(
                installation, f"export {format}", "export", "large", root / format, "--format", format
            )
            for format in ("frames", "intervals", "phonemes", "dataset")
        }
        measure(installation, "export dataset.zip", "export", "large", root / "a.zip", "--format", "dataset")
        timed = installation.run("shell", "-v0", "-c", "from tests.benchmarks.tables import *; time_pages()")
        print(timed.stdout, end="")
        theirs = pandas_seconds(root / "frames")
        print(
            f"pandas' to_csv of the frames: {theirs:.1f} CPU s, {theirs / cpu['frames']:.1f} times the export"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
