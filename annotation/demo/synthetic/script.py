"""What a synthetic subject says, when, and which AUs go with it."""

import zlib
from dataclasses import dataclass

import numpy as np

from annotation.domain.clock import FrameClock
from annotation.domain.facs import SPEECH_AUS
from annotation.domain.labels import Interval, Labels, spans_of
from annotation.domain.speech import Segment, Speech

CODER = "synthetic"
SENTENCES = (
    "bob sees two sheep",
    "we chew my beef",
    "move the cheap map",
    "she saw two bees",
    "mom keeps blue shoes",
    "pop the cheese soup",
    "show me a blue mop",
    "sue may wash peas",
)
_PRONUNCIATIONS = dict(
    entry.split(" ", 1)
    for entry in (  # noqa: SIM905
        "a AH, beef B IY F, bees B IY Z, blue B L UW, bob B AA B, cheap CH IY P, cheese CH IY Z, chew CH UW, "
        "keeps K IY P S, map M AE P, may M EY, me M IY, mom M AA M, mop M AA P, move M UW V, my M AY, "
        "peas P IY Z, pop P AA P, saw S AO, sees S IY Z, she SH IY, sheep SH IY P, shoes SH UW Z, "
        "show SH OW, soup S UW P, sue S UW, the DH AH, two T UW, wash W AA SH, we W IY"
    ).split(", ")
)
VOWELS = ("AA", "AE", "AH", "AO", "AY", "EY", "IY", "OW", "UW")
_PHONES_OF_AU = {
    "18": ("UW", "W", "OW"),
    "20": ("IY", "EY"),
    "22": ("SH", "CH"),
    "24": ("B", "P", "M"),
    "25": (*VOWELS, "W", "SH", "CH", "S", "Z", "T", "K", "L", "DH", "F", "V"),
    "26": ("AE", "AH", "AO", "AY", "OW"),
    "27": ("AA",),
}
_LIPS_AHEAD_OF_SOUND = 0.04


@dataclass(frozen=True)
class Take:
    """One sentence by one subject. The picture is drawn from the labels, and the sound from the phones."""

    subject: int
    transcript: str
    speech: Speech
    clock: FrameClock
    labels: Labels

    @property
    def seed(self) -> int:
        return _seed(self.subject, self.transcript)


def _seed(subject: int, transcript: str) -> int:
    return zlib.crc32(f"{subject} {transcript}".encode())


def make_take(subject: int, sentence: int | str, rate: float = 25) -> Take:
    """`sentence` is a number in SENTENCES, or any text made of their words."""
    transcript = sentence if isinstance(sentence, str) else SENTENCES[sentence % len(SENTENCES)]
    random = np.random.default_rng(_seed(subject, transcript))
    speech = _spoken(transcript, random)
    clock = FrameClock.steady(round((speech.words[-1].end + random.uniform(0.3, 0.5)) * rate), rate)
    return Take(subject, transcript, speech, clock, _labels(speech, clock))


def _spoken(transcript: str, random: np.random.Generator) -> Speech:
    words, phones = [], []
    now = round(random.uniform(0.25, 0.6), 2)
    for word in transcript.split():
        start = now
        for phone in _PRONUNCIATIONS[word].split():
            length = random.uniform(0.16, 0.24) if phone in VOWELS else random.uniform(0.09, 0.13)
            phones.append(Segment(phone, now, now := round(now + length, 2)))
        words.append(Segment(word, start, now))
        now = round(now + random.choice([0, 0, 0.2]), 2)
    return Speech(tuple(words), tuple(phones))


def _labels(speech: Speech, clock: FrameClock) -> Labels:
    shaped = np.full(clock.frame_count, "", "U2")
    for phone in speech.phones:
        if span := clock.span_of(phone.start - _LIPS_AHEAD_OF_SOUND, phone.end - _LIPS_AHEAD_OF_SOUND):
            shaped[span[0] : span[1] + 1] = phone.label
    intervals = (
        Interval(au, *span) for au in SPEECH_AUS for span in spans_of(np.isin(shaped, _PHONES_OF_AU[au]))
    )
    return Labels(clock.frame_count, tuple(intervals), frozenset(SPEECH_AUS))
