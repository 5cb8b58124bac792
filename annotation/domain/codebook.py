"""What may be a code, and what may be its key."""

import re
import unicodedata
from collections.abc import Collection
from contextlib import suppress

from annotation.domain import facs
from annotation.domain.errors import UserError

# Columns of the tables that also have a column for each code, and the words of scores and searches.
_RESERVED = re.compile(
    r"(?i)subject|clip|coder|recording|trial|frame|time|word|phoneme|origin|protocol|fold|about|during_speech"
    r"|recording_frame|recording_time|0+|au0+|neutral|pspi|with|without|during|at|or|and|not|more|na|nan|none|null"
    r"|.*_(intensity|side|state|provenance)"
)
_KEY = re.compile(r"(?i)((?:(?:alt|shift) *[+-] *)*)([a-z0-9])")


def clean_code(text: str, known: Collection[str]) -> str:
    """The code that is meant: one of FACS or of `known`, in any spelling, or else a new one as written."""
    text = unicodedata.normalize("NFC", text).strip()
    if score := _as_score(text, known):
        if not score.side and not score.intensity:
            return score.au
        # `rear` may stand beside `ear`, since facslab writes the right one as `Rear`.
        if score.au in facs.CODES or text == score.side + score.au + score.intensity:
            raise _ambiguous(text, score)
    if not text:
        raise UserError("The code is missing.")
    text = re.sub(r"^(?i:AU ?)?0?([0-9][0-9]?)$|^(?i:AU) (?=[0-9])", r"AU\1", text)
    if not facs.is_code(text):
        raise UserError(
            f"“{text[:60]}” cannot be a code. Use up to {facs.MAX_CODE_LENGTH} letters, digits, hyphens and "
            "underscores, as in gaze_away or AU1_2."
        )
    if _RESERVED.fullmatch(text):
        raise UserError(f"“{text}” cannot be a code, since it means something else in tables or searches.")
    for other in known:
        if (score := facs.own_score(other, [text])) and other == score.side + text + score.intensity:
            raise _ambiguous(other, score)
    return text


def _as_score(text: str, known: Collection[str]) -> facs.Score | None:
    with suppress(UserError):
        return facs.parse_score(text, known)
    return None


def _ambiguous(text: str, score: facs.Score) -> UserError:
    details = [f"side {score.side}"] * bool(score.side) + [f"intensity {score.intensity}"] * bool(
        score.intensity
    )
    return UserError(
        f"“{text}” would be read as {facs.label(score.au)} with {' and '.join(details)}. Choose another code."
    )


def clean_key(text: str) -> str:
    """As the editor names it, such as `G` or `Alt+Shift+3`."""
    if not text.strip():
        return ""
    if not (match := _KEY.fullmatch(text.strip())):
        raise UserError(f"“{text[:20]}” cannot be a key. Use a letter or a digit, perhaps with Shift or Alt.")
    held = [name for name in ("Alt", "Shift") if name.lower() in match[1].lower()]
    if not held and match[2].upper() in facs.INTENSITIES:
        raise UserError(f"The keys A to E give intensities. Use Shift+{match[2].upper()} or another key.")
    return "+".join([*held, match[2].upper()])
