"""Results of 200 subjects with 40 trials of 30 codes: python -m tests.benchmarks.results

Each subject has one recording of 20 minutes, with trials of 12 s. A tenth of these are double coded.
"""

import statistics
import time

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.excerpts import Excerpt
from tests.benchmarks import generated
from tests.benchmarks.generated import RATE

SUBJECTS, TRIALS, TRIAL_FRAMES, FRAMES_APART = 200, 40, 12 * RATE, 30 * RATE
CONDITIONS = ("neutral", "warm", "hot", "painful")
RUNS = 5
REQUESTS = {
    "The page": "/studies/trials/results/?combine=6%2B12",
    "The page, by trial in bins of 1 s": "/studies/trials/results/?combine=6%2B12&rows=clips&bin_s=1",
    "Agreement between coders": "/studies/trials/results/agreement/",
    "The wide table": "/api/studies/trials/results/table.csv?wide=1",
    "The long table": "/api/studies/trials/results/table.csv",
}


def make_study(subjects=SUBJECTS):
    from annotation.models import Clip, Coding
    from annotation.recordings import ingest

    study = generated.make_study("trials", subjects, subjects, TRIALS * FRAMES_APART)
    wholes, clock = list(study.clips.all()), FrameClock.steady(TRIALS * FRAMES_APART, RATE)
    generated.give_clocks(wholes)
    excerpts = [
        Excerpt.of(clock, n * FRAMES_APART, n * FRAMES_APART + TRIAL_FRAMES - 1) for n in range(TRIALS)
    ]
    clips = Clip.objects.bulk_create(
        ingest.clip_of(whole.appearance, f"trial{n}", excerpt, attributes={"condition": CONDITIONS[n % 4]})
        for whole in wholes
        for n, excerpt in enumerate(excerpts)
    )
    study.clips.filter(is_excerpt=False).delete()
    random, labelled = np.random.default_rng(0), []
    for number, clip in enumerate(clips):
        coders = (("ana", "primary"), ("bo", "second"))[: 1 if number % 10 else 2]
        for (coder, kind), rows in zip(coders, generated.versions(random, TRIAL_FRAMES), strict=False):
            labelled.append((Coding(clip=clip, coder=coder, kind=kind, status="submitted"), rows))
    Coding.objects.bulk_create(coding for coding, _ in labelled)
    generated.submit(labelled, TRIAL_FRAMES)
    return study


def seconds_for(client, address):
    """On the clock, and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    assert client.get(address).status_code == 200
    return time.perf_counter() - wall, time.process_time() - processor


def main():
    make_study()
    client = generated.client_called("lead")
    client.get("/studies/trials/subjects/")
    for name, address in REQUESTS.items():
        first, *later = (seconds_for(client, address) for _ in range(RUNS + 1))
        wall, processor = map(statistics.median, zip(*later, strict=True))
        print(
            f"{name}: {wall:.2f} s ({processor:.2f} s of processor), "
            f"and the first time {first[0]:.2f} s ({first[1]:.2f} s)",
            flush=True,
        )


if __name__ == "__main__":
    with generated.site():
        main()
