"""The ways in which a word may be said."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from itertools import count, groupby, takewhile

UNKNOWN_SOUND = "+SPN+"
"""The acoustic model's stand-in for any speech, for a word whose letters say nothing to us."""

# The CMU dictionary is American; elsewhere this letter has another name.
_ALSO = {"z": ["Z EH D"]}

# The first rule that matches is taken.
_SPELLINGS = [
    (re.compile(letters), phones)
    for letters, phones in (
        ("tion", "SH AH N"), ("t?ch", "CH"), ("sh", "SH"), ("th", "TH"), ("ph", "F"), ("wh", "W"),
        ("ng", "NG"), ("qu", "K W"), ("zh", "ZH"), ("d?ge$", "JH"), ("^kn", "N"), ("igh", "AY"), ("gh", "G"),
        ("c(?=[eiy])", "S"), ("ck?|k|q", "K"), ("x", "K S"), ("j", "JH"), ("h(?=[aeiouy])", "HH"), ("h", ""),
        ("y(?=[aeiou])", "Y"), ("ee|ea|ie|e?y$|i$", "IY"), ("oo|ew|ue|u$", "UW"), ("ai|ay|ei", "EY"),
        ("oi|oy", "OY"), ("ou", "AW"), ("oa|ow|oh|o$", "OW"), ("au|aw|o(?=r)", "AO"),
        ("[eiu]r(?![aeiouy])", "ER"), ("a(?=[rh]|$)", "AA"), ("a(?=[^aeiou]e$)", "EY"),
        ("i(?=[^aeiou]e$)", "AY"), ("o(?=[^aeiou]e$)", "OW"), ("u(?=[^aeiou]e$)", "UW"), ("(?<=...)e$", ""),
        ("a", "AE"), ("e", "EH"), ("i|y", "IH"), ("o", "AA"), ("u", "AH"),
        *((letter, letter.upper()) for letter in "bdfglmnprstvwz"),
    )
]  # fmt: skip
_ENDINGS = {"'s": "Z", "s": "Z", "ed": "D", "ing": "IH NG", "er": "ER", "ly": "L IY", "y": "IY"}
_LONGEST_WORD = 40


class Lexicon:
    """The study's dictionary first, then the aligner's, then a guess, which is noted in `unknown`."""

    def __init__(self, look_up: Callable[[str], str | None], dictionary: Mapping[str, str]) -> None:
        self._look_up = look_up
        self._dictionary = dictionary
        self.unknown: dict[str, str] = {}

    def pronunciations(self, word: str) -> tuple[str, ...]:
        if word in self._dictionary:
            return (self._dictionary[word],)
        plain = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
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
        return self._from_parts(word) or _from_spelling(word)

    def _from_parts(self, word: str) -> str:
        """A known word with an ending, or two known words run together."""
        for cut in range(len(word) - 1, 3, -1):
            head, rest = self._look_up(word[:cut]), word[cut:]
            tail = _ENDINGS.get(rest) or (len(rest) > 3 and self._look_up(rest))
            if head and tail:
                return f"{head} {tail}"
        return ""


def _from_spelling(word: str) -> str:
    phones: list[str] = []
    at = 0
    while at < len(word):
        matches = ((match.end(), sound) for rule, sound in _SPELLINGS if (match := rule.match(word, at)))
        at, sound = next(matches, (at + 1, ""))
        phones += sound.split()
    return " ".join(phone for phone, _ in groupby(phones))
