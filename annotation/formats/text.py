"""Text files, as editors and spreadsheets save them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_path

from annotation.domain.errors import UserError

MAX_BYTES = 500_000_000


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Say which file a refusal is about."""
    try:
        yield
    except UserError as error:
        raise type(error)(f"{name}: {error}") from error


def check_size(path: Path, most: int) -> None:
    if not path.is_file():
        raise UserError("There is no such file.")
    if path.stat().st_size > most:
        raise UserError(f"The file is larger than {most // 1_000_000:,} MB. Split it into smaller files.")


def read_text(path: Path) -> str:
    check_size(path, MAX_BYTES)
    # Columns of codes and numbers are unlike prose, which the default threshold takes for a wrong encoding.
    match = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    if match is None:
        raise UserError("The file is not text that can be read. Save it as UTF-8.")
    text = str(match)
    if (at := text.find("\0")) >= 0:
        line = text.count("\n", 0, at) + 1
        raise UserError(f"The file is not text that can be read: line {line} holds a null character.")
    return text
