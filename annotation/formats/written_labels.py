"""A label in a cell or on a tier, which the user may map to a code or leave out."""

import re

from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.formats.account import SKIP, UNREADABLE
from annotation.formats.source import Source

MAX_LINES = 2000


def scores_in(source: Source, text: str, is_lenient: bool = False) -> tuple[Score, ...] | None:
    """None for a label that is left out. Where other behaviour is expected, that is any without a number."""
    try:
        return source.codes.scores(text)
    except UserError as error:
        if not text or len(source.account.lines) > MAX_LINES:
            raise
        is_other = is_lenient and not re.search(r"(?i)A[UD][ _]?[0-9]|^\W*[A-Z]?[0-9]", text)
        guess = SKIP if is_other else UNREADABLE
        reading = source.decide("label", text, guess, (SKIP,), more="codes", understand=source.codes.written)
        if reading in ("", UNREADABLE):
            raise UserError(str(error)) from None
        return None if reading == SKIP else source.codes.scores(reading)
