import csv
from collections import defaultdict

import av
import numpy as np

from annotation.media.stored import SAMPLE_RATE


def sound_of(path):
    resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE)
    with av.open(str(path)) as container:
        frames = [*container.decode(audio=0), None]
        return np.concatenate(
            [part.to_ndarray()[0] for frame in frames for part in resampler.resample(frame)]
        )


def boundary_errors(found, reference):
    """How many milliseconds each start and end is off. Every word must have been found."""
    assert [word[0] for word in found] == [word[0] for word in reference]
    times = np.array([[word[1:] for word in words] for words in (found, reference)])
    return np.abs(times[0] - times[1]).ravel().round(6) * 1000


def grid_clips(shared, every=1):
    """The sound of GRID clips, each with its words at the corpus's own times."""
    words = defaultdict(list)
    with (shared / "data/grid-word-times.csv").open() as file:
        for row in csv.DictReader(file):
            words[row["subject"], row["clip"]].append((row["word"], float(row["start"]), float(row["end"])))
    paths = sorted(shared.glob("data/grid*/*/*.mpg"))[::every]
    return [(sound_of(path), words[path.parent.name, path.stem]) for path in paths]


def joined(clips):
    starts = np.cumsum([0, *(len(sound) for sound, _ in clips)]) / SAMPLE_RATE
    words = [
        (word, at + a, at + b) for at, (_, said) in zip(starts, clips, strict=False) for word, a, b in said
    ]
    return np.concatenate([sound for sound, _ in clips]), words


def text_of(words):
    return " ".join(word[0] for word in words)
