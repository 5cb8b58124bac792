"""Telling speech from the picture on GRID: python -m tests.benchmarks.speech_activity [STUDY]

The detector learns from the phones that facslab aligned for the other subjects. It is scored against the
corpus's own word times, on clips cut in two at seeded random places. Without STUDY, which names a study in
FACSLAB_HOME that holds the GRID clips, both GRID folders are imported into a temporary one.
"""

import csv
import os
import sys
import time
from collections import defaultdict
from itertools import compress
from tempfile import TemporaryDirectory

import django
import numpy as np

from annotation.domain.speech import Segment, Speech
from models_app.ml.speech_activity.checking import balanced_accuracy, cut_in_two, held_out
from models_app.ml.speech_activity.detector import LipExample
from models_app.ml.speech_activity.lane import heard, lips_are_still, voice_heard, without_pauses
from models_app.ml.speech_activity.lips import DEFAULT_LIPS, LIP_FEATURES
from tests.processes import SHARED, Installation

SEEDS = (0, 1, 2)


def corpus_words():
    words = defaultdict(tuple)
    with (SHARED / "data/grid-word-times.csv").open() as file:
        for row in csv.DictReader(file):
            words[row["subject"], row["clip"]] += (
                Segment(row["word"], float(row["start"]), float(row["end"])),
            )
    return words


def report(title, examples, truth, seeds=SEEDS[:1]):
    started, scores = time.process_time(), []
    lanes = []
    for seed in seeds:
        tests = cut_in_two(truth, seed)
        found = held_out(examples, tests, seed)
        scores.append(balanced_accuracy(found, tests))
        joined = [without_pauses(p >= 0.5, test.lips.clock) for p, test in zip(found, tests, strict=True)]
        lanes.append(balanced_accuracy(joined, tests))
    by_subject = defaultdict(list)
    for probability, test in zip(found, tests, strict=True):
        by_subject[test.subject].append((probability, test))
    worst = min(balanced_accuracy(*zip(*pairs, strict=True)) for pairs in by_subject.values())
    seconds = (time.process_time() - started) / len(seeds) / len(by_subject)
    listed = ", ".join(f"{score:.3f}" for score in scores)
    print(f"{title}: {np.mean(scores):.3f} ({listed}); {np.mean(lanes):.3f} with short pauses filled")
    print(f"    worst subject {worst:.2f}; {seconds:.2f} s a detector")


def report_position(truth):
    """What a method that knew only the place in the clip would score, at its very best."""
    for title, tests in (("whole", truth), ("cut", cut_in_two(truth, 0))):
        places = [np.arange(len(test.speaking)) for test in tests]
        every, speaking = np.concatenate(places), np.concatenate([test.speaking for test in tests]) > 0
        spoken, silent = (np.bincount(every, kind / kind.sum()) for kind in (speaking, ~speaking))
        guesses = [(spoken > silent)[place] for place in places]
        print(f"Position alone, {title} clips: {balanced_accuracy(guesses, tests):.3f}")


def measure(name):
    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    django.setup()
    from annotation.models import Clip
    from models_app.training.datasets import clip_data_of

    recordings, words = clip_data_of(Clip.objects.filter(study__name=name).order_by("pk")), corpus_words()
    print(f"{len(recordings)} clips of {len({r.subject for r in recordings})} subjects; balanced accuracy")
    for features, read in LIP_FEATURES.items():
        examples, truth = [], []
        for r in recordings:
            examples.append(LipExample(r.subject, lips := read(r), heard(r.speech, r.clock)))
            truth.append(LipExample(r.subject, lips, heard(Speech(words[r.subject, r.name]), r.clock)))
        report(features, examples, truth, SEEDS if features == DEFAULT_LIPS else SEEDS[:1])
        if features == DEFAULT_LIPS:
            labelled = [any(SHARED.glob(f"data/grid/{r.key}.*")) for r in recordings]
            subset = (list(compress(some, labelled)) for some in (examples, truth))
            report(f"{features}, the {sum(labelled)} clips of grid/ alone", *subset, SEEDS)
        report(f"{features}, a frame at a time", *map(frame_by_frame, (examples, truth)))
    report_position(truth)
    voiced = [without_pauses(voice_heard(r) & ~lips_are_still(r), r.clock) for r in recordings]
    print(f"The sound and moving lips, with nothing learned: {balanced_accuracy(voiced, truth):.3f}")
    print(
        f"The aligned phones themselves: {balanced_accuracy([x.speaking > 0 for x in examples], truth):.3f}"
    )


def frame_by_frame(examples):
    return [example._replace(lips=example.lips._replace(in_context=False)) for example in examples]


def main(name=""):
    if not SHARED.is_dir():
        sys.exit("Skipped: this needs the GRID recordings in ../shared, which are not part of the project.")
    with TemporaryDirectory() as home:
        if not name:
            Installation(home).run("import", "grid", SHARED / "data/grid", SHARED / "data/grid-unlabelled")
            os.environ["FACSLAB_HOME"] = home
        measure(name or "grid")


if __name__ == "__main__":
    main(*sys.argv[1:])
