"""What studies, subjects, clips and tags may be called. Names end up in addresses and file names."""

import re
import unicodedata

from annotation.domain.errors import UserError

MAX_LENGTH = 120
_FORBIDDEN = re.compile(r"[/\\\x00-\x1f\x7f\ud800-\udfff]")


def clean_name(text: str, what: str) -> str:
    # macOS writes accents in file names as separate characters, and spreadsheets do not.
    name = unicodedata.normalize("NFC", text).strip()
    if not name.strip("."):
        raise UserError(f"The {what} needs a name.")
    if len(name) > MAX_LENGTH:
        raise UserError(f"A {what}'s name can have at most {MAX_LENGTH} characters.")
    if _FORBIDDEN.search(name):
        raise UserError(f"A {what}'s name cannot hold a slash or a control character: {name!r}.")
    return name
