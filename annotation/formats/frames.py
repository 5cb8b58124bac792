"""Reading a table with a row for each frame: a column for each AU, or one column of whole scores."""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial

import numpy as np

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import NOT_CODED, PRESENT, UNSCORABLE, Labels
from annotation.formats import cells, codes, lanes, people
from annotation.formats.columns import Columns
from annotation.formats.drafts import Draft, ParsedFile, Whose
from annotation.formats.lanes import HIDDEN, OFF, ON, UNCODED
from annotation.formats.people import Who
from annotation.formats.roles import LANE
from annotation.formats.source import Source
from annotation.formats.table import Table
from annotation.formats.whose_rows import Sorter, stated_protocol
from annotation.formats.written_labels import scores_in

_VALUES = {PRESENT: ON, cells.ABSENT: OFF, NOT_CODED: UNCODED, UNSCORABLE: HIDDEN}
_LEVEL = 100  # added to the value of a number, until the whole table shows what a 1 means
INTENSITIES, PRESENCE = "intensities", "presence"

Lanes = dict[str, np.ndarray]


def read(columns: Columns) -> ParsedFile:
    table, source = columns.table, columns.source
    sorter = Sorter(columns, Whose.chosen(source.choices))
    index = (columns.every("frame") or columns.every("time"))[0]
    unit = columns.roles[index].unit or "frames"
    first_frame = source.choices.counting_from(0)
    if unit == "frames":
        positions = frame_numbers(table, index, first_frame)
    else:
        positions = table.values(index, partial(cells.time_in, unit), float)
    values = lanes_by_name(columns) if columns.every(LANE) else {Who(): _from_scores(columns)}
    protocol = stated_protocol(table, columns.find("protocol"))
    return ParsedFile(
        columns.kind,
        [
            draft_of(table, positions, theirs, rows, who.of(whose))._replace(hints=hints)
            for whose, rows, hints in sorter.codings()
            for who, theirs in values.items()
        ],
        frozenset(au for theirs in values.values() for au in theirs),
        unit,
        first_frame if unit == "frames" else None,
        protocol=protocol,
        needs_clock=unit != "frames",
    )


def frame_numbers(table: Table, index: int | None, first_frame: int) -> np.ndarray:
    return table.values(index, lambda text: cells.frame(text) - first_frame, np.int32)


def are_intensities(source: Source, has_higher: bool) -> bool:
    """Whether a 1 is the intensity A. With no higher number beside it, it means present."""
    guess = INTENSITIES if has_higher else PRESENCE
    options = (INTENSITIES, PRESENCE)
    return (
        has_higher if source.is_export else source.decide("setting", "numbers", guess, options) == INTENSITIES
    )


def lanes_by_name(columns: Columns, blank: int = UNCODED) -> dict[Who, Lanes]:
    """Headings such as `AU12_ana` and `AU12_ben` give several sets of lanes."""
    table, source = columns.table, columns.source
    roles = {index: role for index, role in columns.roles.items() if role.score}
    names = people.telling_names(source, ((role[2:4], role.rest) for role in roles.values()))
    name_of = {index: role.rest if role.rest in names else "" for index, role in roles.items()}
    whos = people.unexplained(source, list(dict.fromkeys(name_of.values())), "columns")
    scores = {index: role.score for index, role in roles.items() if role.score and whos[name_of[index]]}
    plain = {(name_of[index], score.au) for index, score in scores.items() if not roles[index].detail}
    # Intensities are a lane of their own where no other column says whether the AU is present.
    own = {
        index: table.values(index, partial(_value, source, score.au, blank), np.int8)
        for index, score in scores.items()
        if not roles[index].detail
        or (roles[index].detail == codes.INTENSITY and (name_of[index], score.au) not in plain)
    }
    numbers = [lane for index, lane in own.items() if not roles[index].detail and (lane > _LEVEL).any()]
    is_graded = bool(numbers) and are_intensities(
        source, any((lane > _LEVEL + ON + 1).any() for lane in numbers)
    )
    sides: dict[tuple[Who, str], dict[str, np.ndarray]] = defaultdict(dict)
    for index, lane in own.items():
        au, side, _ = scores[index]
        lane[lane > _LEVEL] = lane[lane > _LEVEL] - _LEVEL if is_graded or roles[index].detail else ON
        if side:
            lane[(lane > OFF) & (lane < lanes.SIDE)] += lanes.value_of(side=side) - ON
        if sides[whos[name_of[index]] or Who(), au].setdefault(side, lane) is not lane:
            raise UserError(f"{facs.label(au)} has two columns for one face and coder. Keep one (--column).")
    found: dict[Who, Lanes] = defaultdict(dict)
    for (who, au), by_side in sides.items():
        found[who][au] = _of_sides(by_side)
    for index in scores.keys() - own.keys():
        if scores[index].au in (theirs := found[whos[name_of[index]] or Who()]):
            _add_detail(table, index, roles[index].detail, theirs[scores[index].au])
    return found


