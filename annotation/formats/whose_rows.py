"""Sorting a table's rows into codings: whose face, which clip and which coder."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from annotation.domain.errors import UserError
from annotation.formats import cells, people
from annotation.formats.columns import WHOSE, Columns
from annotation.formats.drafts import Whose, video_hints, video_name
from annotation.formats.people import Who
from annotation.formats.table import Column, Table

_NOBODY = ("no focal subject", "<unknown>")


class Rows(NamedTuple):
    whose: Whose
    positions: np.ndarray
    hints: tuple[str, ...]


class Sorter:
    """Made before the other columns are parsed, so that rows of people who are left out raise no problems."""

    def __init__(self, columns: Columns, default: Whose) -> None:
        self.table, self.default = columns.table, default
        self._fill_down(columns)
        self.people = self._people(columns)
        self.names = [columns.values(name, self._named(columns, name)) for name in WHOSE]
        self.origins = columns.values("origin", lambda text: cells.origin(text) or default.origin)
        self.media = columns.values("media", lambda text: "" if cells.is_missing(text) else text)
        self.observations = columns.values("observation", str)
        self.is_plain = not any(map(columns.every, ("person", "media", "observation")))
        self.observers = {} if self.is_plain else self._observers()

    def _fill_down(self, columns: Columns) -> None:
        """A spreadsheet often names a clip in its first row only, or in cells that are merged."""
        table = self.table
        indices = {name: index for name in WHOSE if (index := columns.find(name)) is not None}
        if not any("" in table.texts(index) for index in indices.values()):
            return
        blank = {name: table.values(index, lambda text: not text, bool) for name, index in indices.items()}
        all_blank = np.logical_and.reduce(list(blank.values()))
        for name, index in indices.items():
            texts, codes = table.columns[index]
            repeats = ((codes[1:] == codes[:-1]) & ~blank[name][1:]).any()
            fills = blank[name] & (all_blank | (not repeats))
            if name == "clip" and "subject" in blank:
                fills &= blank["subject"] | (len(table.texts(indices["subject"])) == 1)
            if not getattr(self.default, name):
                above = np.maximum.accumulate(np.where(fills, 0, np.arange(len(table))))
                table.columns[index] = Column(texts, codes[above])

    def _people(self, columns: Columns) -> np.ndarray:
        def name(text: str) -> str:
            text = unicodedata.normalize("NFC", text)
            is_id = columns.preset.is_detector and cells.is_whole(text)
            return f"face {cells.frame(text)}" if is_id else "" if text.lower() in _NOBODY else text

        names = list(map(name, self.table.texts(columns.find("person"))))
        found = people.faces(self.table.source, names)
        self.table.leave_out(columns.values("person", lambda text: not found[name(text)], bool))
        return columns.values("person", lambda text: found[name(text)])

    def _named(self, columns: Columns, name: str) -> Callable[[str], str]:
        """`Ana` in one row and `ana` in the next are one coder, who gets the spelling of most rows."""
        index = columns.find(name)
        spellings = self.table.commonest_first(index) if name == "coder" else []
        usual = {_folded(text): text for text in reversed(spellings)}
        is_filled = any(self.table.texts(index))

        def parse(text: str) -> str:
            if not text and not getattr(self.default, name) and is_filled:
                raise UserError(f"the {name} is missing.")
            return usual.get(_folded(text), text) or getattr(self.default, name)

        return parse

    def _observers(self) -> dict[str, Who | None]:
        """Two observations of one video are usually two coders."""
        table = self.table
        played: dict[str, str] = {}
        seen = defaultdict(list)
        for (media, observation), rows in table.groups([self.media, self.observations]).items():
            if observation and played.setdefault(observation, media) != media:
                problem = f"its time runs on from {video_name(played[observation])}. Import the project."
                table.refuse(rows, problem)
            elif media and observation:
                seen[video_name(media), self.people[rows[0]], self.names[2][rows[0]]].append(observation)
        found: dict[str, Who | None] = {}
        for observations in seen.values():
            found |= (
                people.unexplained(table.source, observations, "observations") if observations[1:] else {}
            )
        return found

    def codings(self) -> Iterator[Rows]:
        """The table's word beats the default."""
        if self.is_plain:
            for names, rows in self.table.groups(self.names).items():
                yield Rows(Whose._make([*names, self._origin(rows)]), rows[self.table.used[rows]], ())
            return
        groups = self.table.groups([*self.names, self.people, self.media, self.observations])
        has_several = len({media or observation for *_, media, observation in groups}) > 1
        joined: dict[Whose, list[Rows]] = defaultdict(list)
        for (subject, clip, coder, person, media, observation), rows in groups.items():
            if observer := self.observers.get(observation, Who()):
                clip = (
                    (video_name(media) or observation) if has_several and clip == self.default.clip else clip
                )
                whose = observer.of(person.of(Whose(subject, clip, coder, self._origin(rows))))
                joined[whose].append(
                    Rows(whose, rows, tuple(filter(None, (*video_hints(media), observation))))
                )
        for parts in joined.values():
            rows = np.sort(np.concatenate([part.positions for part in parts]))
            yield parts[0]._replace(positions=rows[self.table.used[rows]])

    def _origin(self, rows: np.ndarray) -> str:
        origin = self.origins[rows[0]]
        if len(others := rows[self.origins[rows] != origin]):
            self.table.refuse(others, f"the origin is not {origin}, as in this coder's earlier rows.")
        return origin


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def stated_protocol(table: Table, index: int | None) -> str:
    table.values(index, cells.protocol)
    stated = {cells.protocol(text) for text in table.texts(index) if cells.fits(cells.protocol, [text])}
    if len(stated) > 1:
        raise UserError("The table mixes the two protocols, and a study has one.")
    return stated.pop() if stated else ""
