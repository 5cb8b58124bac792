"""Mending the edges of words where they meet silence, which is where an HMM is least sure."""

from itertools import pairwise

from annotation.media.alignment.loudness import Loudness
from annotation.media.alignment.sphinx import Heard

_STOPS = {"B", "D", "G", "P", "T", "K", "CH", "JH"}
# In steps of 10 ms. A silence no longer than a stop's closure is not a pause.
_CLOSURE = 10
_LONGEST_STOP = dict.fromkeys("BDG", 12) | dict.fromkeys("PTK", 20)  # the voiceless ones are aspirated
_LONGEST_FADE = 4


def mend_edges(words: list[Heard], loudness: Loudness) -> None:
    for word, following in pairwise(words):
        if following.start - word.end > _CLOSURE:
            continue
        if following.phones[0].name in _STOPS:
            _start_at(following, word.end)
        else:
            _end_at(word, following.start)
    for before, word, after in zip([None, *words], words, [*words[1:], None], strict=False):
        first = word.phones[0]
        if first.name in _LONGEST_STOP and (not before or before.end < word.start):
            # The closure cannot be heard, so the model takes a breath or a click before it for its start.
            _start_at(word, max(word.start, first.end - _LONGEST_STOP[first.name]))
        _end_at(word, _faded(word.end, after.start if after else loudness.steps, loudness))


def _faded(end: int, limit: int, loudness: Loudness) -> int:
    """The model hands over to silence while the word can still be heard."""
    limit = min(limit, end + _LONGEST_FADE)
    while end < limit and loudness.levels[end] > loudness.floor + 6:
        end += 1
    return end


def _start_at(word: Heard, step: int) -> None:
    word.phones[0] = word.phones[0]._replace(start=step)


def _end_at(word: Heard, step: int) -> None:
    word.phones[-1] = word.phones[-1]._replace(end=step)
