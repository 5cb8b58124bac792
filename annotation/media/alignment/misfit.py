"""Telling when a transcript is not what was said."""

from itertools import groupby

import numpy as np

from annotation.media.alignment.loudness import Loudness
from annotation.media.alignment.sphinx import STEPS_A_SECOND, Heard

# Between the score of a step under the right words, even in noise, and under the wrong ones.
# The right words of another language fit an English model less well.
_WORST_SCORE, _WORST_FOREIGN_SCORE = -0.0038, -0.0045
_JUDGED_STEPS = 400
_MAX_UNCLAIMED = 0.15
# A word that was never said is squeezed into the three steps a phone that the model insists on.
_SHORTEST_PHONE = 3
_MAX_SQUEEZED = 7


def misfit(words: list[str], heard: list[Heard], loudness: Loudness, is_english: bool) -> str:
    """What is wrong, in words for the user; empty when the transcript fits."""
    if loudness.is_silent:
        return "No speech can be heard in this clip."
    if lost := sorted(set(range(len(words))) - {word.place for word in heard}):
        sample = " ".join(words[place] for place in lost[:6])[:80] + (" …" if len(lost) > 6 else "")
        return f"{len(lost)} of the {len(words)} words were not found in the sound: “{sample}”."
    worst = _WORST_SCORE if is_english else _WORST_FOREIGN_SCORE
    if run := next((run for run in _runs(heard) if _score_of(run) < worst), None):
        return f"The words do not sound like the speech from {_time(run[0].start)} to {_time(run[-1].end)}."
    return _squeezed(heard) or _unclaimed(heard, loudness)


def _score_of(run: list[Heard]) -> float:
    return sum(word.score for word in run) / sum(word.end - word.start for word in run)


def _runs(heard: list[Heard]) -> list[list[Heard]]:
    """A few seconds of speech at a time: one word says too little, and an hour would hide a wrong page."""
    elapsed = np.cumsum([word.end - word.start for word in heard])
    count = max(1, elapsed[-1] // _JUDGED_STEPS)
    runs: dict[int, list[Heard]] = {}
    for word, steps in zip(heard, elapsed, strict=True):
        runs.setdefault((steps - 1) * count // elapsed[-1], []).append(word)
    return list(runs.values())


def _squeezed(heard: list[Heard]) -> str:
    phones = (phone for word in heard for phone in word.phones)
    for squeezed, run in groupby(phones, lambda phone: phone.end - phone.start <= _SHORTEST_PHONE):
        if squeezed and len(starts := [phone.start for phone in run]) > _MAX_SQUEEZED:
            return f"The transcript has more words than were said, as at {_time(starts[0])}."
    return ""


def _unclaimed(heard: list[Heard], loudness: Loudness) -> str:
    """Sound as loud as the words, in which no word was placed."""
    claimed = np.zeros(loudness.steps, bool)
    for word in heard:
        claimed[word.start : word.end] = True
    # In a noisy room the weaker sounds of speech are no louder than the room itself.
    loud = loudness.levels > max(np.percentile(loudness.levels[claimed], 35), loudness.floor + 6)
    others = np.flatnonzero(loud & ~claimed)
    if len(others) < max(15, _MAX_UNCLAIMED * np.count_nonzero(loud & claimed)):
        return ""
    return f"There is speech or noise that the transcript lacks, as at {_time(others[len(others) // 2])}."


def _time(step: int) -> str:
    return f"{step / STEPS_A_SECOND:.1f} s"
