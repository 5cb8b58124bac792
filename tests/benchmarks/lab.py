"""The pages of a lab, on a large study: python -m tests.benchmarks.lab [FOLDER]

200 subjects and 20,000 clips of 100 events, shared among 10 coders who have submitted nine in ten. A FOLDER
keeps the study for the next run.
"""

import sys

import numpy as np
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.benchmarks import generated
from tests.benchmarks.generated import AUS, timed

SUBJECTS, CLIPS, FRAMES, CODERS = 200, 20_000, 1080, [f"coder{n}" for n in range(10)]
PAGES = {
    "lead": ("people", "progress", "reliability", "adjudication", "trainees", "proof"),
    "coder0": ("queue",),
}


def make_study():
    from annotation.assignment import assignment
    from annotation.models import Coding
    from models_app.work_saved import measuring
    from tests.factories import member

    study, random = generated.make_study("large", SUBJECTS, CLIPS, FRAMES), np.random.default_rng(0)
    for name in CODERS:
        member(study, name)
    print(f"Sharing out: {timed(lambda: assignment.share_out(None, study, CODERS))[0]:.1f} s", flush=True)
    generated.give_clocks(study.clips.filter(is_check=True))
    clips = list(study.clips.order_by("pk").values_list("pk", flat=True))
    labels = {clip: generated.versions(np.random.default_rng(clip), FRAMES, 3) for clip in clips}
    suggestions = Coding.objects.bulk_create(
        Coding(clip_id=clip, coder="fusion", kind="suggestion", status="suggested", coded_aus=AUS)
        for clip in clips
    )
    generated.submit(((coding, next(labels[coding.clip_id])) for coding in suggestions), FRAMES)
    done = Coding.objects.filter(assigned=True, clip__lt=clips[CLIPS * 9 // 10])
    done.update(status="submitted", active_seconds=600, seen_spans=[[0, FRAMES - 1]])
    done.filter(blind=False).update(assisted_by="fusion")
    done.filter(clip__in=random.choice(clips, 1000).tolist()).update(seen_spans=[[0, 100]])
    generated.submit(((coding, next(labels[coding.clip_id])) for coding in done), FRAMES)
    took, _ = timed(lambda: measuring.measure(measuring.unmeasured(study)))
    print(f"Measuring the work of {done.count():,} codings: {took:.1f} s", flush=True)


def submit_a_check():
    from annotation.models import Coding

    waiting = Coding.objects.filter(assigned=True, status="not started")
    both = list(waiting.filter(clip=waiting.filter(kind="second").first().clip))
    waiting.filter(clip=both[0].clip).update(status="submitted")
    generated.submit(zip(both, generated.versions(np.random.default_rng(0), FRAMES), strict=True), FRAMES)


def measure(client, address):
    first, response = timed(lambda: client.get(address))
    assert response.status_code in (200, 302), address
    with CaptureQueriesContext(connection) as queries:
        later = min(timed(lambda: client.get(address))[0] for _ in range(3))
    print(
        f"{address:55} first {first * 1000:5.0f} ms, then {later * 1000:4.0f} ms, {len(queries) // 3} queries"
    )


def main():
    from annotation.models import Study

    if not Study.objects.exists():
        make_study()
    for name, pages in PAGES.items():
        client = generated.client_called(name)
        client.get("/")
        for page in pages:
            measure(client, f"/studies/large/{page}/")
    lead = generated.client_called("lead")
    measure(lead, "/studies/large/reliability/disagreements/?au=1")
    print("After another pair:")
    submit_a_check()
    measure(lead, "/studies/large/reliability/")


if __name__ == "__main__":
    with generated.site(*sys.argv[1:]):
        main()
