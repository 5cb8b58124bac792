"""pocketsphinx on one short stretch of sound."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from annotation.domain.speech import Segment

STEPS_A_SECOND = 100
SAMPLES_A_STEP = 160

Choices = Sequence[Sequence[str]]
"""For each word of a transcript, its pronunciations."""

# The fillers include plain phones, which soak up speech that the transcript lacks. They also make scores
# comparable: pocketsphinx gives a frame's score relative to the best of the sounds it was considering.
_FILLERS = Path(__file__).with_name("fillers.txt")
_NOT_SPEECH = ("<sil>", "[NOISE]")
# Beams far wider than recognition's, since one cough must not lose the only path that there is.
_SETTINGS = {"beam": 1e-120, "pbeam": 1e-120, "wbeam": 1e-100, "silprob": 0.1, "fillprob": 1e-3}
_SKIP_CHANCE = 1e-30


class Heard(NamedTuple):
    """Word `index` of the choices, with its phones in steps."""

    index_in_text: int
    phones: list[Segment]
    score: float


class Decoding(NamedTuple):
    words: list[Heard]
    other_speech: list[Segment]


@cache
def _aligner() -> Any:
    from pocketsphinx import Decoder

    # With bestpath on, the phone pass fails on about one clip in five.
    return Decoder(lm=None, fdict=str(_FILLERS), bestpath=False, loglevel="FATAL", **_SETTINGS)


@cache
def _recogniser() -> Any:
    from pocketsphinx import Decoder

    return Decoder(loglevel="FATAL", fwdflat=False, maxhmmpf=5000)


def look_up(word: str) -> str | None:
    return _aligner().lookup_word(word)


def recognise(samples: np.ndarray) -> str:
    _listen(_recogniser(), samples)
    guess = _recogniser().hyp()
    return guess.hypstr if guess else ""


def decode(samples: np.ndarray, choices: Choices, *, may_skip: bool, may_stop: bool) -> Decoding | None:
    """Place the words, or a run of them that may start late or stop early. None when nothing fits."""
    decoder = _aligner()
    entries = [[_entry(phones) for phones in pronunciations] for pronunciations in choices]
    arcs = list(_arcs(entries, may_skip, may_stop))
    decoder.add_fsg("transcript", decoder.create_fsg("transcript", 0, len(entries) + 1, arcs))
    decoder.activate_search("transcript")
    _listen(decoder, samples)
    path = [(s.word, s.start_frame, s.end_frame + 1, s.ascore) for s in decoder.seg() or ()]
    if not path:
        return None
    said = [(name, score) for name, _, _, score in path if name.startswith("_")]
    first = next(
        i
        for i in range(len(entries) + 1)
        if all(n in e for (n, _), e in zip(said, entries[i:], strict=False))
    )
    words = [
        Heard(first + number, phones, math.log(max(score, 1e-300)))
        for number, ((_, score), phones) in enumerate(
            zip(said, _phones(decoder, samples) if said else [], strict=True)
        )
    ]
    other = [Segment(*step[:3]) for step in path if step[0][0] == "[" and step[0] not in _NOT_SPEECH]
    return Decoding(words, other)


def _entry(phones: str) -> str:
    """Entries are named by their sound, so that no study's dictionary can change another's alignment."""
    name = "_" + phones.replace(" ", "_")
    if look_up(name) is None:
        _aligner().add_word(name, phones, update=False)
    return name


def _arcs(entries: list[list[str]], may_skip: bool, may_stop: bool) -> Iterator[tuple[int, int, float, str]]:
    """State n is reached after word n. There are no empty arcs, which the phone pass cannot take."""
    final = len(entries) + 1
    for index, names in enumerate(entries):
        last = index == len(entries) - 1
        for name in names:
            if not last:
                yield index, index + 1, 1.0, name
            if last or may_stop:
                yield index, final, 1.0, name
            if may_skip and index and not last:
                yield 0, index + 1, _SKIP_CHANCE, name
    if may_stop:
        yield 0, final, 1.0, "<sil>"


def _phones(decoder: Any, samples: np.ndarray) -> list[list[Segment]]:
    decoder.set_alignment()
    _listen(decoder, samples)
    return [
        [Segment(phone.name, phone.start, phone.start + phone.duration) for phone in word]
        for word in decoder.get_alignment()
        if word.name.startswith("_")
    ]


def _listen(decoder: Any, samples: np.ndarray) -> None:
    decoder.reinit_feat()  # Forgets the noise of whatever it heard before.
    decoder.start_utt()
    decoder.process_raw(samples.tobytes(), full_utt=True)
    decoder.end_utt()
