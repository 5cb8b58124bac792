"""From the rows of a log to frames of the study's recordings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.formats import cells
from annotation.formats.account import REMEMBERED, Line
from annotation.formats.cells import Position, Timecode, quoted
from annotation.formats.drafts import video_name
from annotation.formats.events import placed
from annotation.formats.source import Names, Source
from annotation.media.stored import read_clock
from annotation.models import Clip, Study
from annotation.trials.log import Log, Row
from annotation.trials.planning import Trial
from annotation.trials.sources import frames_of
from annotation.trials.wholes import recordings_of

_SHIFTS = ("clock_offset", "recording_start")


def offset_setting(whole: Clip | str) -> str:
    """The name of the setting that adds seconds to one recording's times."""
    return f"offset of {whole}"


def trials_in(study: Study, logs: Sequence[Log]) -> list[Trial]:
    """A row that fits no recording is entered in its log's account."""
    finder = RecordingFinder(recordings_of(study))
    trials: list[Trial] = []
    for log in logs:
        named = defaultdict(list)
        by_recording: defaultdict[Clip, list[Row]] = defaultdict(list)
        for row in log.rows:
            named[row.subject, row.recording].append(row)
        for (subject, name), rows in named.items():
            try:
                by_recording[finder.find(subject, name, log.source.name.stem)] += rows
            except UserError as error:
                more = f" and {len(rows) - 1:,} more" * (len(rows) > 1)
                log.source.bad_row(rows[0].number, f"Row {rows[0].number}{more}: {error}")
        for whole, rows in by_recording.items():
            trials += _trials_of(whole, rows, log)
    return trials


class RecordingFinder:
    def __init__(self, wholes: Iterable[Clip]) -> None:
        self.wholes: defaultdict[str, dict[str, Clip]] = defaultdict(dict)
        for whole in wholes:
            self.wholes[whole.subject.code][whole.name] = whole
        self.subjects = Names(self.wholes)
        self.names = {code: Names(wholes) for code, wholes in self.wholes.items()}

    def find(self, subject: str, name: str, file_name: str = "") -> Clip:
        """With neither named, the file's own name may be that of a subject, a recording or both."""
        codes = self.subjects.fitting(subject) if subject else list(self.wholes)
        if not codes:
            raise UserError(f"the study has no recording of subject {quoted(subject)}. Add its video first.")
        found = (
            self._named(codes, name) if name else [w for code in codes for w in self.wholes[code].values()]
        )
        if len(found) > 1 and not (subject or name):
            found = self._of_file(found, file_name) or found
        if not found:
            whose = f"subject {codes[0]}" if subject else "the study"
            raise UserError(f"{whose} has no recording {quoted(name)}. Add its video first.")
        if found[1:]:
            listed = " or ".join(map(str, found[:3]))
            raise UserError(f"the recording could be {listed}. Say which, by subject and recording.")
        return found[0]

    def _named(self, codes: list[str], name: str) -> list[Clip]:
        spellings = (name, video_name(name))
        found = (
            [self.wholes[c][n] for c in codes for n in self.names[c].fitting(text)] for text in spellings
        )
        return next(filter(None, found), [])

    def _of_file(self, wholes: list[Clip], stem: str) -> list[Clip]:
        def is_meant(whole: Clip) -> bool:
            code, name = whole.subject.code, whole.name
            return bool(Names([code, name, f"{code}_{name}", f"{code}-{name}"]).fitting(stem))

        return list(filter(is_meant, wholes))


def _trials_of(whole: Clip, rows: list[Row], log: Log) -> Iterator[Trial]:
    source, timer = log.source, _Timer(read_clock(whole.folder), log.source)
    extra = log.offsets[str(whole)] = _added_seconds(whole, log)
    shifts = {role: {row.times.get(role) for row in rows} - {None} for role in _SHIFTS}
    first_named: dict[str, int] = {}
    for place, row in enumerate(rows, 1):
        try:
            name = clean_name(row.trial or f"{whole.name[:100]}-{place:03}", "trial")
            if (first := first_named.setdefault(name, row.number)) != row.number:
                raise UserError(
                    f"row {first} is also trial {quoted(name)} of {whole}. Give each its own name."
                )
            added, taken = (timer.amount(_shift(row, role, given)) for role, given in shifts.items())
            if span := timer.span(row.times, log.window):
                start, end = (time + extra + added - taken for time in span)
                yield Trial(whole, name, *frames_of(whole, timer.clock, start, end), row.attributes)
        except UserError as error:
            source.bad_row(row.number, f"Row {row.number}: {error}")


def _added_seconds(whole: Clip, log: Log) -> float:
    """What was typed for an earlier log holds for any that states no offsets of its own."""
    name = offset_setting(whole)
    if typed := log.source.given("setting", name)[0]:
        try:
            whole.log_offset = cells.seconds(typed.replace("−", "-"))
        except UserError as error:
            log.source.account.refusals.append(f"The {name}: {error}")
    elif log.rows[0].times.keys() & set(_SHIFTS):
        return 0
    if whole.log_offset:
        log.source.account.enter(
            Line("setting", name, f"{whole.log_offset:g}", by="" if typed else REMEMBERED)
        )
    return whole.log_offset


def _shift(row: Row, role: str, given: set[Position | None]) -> Position | None:
    """It is enough to give a recording's offset on one of its rows."""
    if (own := row.times.get(role)) is None and len(given) > 1:
        raise UserError(f"it has no {role.replace('_', ' ')}, and the recording's other rows disagree.")
    return next(iter(given), None) if own is None else own


class _Timer:
    """Turns seconds, frames and timecodes into seconds on one recording's clock."""

    def __init__(self, clock: FrameClock, source: Source) -> None:
        self.clock, self.source = clock, source

    def span(
        self, times: dict[str, Position | None], window: tuple[float, float] | None
    ) -> tuple[float, float] | None:
        """None while the window has yet to be given."""
        if (marker := times["start"]) is None:
            raise UserError("its start is missing.")
        at = self.moment(marker)
        start = at - abs(self.amount(times.get("before")))
        if (end := times.get("end")) is not None:
            # A last frame is part of the trial. A time or a timecode is where it stops.
            return start, self.moment(end + 1 if isinstance(end, int) else end) + self.amount(
                times.get("after")
            )
        if times.get("duration") is not None or times.get("after") is not None:
            return start, at + self.amount(times.get("duration")) + self.amount(times.get("after"))
        if times.keys() & {"end", "duration", "after"}:
            raise UserError("its end is missing.")
        return window and (start + window[0], at + window[1])

    def moment(self, position: Position) -> float:
        if isinstance(position, float):
            return position
        frame = self._frames(position)
        nearest = min(max(frame, 0), self.clock.frame_count)
        return float(self.clock.edges[nearest]) + (frame - nearest) / self.clock.rate

    def amount(self, position: Position | None) -> float:
        if position is None or isinstance(position, float):
            return position or 0.0
        return self._frames(position) / self.clock.rate

    def _frames(self, position: int | Timecode) -> int:
        return int(placed(position, self.clock, self.source))
