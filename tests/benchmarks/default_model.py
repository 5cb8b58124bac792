"""The default model on a coded study in FACSLAB_HOME: python -m tests.benchmarks.default_model STUDY PART...

accuracy  held-out subjects: as they are, with a channel missing, and with two of their own clips coded
speed     training and predicting from cached features
million   training on a million frames, made by repeating the study's clips under 200 subjects' names
"""

import os
import resource
import sys
import time
from collections import defaultdict
from dataclasses import replace
from itertools import count, cycle

import django
import numpy as np

from annotation.domain.progress import quiet
from models_app.ml.base import Example, Training
from models_app.ml.cross_validation import prepare
from models_app.ml.folds import outer_folds
from models_app.ml.methods.methods import FUSION
from models_app.ml.metrics import HeldOut, summarise


def study_examples(name):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
    django.setup()
    from annotation.core import permissions
    from models_app.training import datasets

    study = permissions.study_for(None, name)
    found = datasets.labelled(datasets.curated(study), quiet).examples
    prepare([FUSION], [example.recording for example in found], study.aus, quiet)
    return found, study.aus


def fitted(examples, aus):
    model = FUSION.build(aus)
    model.fit(examples, Training())
    return model


def accuracy(examples, aus):
    tested, held_out, numbers = defaultdict(list), {}, count()

    def test(case, model, some, **changes):
        for example in some:
            again = replace(example.recording, name=str(next(numbers)))
            tested[case].append(Example(again, example.labels))
            held_out[again.key] = HeldOut.by(model, replace(example.recording, **changes))

    for train, own in outer_folds(examples):
        model = fitted(train, aus)
        test("everything", model, own)
        test("no phonemes", model, own, speech=None)
        test("no mouth", model, own, occluded=True)
        test("sound alone", model, own, occluded=True, speech=None)
        # Every clip is in one pair, so each is tested equally often and the row compares with the first.
        for pair in np.random.default_rng(0).permutation(own)[: len(own) // 2 * 2].reshape(-1, 2).tolist():
            test("two own clips", model.adapted(pair), [e for e in own if e not in pair])
    for case, some in tested.items():
        scores = summarise(some, held_out, aus)
        by_au = {au: round(scores["aus"][au]["f1"], 2) for au in scores["averaged_aus"]}
        print(f"{case:14} mean F1 {scores['mean_f1']:.3f}, marks saved {scores['marks_saved']:.1%}", by_au)


def speed(examples, aus):
    frames, started = sum(example.labels.frame_count for example in examples), time.perf_counter()
    model = fitted(examples, aus)
    print(f"Trained on {frames:,} frames in {time.perf_counter() - started:.1f} s")
    started = time.perf_counter()
    for example in examples:
        HeldOut.by(model, example.recording)
    print(f"Predicted {frames / (time.perf_counter() - started):,.0f} frames a second")


def million(examples, aus):
    many, frames = [], 0
    for number, example in enumerate(cycle(examples)):
        if frames >= 1_000_000:
            break
        recording = replace(example.recording, subject=f"p{number % 200}", name=str(number))
        many.append(Example(recording, example.labels))
        frames += example.labels.frame_count
    started = time.process_time()
    prepare([FUSION], [example.recording for example in many], aus, quiet, processes=1)
    fitted(many, aus)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"Trained on {frames:,} frames in {seconds:.0f} processor seconds and {peak:.1f} GB")


if __name__ == "__main__":
    found = study_examples(sys.argv[1])
    for name in sys.argv[2:]:
        {"accuracy": accuracy, "speed": speed, "million": million}[name](*found)
