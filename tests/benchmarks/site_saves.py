"""How long other work holds up a coder's save, for tests.benchmarks.site."""

import secrets
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token

from annotation.models import Membership
from annotation.studies import studies
from tests.benchmarks import generated
from tests.remote import Remote, SteadyCoder

SAVES_A_SECOND = 20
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
    user, waits, done = User.objects.get(username="coder0"), [], threading.Event()
    Membership.objects.create(study=study, user=user)

    def save_steadily():
        while not done.wait(1 / SAVES_A_SECOND):
            started = time.perf_counter()
            coder.edit()
            waits.append(time.perf_counter() - started)

    def report(what, work):
        first, started, processor = len(waits), time.perf_counter(), time.thread_time()
        work()
        seconds, processor, last = time.perf_counter() - started, time.thread_time() - processor, len(waits)
        while len(waits) == last and not saving.done():
            time.sleep(0.01)
        print(
            f"{seconds:6.1f} s {processor:6.1f} CPU s, slowest save {max(waits[first:]):5.2f} s  {what}",
            flush=True,
        )

    with installation.serving("--no-workers"), ThreadPoolExecutor() as pool:
        coder = SteadyCoder(remote_of(installation, user), clip.pk)
        saving = pool.submit(save_steadily)
        try:
            yield report
        finally:
            done.set()
            saving.result()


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
