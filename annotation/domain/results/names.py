"""Column names that SPSS and R take as they are."""

import re
from collections.abc import Iterable

MAX_BYTES = 64
_RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}


def variable_names(wanted: Iterable[str]) -> list[str]:
    """Letters, digits and underscores, with a letter first. No two are the same, even in another case."""
    taken: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for text in wanted:
        name = stem = _shortened(_plain(text), MAX_BYTES)
        while name.casefold() in taken:
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{_shortened(stem, MAX_BYTES - 1 - len(str(repeats[stem])))}_{repeats[stem]}"
        taken[name.casefold()] = name
    return list(taken.values())


def _plain(text: str) -> str:
    # A sign is kept in words, or the conditions -1 and 1 could not be told apart.
    text = re.sub(r"(?<![^\W_])-(?=[0-9])", "minus", text).replace("+", "_plus_")
    kept = "".join(letter if letter.isalpha() or letter in "0123456789" else " " for letter in text)
    name = "_".join(kept.split())
    return name if name[:1].isalpha() and name.lower() not in _RESERVED else f"v_{name}"


def _shortened(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore").rstrip("_")
