"""A codebook as a table: reading one, adding it or another study's to a study, and writing one."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from pathlib import Path, PurePath
from typing import Any

from django.core.files import File

from annotation.codebook import codebook
from annotation.codebook.codebook import FIELDS, Draft, Entry
from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.formats import csvfile
from annotation.formats.cells import quoted
from annotation.formats.drafts import ParsedFile
from annotation.formats.source import Source
from annotation.formats.text import naming
from annotation.models import Code, Study
from annotation.models.codebook import MAX_CODES

MAX_BYTES = 5_000_000
_OTHER_HEADINGS = {
    "description": "definition",
    "category": "group",
    "shortcut": "key",
    "type": "kind",
    "exclusions": "excludes",
    "side": "takes_side",
    "intensity": "needs_intensity",
    "face_region": "region",
}
# A table that has one of these holds labels or subjects, whatever else it has.
_FOREIGN_HEADING = re.compile(r"(subject|participant|clip|video|coder|onset|offset|start|frame|time)(_.*)?")


def _one_of(meanings: dict[str, Any], allowed: str) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if text.casefold() not in meanings:
            raise UserError(f"“{text[:40]}” is not {allowed}.")
        return meanings[text.casefold()]

    return parse


_yes_or_no = _one_of(
    dict.fromkeys(("yes", "y", "true", "1", "x", "required"), True)
    | dict.fromkeys(("no", "n", "false", "0", "optional"), False),
    "yes or no",
)
# In these columns an empty cell says nothing.
_CHOICES = {
    "kind": _one_of({"point": "point", "duration": "duration", "state": "duration"}, "point or duration"),
    "region": _one_of(
        {region.casefold(): region for region in facs.OWN_REGIONS},
        f"a region: {', '.join(facs.OWN_REGIONS).lower()}",
    ),
    **dict.fromkeys(("takes_side", "needs_intensity", "retired"), _yes_or_no),
}


@hooks.register("import_table", "codebook")
class CodebookTable(list[Entry]):
    """The entries of one table. Each also has its `place` in the file."""

    FORMAT = "Codebook"

    @staticmethod
    def recognises(header: Sequence[str], source: Source) -> bool:
        fields = set(map(_field, header))
        is_foreign = any(map(_FOREIGN_HEADING.fullmatch, fields))
        return "code" in fields and not is_foreign and not fields.isdisjoint(("name", "group", "definition"))

    @classmethod
    def read(
        cls, header: Sequence[str], rows: Iterator[list[str]], header_row: int, source: Source
    ) -> ParsedFile:
        fields, entries = list(map(_field, header)), cls()
        if twice := next((field for field in FIELDS if fields.count(field) > 1), None):
            raise UserError(f"two columns give the {twice}. Keep one.")
        filled = ((number, row) for number, row in enumerate(rows, header_row + 1) if "".join(row).strip())
        for number, row in islice(filled, MAX_CODES + 1):
            with naming(f"Row {number}"):
                entries.append(_entry(fields, row) | {"place": f"{source.place}: Row {number}"})
        if not entries:
            raise UserError("the codebook has no codes.")
        unread = [quoted(heading.strip()) for heading in header if _field(heading) not in ("", *FIELDS)]
        notes = [f"Columns of the codebook not read: {', '.join(unread)}."] * bool(unread)
        return ParsedFile(cls.FORMAT, other=entries, notes=notes)


def entries_in(found: Iterable[ParsedFile]) -> list[Entry]:
    return [entry for one in found if isinstance(one.other, CodebookTable) for entry in one.other]


def _field(heading: str) -> str:
    plain = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return _OTHER_HEADINGS.get(plain, plain)


def _entry(fields: list[str], row: list[str]) -> dict[str, Any]:
    if "".join(row[len(fields) :]).strip():
        raise UserError("it has more cells than the header. Put quotes around text with commas.")
    cells = {field: csvfile.restored(cell.strip()) for field, cell in zip_longest(fields, row, fillvalue="")}
    entry: dict[str, Any] = {name: cells[name] for name in FIELDS if name in cells and name not in _CHOICES}
    entry |= {name: parse(cells[name]) for name, parse in _CHOICES.items() if cells.get(name)}
    if "excludes" in entry:
        entry["excludes"] = facs.split_codes(entry["excludes"])
    return entry


def add_entries(
    user: Actor, study: Study, entries: Sequence[Entry], overwrite: bool = False, preview: bool = False
) -> str:
    """Add the new codes and update the known ones, and say what was done."""
    if preview:
        told = fill(draft := Draft(study), entries, overwrite)
        draft.check()
        return told
    with codebook.changing(user, study) as draft:
        return fill(draft, entries, overwrite)


def fill(draft: Draft, entries: Sequence[Entry], overwrite: bool = False) -> str:
    before = {row.code: codebook.entry_of(row) for row in draft.rows}
    named = _rows_for(draft, entries)
    edited = {code for code, (row, _) in named.items() if row.edited and not overwrite}
    kept = [code for code in named if code in edited and _differs(draft, *named[code])]
    _describe(draft, {code: pair for code, pair in named.items() if code not in edited})
    draft.order([code for code in named if overwrite or code not in before])
    told = {
        "Codes added": [code for code in named if code not in before],
        "Codes updated": [c for c in named if c in before and before[c] != codebook.entry_of(named[c][0])],
        "Kept as they were edited in facslab, since overwriting was not asked for": kept,
    }
    lines = [f"{what}: {facs.listed(codes)}." for what, codes in told.items() if codes]
    return " ".join(lines) or "The study has all of these codes."


def _place(entry: Entry) -> str:
    return entry.get("place", entry["code"])


def _rows_for(draft: Draft, entries: Sequence[Entry]) -> dict[str, tuple[Code, Entry]]:
    named: dict[str, tuple[Code, Entry]] = {}
    for entry in entries:
        with naming(_place(entry)):
            row = draft.get(entry["code"]) or draft.add(entry["code"])
            if row.code in named:
                raise UserError(f"{row} is there twice.")
            named[row.code] = row, entry
    return named


def _differs(draft: Draft, row: Code, entry: Entry) -> bool:
    trial = Code(study=draft.study, position=0, **codebook.entry_of(row))
    with naming(_place(entry)):
        draft.change(trial, entry)
        excluded = {draft.find(code).code for code in entry.get("excludes", ())}
    return codebook.entry_of(trial) != codebook.entry_of(row) or not excluded <= set(row.excludes)


def _describe(draft: Draft, named: dict[str, tuple[Code, Entry]]) -> None:
    """Between the table's codes its exclusions hold, whichever of the two names the other."""
    for row, entry in named.values():
        with naming(_place(entry)):
            draft.change(row, entry)
            row.edited = False
            if "excludes" in entry:
                draft.exclude(row, set(row.excludes) - named.keys())
    for row, entry in named.values():
        with naming(_place(entry)):
            draft.exclude(row, [*row.excludes, *entry.get("excludes", ())])


