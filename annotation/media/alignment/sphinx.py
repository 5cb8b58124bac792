"""pocketsphinx on one short stretch of sound. Times here are in steps of 10 ms."""

import locale
import math
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annotation.domain.errors import UserError
from annotation.media.stored import SAMPLE_RATE

STEPS_A_SECOND = 100
SAMPLES_A_STEP = SAMPLE_RATE // STEPS_A_SECOND

Choices = Sequence[Sequence[str]]
"""For each word of a transcript, its pronunciations."""

_SETTINGS = {
    # With it on, the phone pass fails on about one clip in five.
    "bestpath": False,
    # Far wider than for recognition, since one cough must not lose the only path that there is. It also
    # gives scores their meaning: each is relative to the best of the sounds still under consideration.
    "beam": 1e-150,
    "pbeam": 1e-150,
    "wbeam": 1e-130,
    "silprob": 0.02,
    # More Gaussians and a longer window than the defaults, which are made for speed, steady the boundaries.
    "topn": 8,
    "wlen": 0.03,
}
# Searching for the best Gaussians is most of the work. At every other step, it costs about 2 ms a boundary.
_QUICK = {"ds": 2, "topn": 6, "dict": None}
_SKIP_CHANCE = 1e-10
_ENTRY = "_"
# Most guessed words are wrong, and they are shown under a participant's face as if said.
_NEVER_GUESSED = re.compile(
    r"(?m)^\S*(fuck|shit|cunt|nigg|fagg|bitch|whore|slut|asshole|bastard|pussy|retard)\S* .*\n"
)


class Phone(NamedTuple):
    name: str
    start: int
    end: int


class Heard(NamedTuple):
    """The word at `place` in the transcript. The further `score` is below zero, the worse it fits."""

    place: int
    phones: list[Phone]
    score: float

    @property
    def start(self) -> int:
        return self.phones[0].start

    @property
    def end(self) -> int:
        return self.phones[-1].end

    def later(self, places: int, steps: int) -> "Heard":
        phones = [Phone(name, start + steps, end + steps) for name, start, end in self.phones]
        return Heard(self.place + places, phones, self.score)


@cache
def _aligner(quick: bool) -> Any:
    return _decoder(lm=None, **_SETTINGS | (_QUICK if quick else {}))


@cache
def _recogniser() -> Any:
    listed = Path(_pocketsphinx().Config()["dict"]).read_text("utf-8")

    with tempfile.TemporaryDirectory() as scratch:
        words = Path(scratch, "words.dict")
        words.write_text(_NEVER_GUESSED.sub("", listed), "utf-8")
        return _decoder(dict=str(words), fwdflat=False, maxhmmpf=5000)


def _pocketsphinx() -> Any:
    try:
        import pocketsphinx
    except ModuleNotFoundError:
        raise UserError(
            "The aligner has no build for Python 3.12 on this kind of processor. "
            "Start facslab with “uv run --python 3.13 facslab serve”, or import TextGrids."
        ) from None
    return pocketsphinx


def _decoder(**settings: Any) -> Any:
    if sys.platform == "win32":
        # pocketsphinx gives Windows its paths in UTF-8, and they hold the user's name. The C library can be
        # told to expect that, but the call that maps a file cannot.
        locale.setlocale(locale.LC_CTYPE, ".UTF-8")
    return _pocketsphinx().Decoder(loglevel="FATAL", mmap=False, **settings)


def look_up(word: str) -> str | None:
    return _aligner(False).lookup_word(word)


def recognise(samples: np.ndarray) -> str:
    _listen(_recogniser(), samples)
    guess = _recogniser().hyp()
    return guess.hypstr if guess else ""


def decode(samples: np.ndarray, choices: Choices, *, noisy: bool, quick: bool, whole: bool) -> list[Heard]:
    """Place all the words or none; unless `whole`, a run of them that may start late or stop early."""
    decoder = _aligner(quick)
    # Noise removal keeps the path in a noisy room, but in a quiet one it eats the weak edges of words.
    decoder.config["remove_noise"] = noisy
    entries = [[_entry(decoder, phones) for phones in pronunciations] for pronunciations in choices]
    decoder.add_fsg("words", decoder.create_fsg("words", 0, len(entries), list(_arcs(entries, whole))))
    decoder.activate_search("words")
    _listen(decoder, samples)
    said = [(step.word, step.ascore) for step in decoder.seg() or () if step.word.startswith(_ENTRY)]
    if not said:
        return []
    first = _first_place([name for name, _ in said], entries)
    return [
        Heard(first + number, phones, math.log(max(said[number][1], 1e-300)))
        for number, phones in enumerate(_phones(decoder, samples))
    ]


def _entry(decoder: Any, phones: str) -> str:
    """Entries are named by their sound, so that no study's dictionary can change another's alignment."""
    name = _ENTRY + phones.replace(" ", "_")
    if decoder.lookup_word(name) is None:
        decoder.add_word(name, phones, update=False)
    return name


def _arcs(entries: list[list[str]], whole: bool) -> Iterator[tuple[int, int, float, str]]:
    """State n is reached after n words. There are no empty arcs, which the phone pass cannot take."""
    final = len(entries)
    for place, names in enumerate(entries):
        for name in names:
            yield place, place + 1, 1.0, name
            if not whole and place + 1 < final:
                yield place, final, 1.0, name
            if not whole and place:
                yield 0, place + 1, _SKIP_CHANCE, name
    if not whole:
        yield 0, final, 1.0, "<sil>"


def _first_place(said: list[str], entries: list[list[str]]) -> int:
    """Where the run starts. Skipping costs, so of equal runs the decoder took the earliest."""
    places = range(len(entries) - len(said) + 1)
    return next(at for at in places if all(name in entries[at + n] for n, name in enumerate(said)))


def _phones(decoder: Any, samples: np.ndarray) -> list[list[Phone]]:
    try:
        decoder.set_alignment()
        _listen(decoder, samples)
    except RuntimeError:  # No path of phones fits the words that the first pass found.
        return []
    return [
        [Phone(phone.name, phone.start, phone.start + phone.duration) for phone in word]
        for word in decoder.get_alignment()
        if word.name.startswith(_ENTRY)
    ]


def _listen(decoder: Any, samples: np.ndarray) -> None:
    decoder.reinit_feat()  # Forgets the noise of whatever it heard before.
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
