"""How long other work holds up a coder's save, for tests.benchmarks.site."""

import multiprocessing
import os
import secrets
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token

from annotation.models import Membership
from annotation.studies import studies
from tests.benchmarks import generated
from tests.remote import Remote, save_steadily

EVENTS, AUS = 1_000_000, generated.AUS[:10]
CLIP_COUNTS = (100, 10_000, 20_000)


def remote_of(installation, user):
    return Remote(installation, token=Token.objects.get_or_create(user=user)[0].key)


def new_study(clip_count, frames):
    study = studies.create_study(None, f"extra-{secrets.token_hex(3)}", [*AUS, "27"])
    subjects = [studies.subject_called(study, f"s{n}") for n in range(min(clip_count, 100))]
    named = [(subjects[n % len(subjects)], f"c{n}") for n in range(clip_count)]
    return study, generated.bulk_clips(named, frames, frames / generated.RATE)


@contextmanager
def coder_saving(installation):
    """Gives a function that runs some work, and prints its time and that of the slowest save meanwhile."""
    study, (clip,) = new_study(1, 100)
    user = Membership.objects.create(study=study, user=User.objects.get(username="coder0")).user
    token = Token.objects.get_or_create(user=user)[0].key
    # In a process of its own, so that it never waits for this one's Python.
    spawn = multiprocessing.get_context("spawn")
    asking, answering = spawn.Pipe()
    coder = spawn.Process(target=save_steadily, args=(installation, token, clip.pk, answering))

    def slowest_save():
        asking.send(None)
        return asking.recv()

    def report(what, work):
        slowest_save()
        started, processor = time.perf_counter(), sum(os.times()[:4])
        work()
        seconds, processor = time.perf_counter() - started, sum(os.times()[:4]) - processor
        print(
            f"{seconds:6.1f} s {processor:6.1f} CPU s, slowest save {slowest_save():5.2f} s  {what}",
            flush=True,
        )

    with installation.serving("--no-workers"):
        coder.start()
        answering.close()
        try:
            yield report
        finally:
            coder.kill()
            coder.join()


def write_table(path, clips, seed):
    random, events_an_au = np.random.default_rng(seed), EVENTS // len(clips) // len(AUS)
    with path.open("w") as file:
        file.write("subject,clip,coder,au,onset,offset\n")
        for clip in clips:
            for au in AUS:
                ends = np.sort(random.choice(clip.frame_count, 2 * events_an_au, replace=False))
                rows = ends.reshape(-1, 2).tolist()
                file.writelines(f"{clip.subject.code},{clip.name},ana,{au},{a},{b}\n" for a, b in rows)


def time_imports(installation, clip_counts=CLIP_COUNTS):
    """A million events, and then a million others in their place. The command has its own process."""
    with tempfile.TemporaryDirectory() as scratch, coder_saving(installation) as report:
        table = Path(scratch, "labels.csv")
        for count in clip_counts:
            study, clips = new_study(count, 5 * EVENTS // count)
            for seed, what in enumerate(("import", "import that replaces them")):
                write_table(table, clips, seed)
                report(f"{what}, {count:,} clips", lambda s=study: installation.run("import", s.name, table))
