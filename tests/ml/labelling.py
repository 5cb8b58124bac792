import numpy as np

from annotation.domain.labels import Interval, Labels, spans_of


def labels_from(lanes):
    """From a true or false for each frame of each AU."""
    intervals = [Interval(au, *span) for au, flags in lanes.items() for span in spans_of(np.asarray(flags))]
    return Labels(len(next(iter(lanes.values()))), tuple(intervals), frozenset(lanes))


def shuffled(labels, aus=None):
    """With the frames of these AUs, or of all, in a seeded random order."""
    random = np.random.default_rng(labels.frame_count)
    lanes = {au: labels.frames(au) > 0 for au in labels.aus}
    return labels_from(lanes | {au: random.permutation(lanes[au]) for au in aus or lanes})


def f1(labels, truth, au):
    ours, theirs = labels.frames(au) > 0, truth.frames(au) > 0
    return 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum())
