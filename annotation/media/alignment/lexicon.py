"""The ways in which a word may be said."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from itertools import count, takewhile

from annotation.domain.ipa import from_ipa
from annotation.domain.phones import parse_pronunciation
from annotation.media.alignment import spelling
from annotation.media.alignment.spelling import Spelling, from_spelling

UNKNOWN_SOUND = "+SPN+"
"""The acoustic model's stand-in for any speech, for a word whose letters say nothing to us."""

# The CMU dictionary is American; elsewhere this letter has another name.
_ALSO = {"z": ["Z EH D"]}

_ENDINGS = {"'s": "Z", "s": "Z", "ed": "D", "ing": "IH NG", "er": "ER", "ly": "L IY", "y": "IY"}
_LONGEST_WORD = 40
# The English phones that sound most like these. For the rest, they are also the ones that look most alike.
_SOUNDS_LIKE = {"ts": "T S", "pf": "P F", "ɲ": "N Y", "ɔʏ": "OY", "ç": "SH", "ɾ": "R", "e": "EH"}


class Lexicon:
    """The study's dictionary first, then the aligner's, then a guess, which is noted in `unknown`."""

    def __init__(self, look_up: Callable[[str], str | None], dictionary: Mapping[str, str]) -> None:
        self._look_up = look_up
        self._dictionary = dictionary
        self.unknown: dict[str, str] = {}

    def sounded(self, phone: str) -> str:
        """What the English acoustic model listens for."""
        return phone

    def pronunciations(self, word: str) -> tuple[str, ...]:
        if word in self._dictionary:
            return (parse_pronunciation(self._dictionary[word]),)
        plain = _without_accents(word)
        if listed := list(self._listed(plain)):
            return (*listed, *_ALSO.get(plain, ()))
        self.unknown[word] = self._guess(plain)
        return (self.unknown[word] or UNKNOWN_SOUND,)

    def _listed(self, word: str) -> Iterator[str]:
        entries = (self._look_up(word if n == 1 else f"{word}({n})") or "" for n in count(1))
        return takewhile(bool, entries)

    def _guess(self, word: str) -> str:
        if not word.isascii() or len(word) > _LONGEST_WORD:
            return ""
        if not re.search("[aeiouy]", word):
            return " ".join(self._look_up(letter) or "" for letter in word.replace("'", ""))
        return self._from_parts(word) or from_spelling(word, spelling.ENGLISH)

    def _from_parts(self, word: str) -> str:
        """A known word with an ending, or two known words run together."""
        for cut in range(len(word) - 1, 3, -1):
            head, rest = self._look_up(word[:cut]), word[cut:]
            tail = _ENDINGS.get(rest) or (len(rest) > 3 and self._look_up(rest))
            if head and tail:
                return f"{head} {tail}"
        return ""


class SpelledLexicon:
    """The study's dictionary first, then the language's rules. Words beyond them are noted in `unknown`."""

    def __init__(self, spelling: Spelling, dictionary: Mapping[str, str]) -> None:
        self._spelling = spelling
        self._dictionary = dictionary
        self.unknown: dict[str, str] = {}

    def sounded(self, phone: str) -> str:
        return _SOUNDS_LIKE.get(phone) or from_ipa(phone) or UNKNOWN_SOUND

    def pronunciations(self, word: str) -> tuple[str, ...]:
        if word in self._dictionary:
            return (parse_pronunciation(self._dictionary[word], in_ipa=True),)
        rules, letters, names, respelled = self._spelling
        plain = "".join(c if c in letters else _without_accents(c) for c in word.replace("'", ""))
        is_readable = len(plain) <= 2 * _LONGEST_WORD and all(c in letters or c in names for c in plain)
        is_initials = len(plain) == 1 or not re.search("[aeiouy]", _without_accents(plain))
        parts = [names.get(c, c) for c in plain] if is_initials else [respelled.get(plain, plain)]
        phones = " ".join(from_spelling(part, rules) for part in parts) if is_readable else ""
        if not phones or plain != word.replace("'", "") or (is_initials and len(plain) > 1):
            self.unknown[word] = phones
        return (phones or UNKNOWN_SOUND,)


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
