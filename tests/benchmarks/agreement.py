"""The reliability report of 100 dual-coded hours of 30 AUs: python -m tests.benchmarks.agreement [SECONDS...]

Each argument is a length of clip. The time is that of the first request for the page, from the database to
the plots. scikit-learn gets the frames ready-made, and is timed on three AUs and scaled to all.
"""

import sys

import numpy as np
from sklearn.metrics import matthews_corrcoef

from annotation.domain import packing
from tests.benchmarks import generated
from tests.benchmarks.generated import AUS, RATE, timed

HOURS, SUBJECTS, COMPARED_AUS = 100, 50, AUS[:3]


def make_study(seconds):
    from annotation.models import Coding

    frames, random = seconds * RATE, np.random.default_rng(0)
    study = generated.make_study(f"clips-of-{seconds}", SUBJECTS, HOURS * 3600 // seconds, frames)
    clips = list(study.clips.all())
    generated.give_clocks(clips)
    codings = Coding.objects.bulk_create(
        Coding(clip=clip, coder=coder, kind=kind, status="submitted", imported=True)
        for clip in clips
        for coder, kind in (("first", "primary"), ("second", "second"))
    )
    labels = [rows for _ in clips for rows in generated.versions(random, frames)]
    generated.submit(zip(codings, labels, strict=True), frames)
    return study, labels


def frames_of(labels, frames, au):
    steps = np.zeros((len(labels), frames + 1), np.int8)
    for lane, packed in zip(steps, labels, strict=True):
        rows = packing.rows(packed)
        rows = rows[rows["au"] == packing.au_number(au)]
        lane[rows["onset"]] += 1
        lane[rows["offset"] + 1] -= 1
    return np.cumsum(steps[:, :-1], axis=1, dtype=np.int8).ravel()


def measure(seconds):
    study, labels = make_study(seconds)
    client, address = generated.client_called("lead"), f"/studies/{study}/reliability/"
    client.get(f"{address}?subject=s0")
    ours, page = timed(lambda: client.get(address))
    again, _ = timed(lambda: client.get(address))
    assert page.status_code == 200
    found, theirs = client.get(f"/api{address}").json()["aus"], 0
    for au in COMPARED_AUS:
        both = [frames_of(labels[side::2], seconds * RATE, au) for side in (0, 1)]
        took, mcc = timed(lambda both=both: matthews_corrcoef(*both))
        assert abs(mcc - found[au]["mcc"]) < 1e-9
        theirs += took * len(AUS) / len(COMPARED_AUS)
    events = sum(map(len, labels)) // packing.ROW.itemsize
    print(
        f"{len(labels) // 2:,} clips of {seconds} s, {events:,} events: {ours:.2f} s, then {again:.2f} s; "
        f"scikit-learn's MCC alone {theirs:.0f} s, {theirs / ours:.0f} times as long",
        flush=True,
    )


if __name__ == "__main__":
    with generated.site():
        for length in sys.argv[1:] or (3600, 60):
            measure(int(length))
