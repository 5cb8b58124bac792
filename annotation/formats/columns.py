"""Giving each column of a table its role: by its heading, by what it holds, or by the user's word."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from annotation.domain.errors import UserError
from annotation.formats import cells, people
from annotation.formats.account import CHOSEN, SKIP, Line
from annotation.formats.cells import quoted
from annotation.formats.codes import REMARK
from annotation.formats.presets import Preset
from annotation.formats.repeats import has_repeats
from annotation.formats.roles import EVENT_WORDS, LANE, MENU, WEAK, Role, role_called, role_in
from annotation.formats.source import Source
from annotation.formats.table import Table, plain

INTERVALS, FRAMES = "Interval table", "Per-frame table"
WHOSE = ("subject", "clip", "coder")
_OF_BOTH = {*WHOSE, "person", "media", "observation", "origin", "protocol", "au", LANE, "time"}
_USED_IN = {
    INTERVALS: _OF_BOTH
    | {"onset", "offset", "apex", "duration", "edge", "level", "time_offset"}
    | {"intensity", "side", "modifier", "present", "absent", "state", "provenance"},
    FRAMES: _OF_BOTH | {"frame", "tracked", "face_score", "face_x", "intensity", "side", "present", "state"},
}
# A heading with one of these words gets the role if most of what it holds fits.
_BY_CELLS = (
    ("edge", "status|type|event|edge|marker|startstop|onoff|state", cells.edge),
    ("present", "presen|occur|activ|detected|observed|shown|value|status", cells.state),
    ("intensity", "intens|strength|grade|^int$|value", cells.grade),
    ("side", "side|lateral|symmetr", cells.side),
)
# A column with one of these words, whose cells vary within a coding, may hide several codings.
_MAY_DIVIDE = {
    "coder": "coder|rater|observer|annotator|judge|scorer|codedby|initials|^pass$|^round$",
    "person": "person|^who|role|^face$|speaker|actor|partner|member|participant|subject|^name$|individual",
    "clip": "session|trial|take|block|task|visit|camera|recording|stimul|video|file|clip|movie|observation",
}
_TELLING_ROWS_APART = ("person", "media", "observation", "origin", "au", "side", "modifier", "state", "edge")
_MAX_SERIES, _MAX_CODERS = 3, 20

Roles = dict[int, Role]


def by_headings(header: Sequence[str], preset: Preset, source: Source) -> tuple[Roles, dict[int, int]]:
    """Each column's role, and for each column that ties with another for one, that other."""
    ranked = []
    for index, heading in enumerate(cell.strip() for cell in header):
        found = _suggested(heading, preset, source)
        answer, _ = source.given("column", _name(heading, index), is_known=bool(found))
        if answer and (role := role_called(answer, source.codes)):
            found = role, -1
        if found and answer != SKIP:
            ranked.append((found[1], index, found[0]))
    roles: Roles = {}
    ties = {}
    winners: dict[object, tuple[int, int]] = {}
    for rank, index, role in sorted(ranked):
        best, holder = winners.setdefault(role if role.score else role.name, (rank, index))
        if holder == index or role.name == "modifier" or (role.name == "au" and rank < 0):
            roles[index] = role
        elif best == rank and (rank < WEAK or role.name in WHOSE):
            ties[index] = holder
    return dict(sorted(roles.items())), ties


def _suggested(heading: str, preset: Preset, source: Source) -> tuple[Role, int] | None:
    if (known := preset.reading_of(heading)) and (role := role_called(known[0], source.codes)):
        return role, known[1]
    found = role_in(heading, source.codes)
    if found and preset.is_detector:
        return found if found[0].name in (*WHOSE, "origin") and found[1] < WEAK else None
    if found and preset.roles and found[0].name not in ("coder", "intensity", "side", LANE, "au"):
        return None
    return (found[0], found[1] + len(preset.roles)) if found else None


def _name(heading: str, index: int) -> str:
    return heading or f"column {index + 1}"


def kind_of(header: Sequence[str], roles: Roles) -> str:
    names = {role.name for role in roles.values()}
    of_events = any(
        role.name == "au" and plain(header[index]) in EVENT_WORDS for index, role in roles.items()
    )
    if "onset" in names or "edge" in names:
        return INTERVALS
    if "frame" not in names and "time" in names and LANE not in names and (of_events or "duration" in names):
        return INTERVALS
    return FRAMES if names & {"frame", "time"} else INTERVALS


