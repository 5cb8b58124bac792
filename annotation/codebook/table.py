"""A codebook as a table: reading one, adding it or another study's to a study, and writing one."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePath
from typing import Any

from django.core.files import File
from django.db import transaction

from annotation.codebook import codebook
from annotation.codebook.codebook import FIELDS, Draft, Entry
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.formats import csvfile, xlsx
from annotation.formats.text import naming
from annotation.models import Code, Protocol, Study
from annotation.models.codebook import MAX_CODES

MAX_BYTES = 5_000_000
_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
_TITLE_ROWS = 5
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


def entries_in(path: Path, name: object) -> list[Entry] | None:
    """None unless the file is a codebook. Each entry also has its `place`, and the `unread` columns."""
    suffix = PurePath(str(name)).suffix.lower()
    if suffix not in _SUFFIXES or not path.is_file() or path.stat().st_size > MAX_BYTES:
        return None
    # Spares decoding each of a folder's thousands of label files twice. The zeros are those of UTF-16.
    if suffix != ".xlsx" and not re.search(rb"(?i)code(?!r)", path.read_bytes().replace(b"\0", b"")):
        return None
    found = None
    with suppress(UserError):  # the reader of label files says what is wrong with it
        found = next(filter(None, map(_under_header, _tables(path, suffix))), None)
    with naming(name):
        return found and _entries(name, *found)


def _tables(path: Path, suffix: str) -> Iterator[Iterator[list[str]]]:
    if suffix != ".xlsx":
        yield from csvfile.readings(path)
        return
    with xlsx.opened(path) as book:
        visible = [rows for _, is_visible, rows in book if is_visible]
        # A workbook whose first sheet is something else is left to the reader of label files.
        yield from visible[:1]


def _under_header(rows: Iterator[list[str]]) -> tuple[list[str], list[tuple[int, list[str]]]] | None:
    numbered = enumerate(rows, 1)
    for _, header in islice(numbered, _TITLE_ROWS):
        fields = set(map(_field, header))
        if any(map(_FOREIGN_HEADING.fullmatch, fields)):
            return None
        if "code" in fields and fields & {"name", "group", "definition"}:
            return header, list(
                islice(((n, row) for n, row in numbered if "".join(row).strip()), MAX_CODES + 1)
            )
    return None


def _field(heading: str) -> str:
    plain = re.sub(r"[\W_]+", "_", heading.casefold()).strip("_")
    return _OTHER_HEADINGS.get(plain, plain)


def _entries(name: object, header: list[str], rows: list[tuple[int, list[str]]]) -> list[Entry]:
    fields = list(map(_field, header))
    if twice := next((field for field in FIELDS if fields.count(field) > 1), None):
        raise UserError(f"two columns give the {twice}. Keep one.")
    if not rows:
        raise UserError("the codebook has no codes.")
    unread = [heading.strip() for heading in header if heading.strip() and _field(heading) not in FIELDS]
    entries: list[Entry] = []
    for number, row in rows:
        with naming(f"Row {number}"):
            if "".join(row[len(header) :]).strip():
                raise UserError("it has more cells than the header. Put quotes around text with commas.")
            cells = (csvfile.restored(cell.strip()) for cell in [*row, *[""] * len(header)])
            entry = _entry(dict(zip(fields, cells, strict=False)))
        entries.append({**entry, "place": f"{name}: Row {number}", "unread": unread})
    return entries


def _entry(cells: dict[str, str]) -> dict[str, Any]:
    entry: dict[str, Any] = {name: cells[name] for name in FIELDS if name in cells and name not in _CHOICES}
    entry |= {name: parse(cells[name]) for name, parse in _CHOICES.items() if cells.get(name)}
    if "excludes" in entry:
        entry["excludes"] = facs.split_codes(entry["excludes"])
    return entry


def add_entries(
    user: Actor,
    study: Study,
    entries: Sequence[Entry],
    overwrite: bool = False,
    preview: bool = False,
    replace: bool = False,
) -> str:
    """Add the new codes and update the known ones, and say what was done.

    With `replace`, the study loses its other codes, which must have no labels.
    """
    with transaction.atomic():
        with codebook.changing(user, study) as draft:
            before = {row.code: codebook.entry_of(row) for row in draft.rows}
            named = _rows_for(draft, entries)
            is_kept = {code for code, (row, _) in named.items() if row.edited and not overwrite}
            kept = [code for code in named if code in is_kept and _differs(draft, *named[code])]
            _describe(draft, {code: pair for code, pair in named.items() if code not in is_kept})
            for row in draft.rows if replace else ():
                if row.code not in named and (row.code, study.protocol) != (facs.SPEECH, Protocol.STANDARD):
                    draft.remove(row)
            draft.order([code for code in named if overwrite or replace or code not in before])
        transaction.set_rollback(preview)
    if preview:
        study.refresh_from_db()
    after = {row.code: codebook.entry_of(row) for row in draft.rows}
    told = {
        "Codes added": [code for code in named if code not in before],
        "Codes updated": [code for code in named if code in before and before[code] != after[code]],
        "Kept as they were edited in facslab, since overwriting was not asked for": kept,
    }
    lines = [f"{what}: {facs.listed(codes)}." for what, codes in told.items() if codes]
    unread = dict.fromkeys(f"“{heading[:40]}”" for entry in entries for heading in entry.get("unread", ()))
    notes = [f"Columns not read: {', '.join(unread)}."] * bool(unread)
    return " ".join([*(lines or ["The codebook is unchanged."]), *notes])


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
    permissions.require(user, study, permissions.LEADS)
    if file.size > MAX_BYTES:
        raise UserError(f"A codebook can have at most {MAX_BYTES // 1_000_000} MB.")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "codebook").write_bytes(file.read())
        entries = entries_in(path, file.name)
    if not entries:
        raise UserError(
            f"{file.name} is not a codebook: a CSV or xlsx table with the columns code, name and group."
        )
    return add_entries(user, study, entries, overwrite)


def copy_from(user: Actor, study: Study, other: Study, overwrite: bool = False, replace: bool = False) -> str:
    """The codes that `other` has in use."""
    permissions.require(user, other, permissions.MEMBERS)
    entries = [
        codebook.entry_of(row) | {"excludes": [code for code in row.excludes if code in other.aus]}
        for row in other.codes.all()
    ]
    return add_entries(user, study, entries, overwrite, replace=replace)


def as_csv(study: Study) -> str:
    """It reads back as it was, the retired codes included."""
    return csvfile.csv_text(
        FIELDS, (map(_cell, codebook.entry_of(row).values()) for row in codebook.rows_of(study))
    )


def _cell(value: str | bool | list[str]) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value if isinstance(value, str) else " ".join(value)
