"""The 39 phones of American English that the models know, and how other labels map to them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.ipa import ENGLISH_PHONES, IPA_OF, from_ipa, from_sampa
from annotation.domain.speech import Segment, Speech

PHONES = ("SIL", *ENGLISH_PHONES)
SILENCE = 0
UNKNOWN = -1
"""Noise, or a label that cannot be mapped: missing evidence, which is not the same as silence."""

# Beyond the 39: the longer ARPAbet of TIMIT and Buckeye, with a stop's closure counted as the stop.
_FROM_ARPABET = {phone: phone for phone in ENGLISH_PHONES} | {
    "AX": "AH", "AX-H": "AH", "AXR": "ER", "IX": "IH", "UX": "UW", "DX": "T", "Q": "T", "EL": "L", "EM": "M",
    "EN": "N", "NX": "N", "ENG": "NG", "HV": "HH", "WH": "W", "BCL": "B", "DCL": "D", "GCL": "G", "PCL": "P",
    "TCL": "T", "KCL": "K",
}  # fmt: skip
_SILENCES = {"", "sp", "sil", "<sil>", "{sl}", "<p:>", "<p>", "<eps>", "{pause}", "pau", "epi", "h#"}
_NOISE = re.compile(r"spn|nsn|ns|br|cg|lg|ls|[<\[{+].*[>\]}+]", re.IGNORECASE)
# Stress on a vowel, and Kaldi's mark for the place in the word.
_ARPABET_MARKS = re.compile(r"[012]?(_[BIES])?$")
# A set of which more than this share is foreign is taken to be another alphabet, in which
# even the symbols that look familiar mean something else.
_MAX_FOREIGN = 0.15

_INDEX = {phone: index for index, phone in enumerate(PHONES)} | {"": UNKNOWN}


@lru_cache(maxsize=4096)
def is_silence(label: str) -> bool:
    return label.lower() in _SILENCES


def spoken(segments: Iterable[Segment]) -> list[Segment]:
    return [segment for segment in segments if not is_silence(segment.label)]


def parse_pronunciation(text: str, in_ipa: bool = False) -> str:
    """Phones typed with spaces between them, in ARPAbet or IPA, as ARPAbet or else `in_ipa`."""
    phones = []
    for symbol in text.replace(",", " ").strip(" /[]").split():
        if not (phone := _from_arpabet(symbol) or from_ipa(symbol)) or len(symbol) > 8:
            raise UserError(f"“{symbol[:20]}” is not a phone. Put spaces between phones, as in P L AA P IY.")
        phones.append(phone if not in_ipa else symbol if from_ipa(symbol) else IPA_OF[phone])
    if not 0 < len(phones) <= 50 or len(" ".join(phones)) > 200:
        raise UserError("A pronunciation has 1 to 50 phones, as in P L AA P IY.")
    return " ".join(phones)


@lru_cache(maxsize=4096)
def _from_arpabet(label: str) -> str:
    return _FROM_ARPABET.get(_ARPABET_MARKS.sub("", label.upper(), count=1), "")


@lru_cache(maxsize=1024)
def _mapping(labels: frozenset[str]) -> dict[str, str]:
    """A tier uses one alphabet, so `y` or `e` is read in the alphabet that explains most of its labels."""
    sounds = [label for label in labels if not is_silence(label) and not _NOISE.fullmatch(label)]
    # In a tie the first counts, and no tier of ARPAbet does without a capital or a second letter.
    like_ipa = all(len(label) == 1 and label.islower() for label in sounds)
    alphabets = (from_ipa,) * like_ipa + (_from_arpabet, from_ipa, from_sampa)
    readings = ({label: read(label) for label in sounds} for read in alphabets)
    return max(readings, key=lambda reading: sum(map(bool, reading.values())))


def _labels(speech: Speech) -> frozenset[str]:
    return frozenset(phone.label for phone in speech.phones)


def _foreign(labels: frozenset[str]) -> tuple[list[str], bool]:
    """The labels that map to no phone, and whether they are too many for the rest to be trusted."""
    mapping = _mapping(labels)
    foreign = sorted(label for label, phone in mapping.items() if not phone)
    return foreign, len(foreign) > max(1, _MAX_FOREIGN * len(mapping)) or len(foreign) == len(mapping) > 0


def mapping_problem(speech: Speech) -> str:
    """What the models will miss of these phones, in words for the user; empty when they miss nothing."""
    foreign, whole_set = _foreign(_labels(speech))
    listed = ", ".join(label[:12] for label in foreign[:8]) + (", …" if len(foreign) > 8 else "")
    if whole_set:
        return f"The phones are not ARPAbet, IPA or SAMPA ({listed}), so models will not use them."
    return f"Models will not use these phone labels, which cannot be mapped: {listed}." if foreign else ""


def mapped_phones(speech: Speech) -> list[Segment]:
    """The phone tier with names from PHONES, and an empty label where the phone is not known."""
    names = _names(_labels(speech))
    return [Segment(names[label], start, end) for label, start, end in speech.phones]


def _names(labels: frozenset[str]) -> dict[str, str]:
    mapping = {} if _foreign(labels)[1] else _mapping(labels)
    return {label: PHONES[SILENCE] if is_silence(label) else mapping.get(label, "") for label in labels}


def phones_at(speech: Speech | None, seconds: ArrayLike) -> np.ndarray:
    """The index in PHONES at each time. Without a usable phone tier, every time is UNKNOWN."""
    if speech is None or not speech.phones or _foreign(labels := _labels(speech))[1]:
        return np.full(np.shape(seconds), UNKNOWN, np.int8)
    names = _names(labels)
    indices = [_INDEX[names[phone.label]] for phone in speech.phones]
    return np.array([*indices, SILENCE], np.int8)[_segments_at(speech.phones, seconds)]


def frame_phones(speech: Speech | None, clock: FrameClock) -> np.ndarray:
    return phones_at(speech, clock.middles)


def labels_at(segments: Sequence[Segment], seconds: ArrayLike) -> list[str]:
    """The label as written at each time, and an empty one between segments."""
    labels = np.array([*(segment.label for segment in segments), ""], object)
    return labels[_segments_at(segments, seconds)].tolist()


def _segments_at(segments: Sequence[Segment], seconds: ArrayLike) -> np.ndarray:
    """The index of the segment that holds each time, or -1."""
    # At 25 frames a second many boundaries fall on a frame's middle, where rounding must not choose the side.
    times = np.asarray(seconds) + 1e-5
    found = np.searchsorted([segment.start for segment in segments], times, "right") - 1
    ends = np.array([*(segment.end for segment in segments), -np.inf])
    return np.where(times < ends[found], found, -1)
