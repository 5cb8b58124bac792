"""The 50 coders of tests.benchmarks.site, each saving two edits a second while a model trains."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from django.contrib.auth.models import User
from django.db import connection

from annotation.backups import copies
from annotation.models import Coding
from tests.benchmarks.site_saves import remote_of
from tests.processes import wait_until
from tests.remote import SteadyCoder

SECONDS, EDITS_A_SECOND = 30, 2
# All begin a clip within half a second, on a server that has just started.
STARTING_SECONDS = 3


def time_coders(installation, study):
    lead, *coders = User.objects.order_by("pk")
    Coding.objects.filter(clip__study=study, status__in=["not started", "in progress"]).delete()
    clips = study.clips.exclude(codings__kind="primary").values_list("pk", flat=True)
    copies.take_daily()  # or a worker would take it meanwhile, which happens once a day
    with installation.serving():
        steady = [
            SteadyCoder(remote_of(installation, coder), clip)
            for coder, clip in zip(coders, clips, strict=False)
        ]
        remote = remote_of(installation, lead)
        training = f"jobs/{remote.post(f'studies/{study.name}/models/')['id']}/"
        wait_until(lambda: remote.get(training)["state"] == "running")
        with ThreadPoolExecutor(len(steady)) as pool:
            times = np.array(list(pool.map(_code, steady))) * 1000
        state = remote.get(training)["state"]
        remote.post(f"{training}cancel/")
    print(
        f"{len(steady)} coders on {connection.vendor}, {times.size} edits, no error, training {state}: "
        f"median {np.median(times):.0f} ms, p95 {np.percentile(times, 95):.0f} ms, "
        f"most {times.max():.0f} ms; "
        f"p95 after the start {np.percentile(times[:, STARTING_SECONDS * EDITS_A_SECOND :], 95):.0f} ms"
    )


def _code(coder):
    """Each edit is timed from when it was due, so a server that falls behind cannot hide it."""
    times, first = [], time.perf_counter() + random.Random(coder.coding["id"]).random() / EDITS_A_SECOND
    for due in first + np.arange(SECONDS * EDITS_A_SECOND) / EDITS_A_SECOND:
        time.sleep(max(0, due - time.perf_counter()))
        coder.edit()
        times.append(time.perf_counter() - due)
    return times
