"""Excel workbooks."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from annotation.domain.errors import UserError
from annotation.formats.safe_xml import Inspection
from annotation.formats.text import check_size

MAX_UNPACKED_BYTES = 100_000_000
MAX_SHEETS = 200
# Elements and attributes. A cell takes about five.
MAX_XML, MAX_XML_AT_ONCE = 6_000_000, 500_000
# openpyxl makes up the empty rows and cells that a sheet skips.
MAX_ROWS, MAX_CELLS = 1_048_576, 20_000_000


@contextmanager
def opened(path: Path) -> Iterator[list[tuple[str, bool, Iterator[list[str]]]]]:
    """Each sheet's name, whether it is visible, and its rows."""
    import openpyxl

    check_size(path, MAX_UNPACKED_BYTES)
    with path.open("rb") as file:
        with _as_workbook():
            _inspect(file)
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        yield [(sheet.title, sheet.sheet_state == "visible", _rows(sheet)) for sheet in book.worksheets]


def _inspect(file: IO[bytes]) -> None:
    inspection = Inspection(_too_large(), MAX_XML, MAX_XML_AT_ONCE, records=("row", "si"))
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise _too_large()
        # Python unpacks the other methods without regard to the size that the archive states.
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile
        for member in members:
            with archive.open(member) as part:
                inspection.look_through(part)
    if inspection.outside["sheet"] > MAX_SHEETS:
        raise _too_large()


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state a size that leaves rows out
    cells = 0
    with _as_workbook():
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells += len(row)
            if number > MAX_ROWS or cells > MAX_CELLS:
                raise _too_large()
            yield ["" if value is None else str(value) for value in row]


def _too_large() -> UserError:
    return UserError("The workbook is too large to read. Save its sheet as CSV.")


@contextmanager
def _as_workbook() -> Iterator[None]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file
        raise UserError("The file is not an Excel workbook (.xlsx) that can be read.") from error
