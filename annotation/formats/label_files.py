"""Finding out what a file is, and reading it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from annotation.domain.errors import UserError
from annotation.formats import boris, csvfile, eaf, people, pictures, textgrid, tier_labels, xlsx
from annotation.formats.account import READ, SKIP, Line
from annotation.formats.cells import quoted
from annotation.formats.drafts import ParsedFile
from annotation.formats.events import NoCodes
from annotation.formats.label_tables import Rows, Sheet, tables_in, unknown_table
from annotation.formats.source import Source
from annotation.formats.tier_roles import LabelTier

TIER_SUFFIXES = (".eaf", ".textgrid")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".boris")
_SHEET_OPTIONS = (READ, "coder", "subject", "clip", SKIP)


def read_file(path: Path, source: Source) -> list[ParsedFile]:
    """What the file holds: one thing, or one for each sheet of a workbook."""
    suffix = source.name.suffix.lower()
    if suffix == ".eaf":
        return [eaf.read(path, source)]
    if suffix == ".textgrid":
        return [_textgrid(path, source)]
    if suffix in (".xls", ".ods", ".numbers"):
        raise UserError("Save this spreadsheet as .xlsx or CSV first.")
    if suffix in (".opf", ".odx", ".xiact", ".act"):
        raise UserError("This is another tool's own file. Export its events from that tool as CSV or xlsx.")
    if suffix == ".xlsx":
        return _workbook(path, source)
    if pictures.recognises(source) and (found := pictures.read(path, source)):
        return [found]
    tried = []
    for rows in map(Rows, [iter(boris.rows_of(path))] if suffix == ".boris" else csvfile.readings(path)):
        if sheets := tables_in(rows, source):
            return _read_sheets(sheets, source) if sheets[0].name else [sheets[0].read(source)]
        tried.append(rows)
    raise unknown_table(tried, source)


def _textgrid(path: Path, source: Source) -> ParsedFile:
    tiers = textgrid.all_tiers(path)
    for tier in (tier for tier, is_points in tiers if is_points):
        source.account.enter(Line("tier", tier.name, SKIP, example="points, which have no duration"))
    return tier_labels.understand(
        "TextGrid", [LabelTier(*t) for t, is_points in tiers if not is_points], source
    )


def _workbook(path: Path, source: Source) -> list[ParsedFile]:
    sheets, unknown = [], {}
    with xlsx.opened(path) as book:
        if not book:
            raise UserError("The workbook has no sheet that can be read.")
        for name, is_visible, cells in book:
            if not is_visible and not source.given("sheet", name)[0]:
                source.decide("sheet", name, SKIP, _SHEET_OPTIONS, example="hidden")
            elif tables := tables_in(rows := Rows(cells), source):
                sheets += [Sheet(f"{name} {table.name}".strip(), table.read) for table in tables]
            else:
                unknown[name] = rows
        for name, rows in unknown.items():
            is_only = not sheets and rows is max(unknown.values(), key=lambda rows: sum(map(len, rows.head)))
            example = "no header that facslab knows" if rows.head else "empty"
            if (
                source.decide("sheet", name, READ if is_only else SKIP, _SHEET_OPTIONS, example=example)
                != SKIP
            ):
                with _refusals_of(part := replace(source, sheet=name)):
                    raise unknown_table([rows], part)
        return _read_sheets(sheets, source)


@contextmanager
def _refusals_of(sheet: Source) -> Iterator[None]:
    """One sheet's trouble hides nothing of the others."""
    try:
        yield
    except UserError as error:
        sheet.account.refusals.append(f"{sheet.place}: {error}")


def _read_sheets(sheets: list[Sheet], source: Source) -> list[ParsedFile]:
    source = source.with_headings(sheet.name for sheet in sheets)
    parsed = {}
    for name, read in sheets:
        part = replace(source, sheet=name) if len(sheets) > 1 else source
        with _refusals_of(part):
            try:
                if source.given("sheet", name, is_known=True)[0] != SKIP:
                    parsed[name] = read(part)
            except NoCodes:
                if len(sheets) == 1 or source.given("sheet", name)[0] not in ("", SKIP):
                    raise
                source.decide("sheet", name, SKIP, _SHEET_OPTIONS, example="no AUs")
                sheets = [sheet for sheet in sheets if sheet.name != name] or sheets
    shared = Counter(whose for found in parsed.values() for whose in {draft.whose for draft in found.drafts})
    kept = []
    for name, _ in sheets:
        found = parsed.get(name, ParsedFile(""))
        is_shared = any(shared[draft.whose] > 1 for draft in found.drafts)
        question = f"the sheet {quoted(name)} and another would make one coding. Whose is it?"
        reading = source.decide(
            "sheet", name, _guess(name, found, is_shared, source), _SHEET_OPTIONS, question
        )
        if reading not in ("", READ, SKIP):
            found.drafts = [
                draft._replace(whose=draft.whose._replace(**{reading: name})) for draft in found.drafts
            ]
        kept += [found] * (name in parsed and reading not in ("", SKIP))
    return kept


def _guess(name: str, found: ParsedFile, is_shared: bool, source: Source) -> str:
    """A sheet's name fills in only what neither its rows nor the user say."""
    is_named = {
        "clip": bool(source.clips.fitting(name)) and not name.isdigit(),
        "subject": bool(people.subject_named(source, name)),
        "coder": is_shared and people.is_coder(source, name),
    }
    for part, fits in is_named.items():
        if fits and found.drafts and not any(getattr(draft.whose, part) for draft in found.drafts):
            return part
    # Rows that name their coder are that coder's, on whichever sheet.
    is_stated = all(
        draft.whose.coder not in ("", source.choices.coder) and draft.whose.clip for draft in found.drafts
    )
    return "" if is_shared and not is_stated else READ