def _of_sides(by_side: dict[str, np.ndarray]) -> np.ndarray:
    """A column for the whole face says whether the AU is there, and those for the sides say where."""
    whole = by_side.pop("", None)
    sided = None
    for lane in by_side.values():
        sided = lane if sided is None else lanes.both_sides(sided, lane)
    if whole is None or sided is None:
        return whole if sided is None else sided  # type: ignore[return-value]
    return np.where(sided > OFF, sided, whole)


def _value(source: Source, au: str, blank: int, text: str) -> int:
    if not text:
        return blank
    if state := cells.STATE_WORDS.get(text.lower().replace("_", " ")):
        return _VALUES[state]
    if text.upper() in facs.INTENSITIES:
        return lanes.value_of(text.upper())
    if text.lower() in ("l", "r", "left", "right"):
        return lanes.value_of(side=cells.side(text))
    if cells.is_missing(text) or cells.is_time(text):
        value = lanes.level(text)
        return value + _LEVEL if value > OFF else value
    score = source.codes.score(text)
    if score.au != au:
        raise UserError(f"{cells.quoted(text)} is not a score for {facs.label(au)}.")
    return lanes.value_of(score.intensity, score.side)


def _add_detail(table: Table, index: int, detail: str, lane: np.ndarray) -> None:
    """Columns such as `AU12_intensity`, which exports write."""
    on = lane > OFF
    side, intensity = np.divmod(lane[on] - ON, lanes.SIDE)
    if detail == codes.STATE:
        lane[table.values(index, lambda text: cells.state(text) == UNSCORABLE, bool)] = HIDDEN
    elif detail == codes.SIDE:
        side = table.values(index, lambda text: packing.SIDE_NAMES.index(cells.side(text)), np.int8)[on]
    else:
        intensity = table.values(index, _intensity_number, np.int8)[on]
    lane[on] = ON + intensity + lanes.SIDE * side


def _intensity_number(text: str) -> int:
    return packing.INTENSITY_NAMES.index(cells.grade(text))


def _from_scores(columns: Columns) -> Lanes:
    """One column such as `1C+2C+L12B`. A frame with an empty cell was not coded, and 0 is a neutral face."""
    if others := [
        index for name in ("intensity", "side", "present", "state") for index in columns.every(name)
    ]:
        other = cells.quoted(columns.table.header[others[0]])
        raise UserError(f"Give each AU its own column, in place of the columns “au” and {other}.")
    if not columns.every("au"):
        raise UserError("no column is named for an AU. Say which columns hold AUs (--column).")
    known: dict[str, dict[str, int] | None] = {}

    def parse(text: str) -> None:
        scores = None if cells.is_missing(text) else scores_in(columns.source, text)
        known[text] = None if scores is None else {s.au: lanes.value_of(s.intensity, s.side) for s in scores}

    def value(au: str, text: str) -> int:
        found = known.get(text)
        return UNCODED if found is None else found.get(au, OFF)

    for index in columns.every("au"):
        columns.table.values(index, parse)
    return {
        au: np.maximum.reduce(
            [columns.table.values(i, partial(value, au), np.int8) for i in columns.every("au")]
        )
        for au in {au for found in known.values() for au in found or ()}
    }


def draft_of(table: Table, positions: np.ndarray, values: Lanes, rows: np.ndarray, whose: Whose) -> Draft:
    """`positions` has each row's frame as an integer, or its time as a float."""

    def make(clock: FrameClock) -> Labels:
        return labels_of(row_of_each_frame(table, positions, rows, clock), values, whose.provenance)

    return Draft(whose, make, int(table.numbers[rows[0]]))


def labels_of(rows: np.ndarray, values: Mapping[str, np.ndarray], provenance: str) -> Labels:
    by_frame = {au: np.where(rows < 0, np.int8(UNCODED), lane[rows]) for au, lane in values.items()}
    return lanes.labels_of(len(rows), by_frame, provenance)


def row_of_each_frame(table: Table, positions: np.ndarray, rows: np.ndarray, clock: FrameClock) -> np.ndarray:
    """-1 for a frame without one."""
    frames = positions[rows]
    problem = (
        f"it lies outside the clip, which has {clock.frame_count} frames and lasts {clock.duration:.3f} s."
    )
    if frames.dtype.kind == "f":
        # The time of a frame's start may have been rounded down into the frame before.
        nudged = frames + np.diff(clock.edges).min() / 4
        frames = np.where(nudged < clock.edges[-1], clock.frame_at(nudged), clock.frame_count)
    elif (frames.min() == -1 and frames.max() < clock.frame_count) or frames.max() == clock.frame_count:
        problem += " Do the frames count from 0 or from 1 (--first-frame)?"
    inside = (frames >= 0) & (frames < clock.frame_count)
    table.refuse(rows[~inside], problem)
    frames, rows = frames[inside], rows[inside]
    found = np.full(clock.frame_count, -1)
    taken, first = np.unique(frames, return_index=True)
    found[taken] = rows[first]
    for n in np.flatnonzero(found[frames] != rows).tolist():
        table.refuse([rows[n]], f"it is the same frame as row {table.numbers[found[frames[n]]]}.")
    return found