def add_upload(user: Actor, study: Study, file: File, overwrite: bool = False) -> str:
    from annotation.formats.label_files import read_file

    permissions.require(user, study, permissions.LEADS)
    if file.size > MAX_BYTES:
        raise UserError(f"A codebook can have at most {MAX_BYTES // 1_000_000} MB.")
    source = Source(PurePath(str(file.name)), other_tables=[CodebookTable])
    with tempfile.TemporaryDirectory() as folder, naming(source.name):
        (path := Path(folder) / "codebook").write_bytes(file.read())
        found = read_file(path, source)
    if source.account.refusals:
        raise UserError(source.account.refusals[0])
    if not (entries := entries_in(found)) or not all(one.other for one in found):
        raise UserError(
            f"{source.name} is not just a codebook, a table with the columns code, name and group. "
            "Labels go in under Import labels."
        )
    return " ".join(
        [add_entries(user, study, entries, overwrite), *(note for one in found for note in one.notes)]
    )


def entries_of(study: Study) -> list[Entry]:
    """The codes that it has in use."""
    return [
        codebook.entry_of(row) | {"excludes": [code for code in row.excludes if code in study.aus]}
        for row in study.codes.all()
    ]


def copy_from(user: Actor, study: Study, other: Study, overwrite: bool = False) -> str:
    permissions.require(user, other, permissions.MEMBERS)
    return add_entries(user, study, entries_of(other), overwrite)


def as_csv(study: Study) -> str:
    """It reads back as it was, the retired codes included."""
    return csvfile.csv_text(
        FIELDS, (map(_cell, codebook.entry_of(row).values()) for row in codebook.rows_of(study))
    )


def _cell(value: str | bool | list[str]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else " ".join(value)
