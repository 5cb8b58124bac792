"""The pages and commands of tests.benchmarks.site."""

import os
import tempfile
import time
from pathlib import Path
from urllib.request import urlopen

import numpy as np
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation.jobs import jobs
from annotation.models import Coding
from tests.factories import client_of
from tests.routes import addresses

VISITS = int(os.environ.get("FACSLAB_TEST_EXAMPLES", "20"))
SEARCHES = {
    "/studies/{}/": ["q=take7", "stage=pre-filled", "tag=clean&page=2"],
    "/studies/{}/reliability/": ["tag=clean"],
    "/studies/{}/dataset/frames/": ["q=AU24 during B, P or M"],
}


def visited(study):
    """For each route that a lead can read: its p95 in ms, its first visit, and its queries."""
    client = client_of(User.objects.get(username="lead"))
    client.defaults["HTTP_HOST"] = "localhost"
    coding = Coding.objects.filter(clip__study=study, kind="second").select_related("clip__subject").last()
    clip = coding.clip
    values = {"study": study.name, "subject": clip.subject.code, "clip": clip.name, "clip_id": clip.pk}
    values |= {"coding_id": coding.pk, "frame": 1, "member": "coder1", "job_id": study.jobs.last().pk}
    made = {"model_id": study.trainedmodels, "evaluation_id": study.evaluations, "release_id": study.releases}
    values |= {name: things.last().pk for name, things in made.items() if things.exists()}
    listed = dict(addresses({name: [value] for name, value in values.items()}, every=False))
    for route, queries in SEARCHES.items():
        listed |= {f"{route}?{query}": f"{route.format(study.name)}?{query}" for query in queries}
    found = {}
    for route, address in listed.items():
        started = time.perf_counter()
        if client.get(address).status_code != 200:
            continue
        first, times = time.perf_counter() - started, []
        while len(times) < VISITS and sum(times) < 5:
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter()
                client.get(address).getvalue()
                times.append(time.perf_counter() - started)
        found[route] = np.percentile(times, 95) * 1000, first * 1000, len(queries)
    return found


def time_pages(small, large):
    with jobs.without_workers():
        on_small, on_large = visited(small), visited(large)
    print(f"{len(on_large)} routes, slowest first")
    print("   p95 ms     first ms     queries\n" + "small large  " * 3)
    for route, figures in sorted(on_large.items(), key=lambda row: -row[1][0]):
        pairs = zip(on_small.get(route, [np.nan] * 3), figures, strict=True)
        print(*(f"{small:5.0f} {large:5.0f} " for small, large in pairs), route)


def time_commands(installation):
    def report(what, work):
        started = time.perf_counter()
        work()
        print(f"{time.perf_counter() - started:6.1f} s  {what}", flush=True)

    def restart():
        with installation.serving():
            urlopen(f"{installation.url}/accounts/login/").read()

    report("--help", lambda: installation.run("--help"))
    report("serve, to its first page", restart)
    with tempfile.TemporaryDirectory() as scratch:
        for study in ("small", "large"):
            out = Path(scratch, study)
            commands = [
                ("reliability", study),
                ("align", study),
                ("frame", study, "s1/take1", 5, f"{out}.png"),
                *(
                    ("export", study, f"{out}-{f}.csv", "--format", f)
                    for f in ("intervals", "frames", "phonemes")
                ),
                *(("export", study, f"{out}-{f}", "--format", f) for f in ("textgrid", "eaf", "dataset")),
                ("import", study, f"{out}-intervals.csv"),
                ("train", study),
                ("prefill", study),
                *[("evaluate", study)] * (study == "small"),
            ]
            for command in commands:
                report(
                    " ".join(map(str, command)).replace(f"{scratch}/", ""),
                    lambda c=command: installation.run(*c),
                )
        report("backup", lambda: installation.run("backup", Path(scratch, "backup.zip")))
