"""What a search asks for, as people type it: `AU24 during B, P or M`."""

import re
from typing import NamedTuple

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.phones import PHONES, SILENCE, is_silence, parse_pronunciation

_JOINING_WORDS = {"and", "with", "during", "in", "on", "while", "or"}
_EXAMPLES = "Search like this: “AU24 during B, P or M”, “25 + 26” or “AU12 during silence”."


class Question(NamedTuple):
    """The frames in which all of `aus` are present and any of `phones` is spoken."""

    aus: tuple[str, ...] = ()
    phones: tuple[str, ...] = ()

    def __str__(self) -> str:
        names = [phone_name(phone) for phone in self.phones]
        phones = " or ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
        return " during ".join(filter(None, [" + ".join(f"AU{au}" for au in self.aus), phones]))


def phone_name(phone: str) -> str:
    return "silence" if phone == PHONES[SILENCE] else phone


def parse_question(text: str) -> Question:
    joined = re.sub(r"(?i)\bAU +(?=M?[0-9])", "AU", text)
    if re.search(r"(?i)[0-9],? or (AU)?[0-9]", joined):
        raise UserError("Several AUs are searched for together. For one or the other, search twice.")
    aus, phones = {}, {}
    for word in re.findall(r"[^\s,;+&/]+", joined):
        if re.fullmatch(r"(?i)(AU)?M?[0-9]+", word):
            aus[facs.parse_score(word).au] = True
        elif word.lower() not in _JOINING_WORDS:
            phones[_phone(word)] = True
    if not aus and not phones:
        raise UserError(_EXAMPLES)
    return Question(tuple(aus), tuple(phones))


def _phone(word: str) -> str:
    if word.lower() == "silence" or is_silence(word):
        return PHONES[SILENCE]
    try:
        return parse_pronunciation(word)
    except UserError:
        raise UserError(f"“{word[:40]}” is neither an AU's number nor a phoneme. {_EXAMPLES}") from None
