"""Workbooks, and what keeps a small file from taking all the memory."""

import contextlib
import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.errors import UserError
from annotation.formats import eaf, table, xlsx
from tests.imports.reading import CLOCK, labels_in, understood

SHEET, STYLES, BOOK = "xl/worksheets/sheet2.xml", "xl/styles.xml", "xl/workbook.xml"


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the team"])
    sheet = book.create_sheet()
    times = datetime.time(0, 0, 0, 560_000), datetime.timedelta(seconds=0.84)
    for row in (["Labels"], ["subject", "clip", "au", "start", "end"], [1, "c1", 25.0, *times]):
        sheet.append(row)
    book.save(path := tmp_path_factory.mktemp("book") / "a.xlsx")
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(folder, parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(folder / "a.xlsx", "w", method) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return folder / "a.xlsx"


def test_a_workbook_is_read_from_the_sheet_that_holds_labels(tmp_path, parts):
    assert labels_in(zipped(tmp_path, parts)).events("25") == [(14, 20)]


@pytest.mark.parametrize("part", [SHEET, STYLES, BOOK])
def test_no_part_of_a_workbook_can_name_another_file(tmp_path, parts, part):
    doctype = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'.encode()
    with pytest.raises(UserError, match="has a DTD"):
        understood(zipped(tmp_path, parts | {part: doctype + parts[part]}))


@pytest.mark.parametrize(
    ("part", "before", "piece", "times"),
    [
        (SHEET, b"</worksheet>", b" ", 4_000_000),
        (SHEET, b"</worksheet>", b" ", 2_500_000),
        (SHEET, b"</row>", b"<c/>", 3000),
        (SHEET, b"</sheetData>", b"<row/>", 30_000),
        (SHEET, b"</sheetData>", b'<row r="2000000000"/>', 1),
        (STYLES, b"</cellXfs>", b"<xf/>", 3000),
        (BOOK, b"</sheets>", b"<sheet/>", 300),
    ],
)
def test_a_workbook_that_swells_is_refused(tmp_path, monkeypatch, parts, part, before, piece, times):
    limits = {"UNPACKED_BYTES": 3_000_000, "XML": 20_000, "XML_AT_ONCE": 3000, "ROWS": 1000}
    for name, limit in limits.items():
        monkeypatch.setattr(xlsx, f"MAX_{name}", limit)
    assert understood(zipped(tmp_path, parts)).drafts
    swollen = parts[part].replace(before, piece * times + before, 1)
    with pytest.raises(UserError, match="too large"):
        understood(zipped(tmp_path, parts | {part: swollen}))


def test_a_workbook_packed_as_excel_never_does_is_refused(tmp_path, parts):
    with pytest.raises(UserError, match="not an Excel workbook"):
        understood(zipped(tmp_path, parts, zipfile.ZIP_BZIP2))


def test_an_elan_file_of_endless_elements_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(eaf, "MAX_XML", 100)
    with pytest.raises(UserError, match="holds too much"):
        understood(tmp_path / "a.eaf", "<ANNOTATION_DOCUMENT>" + "<a>" * 101)


def test_short_rows_under_a_wide_header_count_at_its_width(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 1000)
    with pytest.raises(UserError, match="more than 1,000 cells"):
        understood(tmp_path / "a.csv", "frame,AU1" + ",x" * 100 + "\n0" * 20)


@given(
    st.sampled_from([SHEET, BOOK]), st.floats(0, 1), st.integers(0, 9), st.text('<>/"=&;9A-e ', max_size=4)
)
def test_a_damaged_workbook_is_read_or_refused(tmp_path_factory, parts, part, share, length, piece):
    at = int(share * len(parts[part]))
    damaged = parts | {part: parts[part][:at] + piece.encode() + parts[part][at + length :]}
    with contextlib.suppress(UserError):
        for draft in understood(zipped(tmp_path_factory.getbasetemp(), damaged)).drafts:
            assert draft.labels(CLOCK).frame_count == CLOCK.frame_count