def is_header(row: Sequence[str], roles: Roles) -> bool:
    names = {role.name for role in roles.values()}
    # Bare numbers head AUs only in a per-frame table. Beside other words, they are a row of data.
    has_lanes = any(role.score and not cells.is_time(row[index].strip()) for index, role in roles.items())
    if kind_of(row, roles) == FRAMES:
        return bool(names & {"au", LANE})
    wanted = ({"au", *[LANE] * has_lanes}, {"onset", "time"}, {"offset", "duration", "edge"}, set(WHOSE))
    return sum(bool(names & options) for options in wanted) >= 3


def could_be_header(roles: Roles) -> bool:
    """The cells must then show which column holds the codes, or the starts and stops."""
    names = {role.name for role in roles.values()}
    return {"time", "au"} <= names or ("onset" in names and bool(names & {"au", "offset", "duration"}))


class Columns:
    """A table whose columns have their roles, each of them entered in the account."""

    def __init__(
        self,
        above: Sequence[Sequence[str]],
        header: Sequence[str],
        rows: Iterator[list[str]],
        preset: Preset,
        source: Source,
    ) -> None:
        self.preset, self.source = preset, source
        self.roles, ties = by_headings(header, preset, source)
        keep = [*self.roles, *ties] if preset.is_detector else None
        self.table = Table(header, rows, len(above) + 2, source, keep)
        questions = self._about_ties(ties)
        if not preset.is_detector and not source.is_export:
            questions |= self._by_cells(questions)
        self.kind = FRAMES if preset.is_detector else kind_of(self.table.header, self.roles)
        self._drop_needless()
        later = self._settle_units()
        if not preset.is_detector and not source.is_export:
            later = self._about_unread(ties) | later
        # A table of trials or of gaze is refused or left out whole, so it raises no questions.
        if questions or self.every("au") or self.every(LANE) or self.kind == FRAMES:
            questions = later | questions
        self.is_settled = self._enter(questions)
        for row in above:
            name = preset.above.get(plain(row[0])) if len(row) > 1 else None
            if name and self.find(name) is None:
                self.roles[len(self.table.header)] = Role(name)
                self.table.add_column(row[0], row[1].strip())

    def every(self, name: str) -> list[int]:
        return [index for index, role in self.roles.items() if role.name == name]

    def find(self, name: str) -> int | None:
        return next(iter(self.every(name)), None)

    def values(self, name: str, parse: Any, dtype: Any = object) -> np.ndarray:
        return self.table.values(self.find(name), parse, dtype)

    def _unread(self) -> list[int]:
        return [
            index for index in self.table.columns if index not in self.roles and any(self.table.texts(index))
        ]

    def _is_known(self, index: int) -> bool:
        return bool(_suggested(self.table.header[index], self.preset, self.source))

    def _is_given(self, index: int) -> bool:
        return bool(
            self.source.given("column", _name(self.table.header[index], index), self._is_known(index))[0]
        )

    def _about_ties(self, ties: dict[int, int]) -> dict[int, str]:
        """A table saved with its index repeats a column, which is harmless."""
        header, questions = self.table.header, {}
        for index, holder in ties.items():
            if (self.table.values(index, str) != self.table.values(holder, str)).any():
                role = self.roles[holder].written(self.source.codes)
                problem = (
                    f"the columns {quoted(header[holder])} and {quoted(header[index])} both give the {role}."
                )
                if header[index].casefold() == header[holder].casefold():
                    self.source.account.refusals.append(f"{self.source.place}: {problem} Rename one.")
                else:
                    questions[index] = f"{problem} What is {quoted(header[index])}?"
        return questions

    def _by_cells(self, asked: Collection[int]) -> dict[int, str]:
        table, questions = self.table, {}
        for index, role in list(self.roles.items()):
            texts = table.texts(index)
            if self._is_given(index):
                continue
            if role.name == "modifier" and self.source.codes.are_scores(texts):
                self.roles[index] = Role("au")
            elif (
                role.name in ("state", "au")
                and cells.START in map(str.lower, texts)
                and cells.fits(cells.edge, texts)
            ):
                self.roles[index] = Role("edge")
        lacks_codes = not self.every("au") and not self.every(LANE)
        for index in (index for index in self._unread() if index not in asked and not self._is_given(index)):
            are_scores = self.source.codes.are_scores(table.texts(index)[:200])
            if name := self._role_by_cells(index):
                self.roles[index] = Role(name)
            elif are_scores and (lacks_codes or self.preset.has_other_behaviour):
                self.roles[index] = Role("au")
            elif are_scores and (grades := self._mere_labels()):
                self.roles |= {index: Role("au"), **dict.fromkeys(grades, Role("modifier"))}
            elif (
                are_scores is None
                and lacks_codes
                and not re.search("ordinal|number|^id$|^$", plain(table.header[index]))
            ):
                questions[index] = f"does the column {quoted(table.header[index])} hold the AUs?"
        if self.every("edge") and not self.every("onset") and (frame := self.find("frame")) is not None:
            self.roles[frame] = Role("onset", "frames")
        return questions

    def _role_by_cells(self, index: int) -> str:
        heading, texts = self.table.header[index], self.table.texts(index)[:200]
        if self.source.codes.in_heading(heading).detail == REMARK:
            return ""
        taken = {role.name for role in self.roles.values()} | {"edge" * bool(self.every("offset"))}
        named = [
            (name, parse)
            for name, words, parse in _BY_CELLS
            if name not in taken and re.search(words, plain(heading))
        ]
        tests = (cells.fits, cells.mostly_fits)
        return next((name for test in tests for name, parse in named if test(parse, texts)), "")

    def _mere_labels(self) -> list[int]:
        """Beside a column that names AUs, as `tier` may, the 2 in a column `label` is an intensity."""
        return [
            index
            for index in self.every("au")
            if (found := role_in(self.table.header[index], self.source.codes)) and found[1] >= WEAK
            if not self._is_given(index) and not self.source.codes.are_scores(self.table.texts(index)[:200])
        ]

    def _drop_needless(self) -> None:
        names = {role.name for role in self.roles.values()}
        needless = set()
        if self.kind == INTERVALS:
            needless |= {"time"} if "onset" in names else set()
            needless |= {"duration"} if "offset" in names else set()
            needless |= {LANE} if "au" in names and not self.preset.has_other_behaviour else set()
        else:
            needless |= {"time"} if "frame" in names and not self.preset.is_detector else set()
            needless |= {"au", "intensity", "side", "present", "state"} if LANE in names else set()
        self.roles = {
            index: role
            for index, role in self.roles.items()
            if role.name in _USED_IN[self.kind] - needless or (role.score and self._is_given(index))
        }
        if self.kind == INTERVALS and (time := self.find("time")) is not None:
            self.roles[time] = self.roles[time]._replace(name="onset")

    def _settle_units(self) -> dict[int, str]:
        """`onset` and `offset` are frames. `start` and `end` are seconds if their values show it."""
        places = [i for name in ("onset", "offset", "duration", "apex", "time") for i in self.every(name)]
        chosen = self.source.choices.unit
        stated = next(filter(None, (self.roles[index].unit for index in places[:2])), "")
        usual = chosen or stated or self.preset.unit or (self._unit_by_cells(places[:2]) if places else "")
        for index in places:
            role = self.roles[index]
            # The choice is of the onset's unit. A column that states another keeps it.
            follows = not role.unit or (
                chosen and role.unit == (stated or role.unit) and not self._is_given(index)
            )
            self.roles[index] = role._replace(unit=usual) if follows else role
        if not (self.every("onset") or self.every("time")) or self.roles[places[0]].unit:
            return {}
        headings = " and ".join(quoted(self.table.header[index]) for index in places[:2])
        return {places[0]: f"{headings} could be frames or times. Choose their unit (--unit)."}

    def _unit_by_cells(self, places: list[int]) -> str:
        texts = [text for index in places for text in self.table.texts(index) if not cells.is_missing(text)]
        times = sum(bool(re.search(r":|[.,][0-9]*[1-9]", text)) and "e" not in text.lower() for text in texts)
        if plain(self.table.header[places[0]]) == "onset" or not texts:
            return "seconds" if times and times * 2 >= len(texts) else "frames"
        return "seconds" if times else ""

    def _about_unread(self, ties: Collection[int]) -> dict[int, str]:
        table, questions = self.table, {}
        for index in (index for index in self._unread() if index not in ties):
            heading = table.header[index]
            found = self.source.codes.in_heading(heading)
            if found.is_marked and not found.score and not self.every("au"):
                questions[index] = f"the column {quoted(heading)} is not named for a FACS code. What is it?"
            elif (what := self._may_be(index) or "coder" * self._explains_repeats(index)) and self._divides(
                index
            ):
                questions[index] = (
                    f"the column {quoted(heading)} ({self._example(index)}) may give the {what}. "
                    "Without it, its rows would be merged. What is it?"
                )
        return questions

    def _may_be(self, index: int) -> str:
        source, heading = self.source, plain(self.table.header[index])
        texts = [text for text in self.table.texts(index)[:200] if text]
        if re.search("comment|note|remark|date|length|duration|image", heading):
            return ""
        known = {
            "coder": all(people.is_coder(source, text) for text in texts),
            "person": all(people.is_person(source, text) for text in texts),
            "clip": all(source.clips.fitting(text) and not text.isdigit() for text in texts),
        }
        has_clips = bool(
            self.every("clip") or self.every("media") or self.every("observation") or source.choices.clip
        )
        for name, words in _MAY_DIVIDE.items():
            if (known[name] or re.search(words, heading)) and not (name == "clip" and has_clips):
                return name
        return ""

    def _explains_repeats(self, index: int) -> bool:
        """Whatever its heading, a column may be all that tells two codings of the same frames apart."""
        start, *_ = *self.every("onset"), *self.every("frame"), *self.every("time"), None
        if start is None or not 1 < len(self.table.texts(index)) <= _MAX_CODERS:
            return False
        keys = [i for name in (*WHOSE, *_TELLING_ROWS_APART) for i in self.every(name)]
        end = self.find("offset")
        return (
            bool(self.kind == FRAMES or self.every("au"))
            and has_repeats(self.table, keys, start, end)
            and not has_repeats(self.table, [*keys, index], start, end)
        )

    def _divides(self, index: int) -> bool:
        whose = [self.table.columns[i].codes for name in (*WHOSE, "person") for i in self.every(name)]
        values = self.table.values(index, str)
        groups = self.table.groups(whose or [np.zeros(len(values))]).values()
        return any(len(set(values[rows]) - {""}) > 1 for rows in groups)

    def _example(self, index: int) -> str:
        return ", ".join([text[:24] for text in self.table.texts(index)[:4] if text][:3])

    def _enter(self, questions: dict[int, str]) -> bool:
        header = self.table.header
        series = defaultdict(list)
        for index, heading in enumerate(header):
            is_spare = self.preset.is_detector and index not in self.roles
            series[re.sub("[0-9]+", "", heading) if is_spare else index].append(index)
        is_settled = True
        for indices in series.values():
            if len(indices) > _MAX_SERIES:  # a detector's hundreds of landmarks
                self.source.account.enter(
                    Line("column", f"{header[indices[0]]} to {header[indices[-1]]}", SKIP)
                )
                continue
            for index in (index for index in indices if header[index] or any(self.table.texts(index))):
                is_settled &= self._decide(index, questions.get(index, ""))
        onset = self.find("onset")
        has_codes = self.every("au") or self.every(LANE)
        if is_settled and has_codes and onset is not None and not self.roles[onset].unit:
            raise UserError(f"choose the unit of {quoted(header[onset])} (--unit).")
        for index in (index for name in ("offset", "duration", "apex") for index in self.every(name)):
            if onset is not None and not self.roles[index].unit:
                self.roles[index] = self.roles[index]._replace(unit=self.roles[onset].unit)
        return is_settled

    def _decide(self, index: int, question: str) -> bool:
        """Most answers came in with the headings. One to all open questions comes in here."""
        source, role = self.source, self.roles.get(index)
        name, example = _name(self.table.header[index], index), self._example(index)
        guess = "" if question else role.written(source.codes) if role else SKIP
        likely = [option for option in MENU if role and question and option.startswith(role.name)]
        options = tuple(dict.fromkeys([*likely, SKIP, *MENU]))

        def understand(text: str) -> str:
            found = role_called(text, source.codes)
            return found.written(source.codes) if found else ""

        answer, by = source.given("column", name)
        if guess == SKIP and understand(answer):
            source.account.enter(Line("column", name, SKIP, options, "codes", example=example))
            if by == CHOSEN:
                problem = f"beside its other columns, {quoted(name)} cannot be the {answer}."
                source.account.refusals.append(f"{source.place}: {problem}")
            return True
        reading = source.decide(
            "column", name, guess, options, question, example, "codes", understand, self._is_known(index)
        )
        if reading in ("", SKIP):
            self.roles.pop(index, None)
        elif question and (chosen := role_called(reading, source.codes)):
            self.roles[index] = chosen
        return bool(reading)
