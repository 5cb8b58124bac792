"""Finding when each word and phone of a transcript is said, in a recording of any length."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType

import numpy as np

from annotation.domain.progress import Progress, part, quiet
from annotation.domain.speech import Segment, Speech
from annotation.media.alignment import sphinx
from annotation.media.alignment.edges import mend_edges
from annotation.media.alignment.language import why_not
from annotation.media.alignment.lexicon import UNKNOWN_SOUND, Lexicon, SpelledLexicon
from annotation.media.alignment.loudness import Loudness
from annotation.media.alignment.misfit import misfit
from annotation.media.alignment.resuming import Listener
from annotation.media.alignment.spelling import SPELLINGS
from annotation.media.alignment.sphinx import SAMPLES_A_STEP, STEPS_A_SECOND, Choices, Heard, Phone
from annotation.media.alignment.transcript import words_of

# The decoder's time and memory grow with sound times words, so it is given one window at a time.
_WINDOW = 30 * STEPS_A_SECOND
_WORDS_A_WINDOW = 200
# What is heard at a window's end may be half a word, so it is heard again in the next.
_UNSURE = 3 * STEPS_A_SECOND


@dataclass(frozen=True)
class Alignment:
    speech: Speech
    transcript: str
    guessed: bool
    unknown_words: dict[str, str]
    """Each word that no dictionary has, and the pronunciation that was guessed for it."""
    misfit: str


def align(
    sound: np.ndarray,
    transcript: str,
    dictionary: Mapping[str, str] = MappingProxyType({}),
    progress: Progress = quiet,
    language: str = "en",
    pieces: Path | None = None,
) -> Alignment:
    """Align 16 kHz mono sound with its transcript, or with a guess at the words when there is none.

    Work on a long sound is kept in the folder `pieces`, from which an interrupted attempt goes on.
    """
    if language != "en" and not transcript.strip():
        return Alignment(Speech(), transcript, False, {}, "")
    if refusal := why_not(transcript, language, dictionary):
        return Alignment(Speech(), transcript, False, {}, refusal)
    loudness = Loudness(sound)
    listener = Listener(pieces if loudness.steps > _WINDOW else None)
    if guessed := not transcript.strip():
        transcript = _recognised(listener, sound, loudness, part(progress, 0, 0.8))
        progress = part(progress, 0.8, 1)
    words, spelling = words_of(transcript, language), SPELLINGS.get(language)
    lexicon = SpelledLexicon(spelling, dictionary) if spelling else Lexicon(sphinx.look_up, dictionary)
    # For each word, its own phones by what the acoustic model listens for.
    own = {
        word: {" ".join(map(lexicon.sounded, way.split())): way for way in lexicon.pronunciations(word)}
        for word in dict.fromkeys(words)
    }
    choices = [tuple(own[word]) for word in words]
    heard = [] if loudness.is_silent else list(_heard(listener, sound, choices, loudness, progress))
    problem = misfit(words, heard, loudness, is_english=not spelling) if words and not guessed else ""
    mend_edges(heard, loudness)
    heard = [_in_own_phones(word, own[words[word.place]], lexicon.sounded) for word in heard]
    return Alignment(_speech(words, heard), transcript, guessed, lexicon.unknown, problem)


def _recognised(listener: Listener, sound: np.ndarray, loudness: Loudness, progress: Progress) -> str:
    lines = []
    for start, end in [] if loudness.is_silent else loudness.stretches(_WINDOW // 2):
        progress(start / loudness.steps, "Recognising the words")
        lines.append(listener.recognise(sound[start * SAMPLES_A_STEP : end * SAMPLES_A_STEP]))
    return "\n".join(filter(None, lines))


def _heard(
    listener: Listener, sound: np.ndarray, choices: Choices, loudness: Loudness, progress: Progress
) -> Iterator[Heard]:
    decode = partial(listener.decode, noisy=loudness.is_noisy, quick=loudness.steps > _WINDOW)
    step = place = 0
    while place < len(choices):
        if loudness.steps - step > _WINDOW and (step := loudness.skip_quiet(step)) == loudness.steps:
            return
        progress(step / loudness.steps, "Aligning")
        samples = sound[step * SAMPLES_A_STEP : (step + _WINDOW) * SAMPLES_A_STEP]
        ahead = choices[place : place + _WORDS_A_WINDOW]
        last = loudness.steps - step <= _WINDOW
        found = decode(samples, ahead, whole=True) if last else []
        found = found or decode(samples, ahead, whole=False)
        kept, resume = (found, _WINDOW) if last else _sure_part(found)
        yield from (word.later(place, step) for word in kept)
        if last:
            return
        step += resume
        place += kept[-1].place + 1 if kept else 0


def _sure_part(found: list[Heard]) -> tuple[list[Heard], int]:
    """The words to keep, and the step at which to go on: in the longest pause of the window's last half."""
    sure = _WINDOW - _UNSURE
    ends, starts = [0, *(word.end for word in found)], [*(word.start for word in found), _WINDOW]
    gaps = [
        (end, start, count)
        for count, (end, start) in enumerate(zip(ends, starts, strict=True))
        if end <= sure
    ]
    late = [gap for gap in gaps if gap[1] >= _WINDOW // 2] or gaps[-1:]
    end, start, count = max(late, key=lambda gap: (min(gap[1] - gap[0], 30), gap[2]))
    return found[:count], max(min(max((end + start) // 2, start - 50), sure), STEPS_A_SECOND, end)


def _in_own_phones(word: Heard, own: Mapping[str, str], sounded: Callable[[str], str]) -> Heard:
    found, phones = iter(word.phones), []
    for name in own[" ".join(phone.name for phone in word.phones)].split():
        parts = [next(found) for _ in sounded(name).split()]
        phones.append(Phone(name, parts[0].start, parts[-1].end))
    return word._replace(phones=phones)


def _speech(words: list[str], heard: list[Heard]) -> Speech:
    phones = (phone for word in heard for phone in word.phones)
    return Speech(
        tuple(_segment(words[word.place], word.start, word.end) for word in heard),
        tuple(_segment("spn" if name == UNKNOWN_SOUND else name, start, end) for name, start, end in phones),
    )


def _segment(label: str, start: int, end: int) -> Segment:
    return Segment(label, start / STEPS_A_SECOND, end / STEPS_A_SECOND)
