"""Accuracy, speed and memory of the built-in aligner: python -m tests.benchmarks.alignment [MINUTES]"""

import resource
import sys
import time
from itertools import cycle, islice

import numpy as np

from annotation.formats.textgrid import read_tiers, speakers
from annotation.media.alignment.aligner import align
from annotation.media.stored import SAMPLE_RATE
from tests.processes import SHARED
from tests.speech.sounds import boundary_errors, grid_clips, joined, sound_of, text_of


def report(title, clips):
    started = time.process_time()
    results = [align(sound, text_of(words)) for sound, words in clips]
    speed = sum(len(sound) for sound, _ in clips) / SAMPLE_RATE / (time.process_time() - started)
    errors = np.concatenate(
        [
            boundary_errors(result.speech.words, words)
            for result, (_, words) in zip(results, clips, strict=True)
        ]
    )
    print(
        f"{title}: median {np.median(errors):.0f} ms, mean {errors.mean():.1f} ms, "
        f"{np.mean(errors <= 10):.0%} within 10 ms, {np.mean(errors <= 20):.0%} within 20 ms; "
        f"{sum(bool(result.misfit) for result in results)} of {len(clips)} flagged; {speed:.0f}x real time"
    )


def report_flags(clips):
    wrong = {
        "another sentence": lambda words: "she had your dark suit",
        "the first half only": lambda words: text_of(words[:3]),
        "four words too many": lambda words: text_of(words) + " and then some more",
    }
    for title, transcript in wrong.items():
        flagged = sum(bool(align(sound, transcript(words)).misfit) for sound, words in clips)
        print(f"Transcript with {title}: {flagged} of {len(clips)} flagged")


def main(minutes=60):
    clips = grid_clips(SHARED)
    align(clips[0][0], "warm up")
    report("GRID", clips)
    for path in sorted(SHARED.glob("data/formats/textgrid-mfa/*.wav")):
        words = speakers(read_tiers(path.with_suffix(".TextGrid")))[""].words
        report(f"{path.stem}, against MFA", [(sound_of(path), words)])
    report_flags(clips[::4])
    for length in (max(1, minutes // 10), minutes):
        report(f"One take of {length} minutes", [joined(list(islice(cycle(clips), 20 * length)))])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"Peak memory: {peak:.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
