"""A label in a cell or on a tier, which the user may map to a code or leave out."""

import re

from annotation.domain.errors import UserError
from annotation.domain.facs import Score
from annotation.formats.account import SKIP, UNREADABLE
from annotation.formats.source import Source

MAX_LABELS = 2000


def scores_in(source: Source, text: str, is_lenient: bool = False) -> tuple[Score, ...] | None:
    """None for a label that is left out. Where other behaviour is expected, that is any without a number."""
    try:
        return source.codes.scores(text)
    except UserError as error:
        listed = source.account.labels
        if not text or (len(listed) == MAX_LABELS and text not in listed):
            raise
        listed.add(text)
        is_other = is_lenient and not re.search(r"(?i)A[UD][ _]?[0-9]|^\W*[A-Z]?[0-9]", text)
        guess = SKIP if is_other else UNREADABLE
        reading = source.decide("label", text, guess, (SKIP,), more="codes", understand=source.codes.written)
        if reading in ("", UNREADABLE):
            raise UserError(str(error)) from None
        return None if reading == SKIP else source.codes.scores(reading)
