"""The account of an import: what each file, sheet, column and tier was read as, and what is still open.

Readers never stop at a question or a bad row. They enter it here and go on, so the user sees all at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.domain.errors import UserError

KINDS = {
    "file": "a file: read, skip, SUBJECT/CLIP, @CODER or SUBJECT/CLIP@CODER",
    "sheet": "a sheet: read, skip, or its name is a coder, subject or clip",
    "column": "a column, by the heading that facslab would give it, such as coder, onset_ms or AU12; or skip",
    "tier": "a tier: AU12, scores, intensity, side, phase or skip",
    "name": "a name in a file: face (the clip's own), coder, a subject's code, @CODER or skip",
    "video": "a video that a table names: SUBJECT/CLIP or skip",
    "label": "a label that is not a code: a score such as 6+12, or skip",
    "setting": "anything else that facslab asks or reports",
}
"""The kinds of line, and what each can be read as."""
READ, SKIP, UNREADABLE, FACE = "read", "skip", "unreadable", "face"
CHOSEN, REMEMBERED = "chosen", "remembered"
ALL_OPEN = "*"
MAX_BAD_ROWS = 10_000
MAX_LISTED = 200


def key_of(kind: str, name: str) -> str:
    return f"{kind}:{name.strip().casefold()}"


class Line(NamedTuple):
    kind: str
    name: str
    reading: str
    """Empty while the line waits for an answer."""
    options: tuple[str, ...] = ()
    more: str = ""
    """What else it can be read as: one of the study's `codes`, `subjects` or `clips`."""
    question: str = ""
    example: str = ""
    by: str = ""
    layout: str = ""


class Remembered(NamedTuple):
    reading: str
    layout: str
    """Stands for the headings of the file for which it was chosen."""


@dataclass
class Account:
    remembered: Mapping[str, Remembered] = field(default_factory=dict)
    lines: dict[tuple[str, str], Line] = field(default_factory=dict)
    refusals: list[str] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    """The labels that have a line, of which a wrong column could make a million."""
    _bad_rows: dict[str, tuple[str, float]] = field(default_factory=dict)

    def enter(self, line: Line) -> None:
        """Files that agree about a column or tier share its line."""
        self.lines.setdefault((key_of(line.kind, line.name), line.reading), line)

    def withdraw(self, kind: str, name: str, reading: str) -> Line | None:
        return self.lines.pop((key_of(kind, name), reading), None)

    def add_bad_row(self, place: str, position: float, problem: str) -> None:
        if len(self._bad_rows) == MAX_BAD_ROWS:
            raise UserError(
                f"More than {MAX_BAD_ROWS:,} rows cannot be read, which is too many to leave out."
            )
        self._bad_rows[f"{place}: {problem}"] = place, position

    @property
    def bad_rows(self) -> list[str]:
        return sorted(self._bad_rows, key=self._bad_rows.__getitem__)

    @property
    def questions(self) -> list[Line]:
        return [line for line in self.lines.values() if not line.reading]

    def require_settled(self, skip_bad_rows: bool) -> None:
        problems = shortened(list(dict.fromkeys(self.refusals)))
        problems += shortened([f"{line.question} {_how_to_answer(line)}" for line in self.questions])
        if self._bad_rows and not skip_bad_rows:
            problems += [*shortened(self.bad_rows), "Mend that, or leave it out (--skip-bad-rows)."]
        if problems:
            raise UserError("\n".join(problems))


def shortened(lines: list[str]) -> list[str]:
    return lines[:MAX_LISTED] + [f"And {len(lines) - MAX_LISTED:,} more."] * (len(lines) > MAX_LISTED)


def _how_to_answer(line: Line) -> str:
    more = {"codes": ["a code such as AU12"], "subjects": ["a subject's code"], "clips": ["SUBJECT/CLIP"]}
    answers = ", ".join([*line.options[:8], *more.get(line.more, [])])
    return f'Answer with --{line.kind} "{line.name}=ANSWER", where ANSWER is one of: {answers}.'
