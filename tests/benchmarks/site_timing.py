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
MAX_SECONDS = VISITS / 4
SEARCHES = {
    "/studies/{}/": ["q=take7", "stage=pre-filled", "tag=clean&page=2"],
    "/studies/{}/reliability/": ["tag=clean"],
    "/studies/{}/results/": ["combine=6%2B12&rows=clips&bin_s=1"],
    "/api/studies/{}/results/table.csv": ["wide=1"],
    "/studies/{}/dataset/frames/": ["q=AU24 during B, P or M"],
}


def visited(study, visitor):
    """For each route that they can read: its p95, its processor time, its first visit's, and its queries."""
    client = client_of(User.objects.get(username=visitor))
    client.defaults["HTTP_HOST"] = "localhost"
    # A study without videos cannot show frames.
    client.raise_request_exception = False
    seconds = Coding.objects.filter(clip__study=study, kind="second", status="submitted")
    coding = seconds.select_related("clip__subject").last()
    clip = coding.clip
    values = {"study": study.name, "subject": clip.subject.alias, "clip": clip.alias, "clip_id": clip.pk}
    values |= {
        "coding_id": coding.pk,
        "frame": 1,
        "member": "coder1",
        "name": "25",
        "report_file": "table.csv",
    }
    if visitor == "lead":
        values |= {"subject": clip.subject.code, "clip": clip.name}
    made = {
        "job_id": study.jobs,
        "model_id": study.trainedmodels,
        "evaluation_id": study.evaluations,
        "release_id": study.releases,
    }
    values |= {name: things.last().pk for name, things in made.items() if things.exists()}
    listed = dict(addresses({name: [value] for name, value in values.items()}, every=False))
    for route, queries in SEARCHES.items():
        listed |= {f"{route}?{query}": f"{route.format(study.name)}?{query}" for query in queries}
    found = {}
    for route, address in listed.items():
        started = time.process_time()
        if client.get(address).status_code != 200:
            continue
        first, times = time.process_time() - started, []
        while len(times) < VISITS and sum(wall for wall, _ in times) < MAX_SECONDS:
            with CaptureQueriesContext(connection) as queries:
                started = time.perf_counter(), time.process_time()
                client.get(address).getvalue()
                times.append((time.perf_counter() - started[0], time.process_time() - started[1]))
        wall, processor = 1000 * np.transpose(times)
        found[route] = np.percentile(wall, 95), np.median(processor), first * 1000, len(queries)
    return found


def time_pages(small, large, visitor="lead"):
    with jobs.without_workers():
        on_small, on_large = visited(small, visitor), visited(large, visitor)
    print(f"{len(on_large)} routes of {small} and {large} for {visitor}, slowest first")
    print("   p95 ms       CPU ms   first CPU ms    queries\n" + "small large  " * 4)
    for route, figures in sorted(on_large.items(), key=lambda row: -row[1][1]):
        pairs = zip(on_small.get(route, [np.nan] * 4), figures, strict=True)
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
