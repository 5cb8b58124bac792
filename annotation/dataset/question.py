"""What a search asks for, as people type it: `AU24 during B, P or M`, or any combination of codes."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.domain.phones import PHONES, SILENCE, is_silence, parse_pronunciation
from annotation.domain.results.combinations import Combination, parse_combination

_JOINING_WORDS = {"and", "with", "during", "in", "on", "while", "or"}
_EXAMPLES = "Search like this: “6 + 12”, “12 without 6”, “4 at C or more” or “AU24 during B, P or M”."


class Question(NamedTuple):
    """The frames that have the combination, and in which any of `phones` is spoken."""

    combination: Combination | None = None
    phones: tuple[str, ...] = ()

    @property
    def aus(self) -> list[str]:
        return self.combination.codes if self.combination else []

    def __str__(self) -> str:
        names = [phone_name(phone) for phone in self.phones]
        phones = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
        return " during ".join(filter(None, [str(self.combination or ""), phones]))


def phone_name(phone: str) -> str:
    return "silence" if phone == PHONES[SILENCE] else phone


def parse_question(text: str, codes: Collection[str]) -> Question:
    """`codes` are the study's. One of them wins over a phone of the same name."""
    wanted, *spoken = re.split(r"(?i)\b(?:during|while)\b", text, maxsplit=1)
    if spoken:
        return _question(wanted, spoken[0], codes)
    for reading in _readings(text):
        with suppress(UserError):
            return _question(*reading, codes)
    return _question(text, "", codes)


def _readings(text: str) -> Iterator[tuple[str, str]]:
    """Where no word divides the codes from the phones: as much as can be is read as codes."""
    words = text.split()
    for count in reversed(range(len(words) + 1)):
        yield " ".join(words[:count]), " ".join(words[count:])
        yield " ".join(words[len(words) - count :]), " ".join(words[: len(words) - count])


def _question(wanted: str, spoken: str, codes: Collection[str]) -> Question:
    words = [word for word in re.findall(r"[^\s,;+&/]+", spoken) if word.lower() not in _JOINING_WORDS]
    phones, wanted = tuple(dict.fromkeys(map(_phone, words))), wanted.strip(" ,")
    if not wanted.strip() and not phones:
        raise UserError(_EXAMPLES)
    return Question(parse_combination(wanted, codes) if wanted.strip() else None, phones)


def _phone(word: str) -> str:
    if word.lower() == "silence" or is_silence(word):
        return PHONES[SILENCE]
    try:
        return parse_pronunciation(word)
    except UserError:
        raise UserError(f"“{word[:40]}” is not a phoneme. {_EXAMPLES}") from None
