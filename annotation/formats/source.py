"""What a reader is handed besides the file: the user's choices, what the study knows, and the account."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

from annotation.formats.account import (
    ALL_OPEN,
    CHOSEN,
    FACE,
    REMEMBERED,
    SKIP,
    UNREADABLE,
    Account,
    Line,
    key_of,
)
from annotation.formats.cells import quoted
from annotation.formats.codes import Codes


@dataclass(frozen=True)
class Choices:
    """What a file may not say for itself. Each is empty where the reader's own assumption stands."""

    first_frame: int | None = None
    unit: str = ""
    subject: str = ""
    clip: str = ""
    coder: str = ""
    origin: str = ""
    threshold: float | None = None
    skip_bad_rows: bool = False
    readings: Mapping[str, str] = field(default_factory=dict)
    """What to read a line of the account as, by its `key_of`."""

    def counting_from(self, usual: int) -> int:
        return usual if self.first_frame is None else self.first_frame


def loosely(name: str) -> str:
    """Exports percent-encode what a file's name cannot hold."""
    return unicodedata.normalize("NFC", unquote(name)).casefold()


def unpadded(name: str) -> str:
    """A spreadsheet turns 007 into 7 or 7.0."""
    return re.sub(r"(?<![0-9])0+(?=[0-9])|(?<=[0-9])\.0$", "", loosely(name))


class Names:
    """Finds a name as it is written, else in another case, else with other leading zeros."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._by: dict[Callable[[str], str], dict[str, list[str]]] = {
            fold: defaultdict(list) for fold in (str, loosely, unpadded)
        }
        for name in sorted(set(names)):
            for fold, index in self._by.items():
                index[fold(name)].append(name)

    def fitting(self, name: str) -> list[str]:
        return next(filter(None, (index.get(fold(name)) for fold, index in self._by.items())), [])

    def only(self, name: str) -> str:
        """Empty unless exactly one fits."""
        return found[0] if len(found := self.fitting(name)) == 1 else ""


@dataclass(frozen=True)
class Source:
    name: PurePath = field(default_factory=PurePath)
    """The file's, as the user knows it."""
    choices: Choices = field(default_factory=Choices)
    account: Account = field(default_factory=Account)
    codes: Codes = field(default_factory=Codes)
    subjects: Names = field(default_factory=Names)
    clips: Names = field(default_factory=Names)
    coders: Names = field(default_factory=Names)
    other_tables: Sequence[Any] = ()
    """Kinds of table that a feature reads itself. Each has `recognises` and `read`, as `subjects` has."""
    sheet: str = ""
    layout: str = ""
    is_export: bool = False
    """facslab wrote the file, so nothing that the study remembers of other files applies."""

    @property
    def place(self) -> str:
        return f"{self.name}, sheet {quoted(self.sheet)}" if self.sheet else str(self.name)

    def with_headings(self, headings: Iterable[str], is_export: bool = False) -> "Source":
        text = "\n".join(sorted(heading.strip().casefold() for heading in headings))
        layout = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        return replace(self, layout=layout, is_export=is_export)

    def given(self, kind: str, name: str, is_known: bool = False, is_open: bool = False) -> tuple[str, str]:
        """The user's reading of a line, and whether it was chosen now or remembered.

        A remembered one overrules what the reader knows only in a file with the same headings.
        """
        readings = self.choices.readings
        if chosen := readings.get(key_of(kind, name)) or (is_open and readings.get(key_of(kind, ALL_OPEN))):
            return chosen, CHOSEN
        past = None if self.is_export else self.account.remembered.get(key_of(kind, name))
        return (
            (past.reading, REMEMBERED) if past and (not is_known or past.layout == self.layout) else ("", "")
        )

    def decide(
        self,
        kind: str,
        name: str,
        guess: str,
        options: Sequence[str],
        question: str = "",
        example: str = "",
        more: str = "",
        understand: Callable[[str], str] = lambda text: "",
        is_known: bool | None = None,
    ) -> str:
        """Enter a line, and return its reading. With no `guess` and no answer, that is empty, and it asks.

        `understand` gives the reading for an answer that is not among the options, or an empty text.
        `is_known` is as for `given`, and follows from the guess unless it is stated.
        """
        is_known = guess not in ("", SKIP, UNREADABLE, FACE) if is_known is None else is_known
        answer, by = self.given(kind, name, is_known, is_open=not guess)
        reading = next((o for o in options if o.casefold() == answer.casefold()), "") or (
            answer and understand(answer)
        )
        if by == CHOSEN and not reading:
            guess, question = "", f"The {kind} {quoted(name)} cannot be read as {quoted(answer)}."
        by, reading = (by, reading) if reading else ("", guess)
        asked = "" if reading else f"{self.place}: {question}"
        self.account.enter(
            Line(kind, name, reading, tuple(options), more, asked, example[:80], by, self.layout)
        )
        return reading

    def bad_row(self, position: float, problem: str) -> None:
        self.account.add_bad_row(self.place, position, problem)
