"""FACS codes: their names, face regions and exclusions."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from annotation.domain.errors import UserError


class FacsCode(NamedTuple):
    name: str
    region: str


_NAMES_BY_REGION = {
    "Upper face": "1 inner brow raiser, 2 outer brow raiser, 4 brow lowerer, 5 upper lid raiser, "
    "6 cheek raiser, 7 lid tightener, 41 lid droop, 42 slit, 43 eyes closed, 44 squint, 45 blink, 46 wink",
    "Lower face": "8 lips toward each other, 9 nose wrinkler, 10 upper lip raiser, 11 nasolabial deepener, "
    "12 lip corner puller, 13 sharp lip puller, 14 dimpler, 15 lip corner depressor, 16 lower lip depressor, "
    "17 chin raiser, 18 lip pucker, 20 lip stretcher, 22 lip funneler, 23 lip tightener, 24 lip pressor, "
    "25 lips part, 26 jaw drop, 27 mouth stretch, 28 lip suck",
    "Other actions": "19 tongue show, 21 neck tightener, 29 jaw thrust, 30 jaw sideways, 31 jaw clencher, "
    "32 bite, 33 blow, 34 puff, 35 cheek suck, 36 tongue bulge, 37 lip wipe, 38 nostril dilator, "
    "39 nostril compressor",
    "Head": "51 head turn left, 52 head turn right, 53 head up, 54 head down, 55 head tilt left, "
    "56 head tilt right, 57 head forward, 58 head back, M55 head movement, M56 head movement, "
    "M57 head movement, M59 head movement, M60 head movement, M83 head movement",
    "Eyes": "61 eyes left, 62 eyes right, 63 eyes up, 64 eyes down, 65 walleye, 66 cross-eye, "
    "69 looking at the other person, "
    "M61 eye movement, M62 eye movement, M68 eye movement, M69 eye movement",
    "Visibility": "70 brows not visible, 71 eyes not visible, 72 lower face not visible, "
    "73 face not visible, 74 unscorable",
    "Gross behaviour": "40 sniff, 50 speech, 80 swallow, 81 chewing, 82 shrug, 84 head shake, 85 nod, "
    "91 flash, 92 partial flash",
}
CODES = {
    code: FacsCode(name, region)
    for region, names in _NAMES_BY_REGION.items()
    for code, name in (entry.split(" ", 1) for entry in names.split(", "))
}
REGIONS = tuple(_NAMES_BY_REGION)

INTENSITIES = ("A", "B", "C", "D", "E")
SIDES = ("L", "R", "U", "A", "T", "B", "G")

SPEECH = "50"
# The standard protocol does not score these while the subject speaks.
MASKED_BY_SPEECH = ("25", "26", "27")
SPEECH_AUS = ("18", "20", "22", "24", "25", "26", "27")

_EXCLUSIONS = (
    "24/25 26/27 18/28 8/24 5/43 5/45 51/52 53/54 55/56 57/58 61/62 63/64 65/66 61/65 61/66 62/65 62/66"
)
EXCLUSIONS = tuple(tuple(pair.split("/")) for pair in _EXCLUSIONS.split())


def _in_region(*regions: str) -> tuple[str, ...]:
    return tuple(code for code, entry in CODES.items() if entry.region in regions)


# The other actions lie in the lower face, all but the neck's.
_LOWER_FACE = tuple(code for code in _in_region("Lower face", "Other actions") if code != "21")
_WHOLE_FACE = (*_in_region("Upper face", "Eyes"), *_LOWER_FACE)
# What each visibility code makes unscorable.
HIDDEN_BY = {
    "70": ("1", "2", "4"),
    "71": ("5", "7", "41", "42", "43", "44", "45", "46", *_in_region("Eyes")),
    "72": _LOWER_FACE,
    "73": _WHOLE_FACE,
    "74": (*_WHOLE_FACE, "21"),
}

PRESETS = {
    "Speech": SPEECH_AUS,
    "Emotion": (
        "1",
        "2",
        "4",
        "5",
        "6",
        "7",
        "9",
        "10",
        "12",
        "14",
        "15",
        "17",
        "20",
        "23",
        "24",
        "25",
        "26",
    ),
    "Pain": ("4", "6", "7", "9", "10", "43"),
    "Upper face": ("1", "2", "4", "5", "6", "7", "43", "45"),
    "Whole face": tuple(c for c in _in_region("Upper face", "Lower face") if c not in ("41", "42", "44")),
}

_SCORE = re.compile(
    r"(?P<side>[LRUATBG])??[ _-]*(?:A[UD][ _-]*)?(?P<movement>M)?0*(?P<number>[0-9]{1,2})(?:\.0)?[ _-]*"
    r"(?P<intensity>[A-E])?"
)


class Score(NamedTuple):
    au: str
    side: str = ""
    intensity: str = ""


def parse_score(text: str) -> Score:
    """Read one code as people write it: `12`, `AU12`, `au 12`, `AU01`, `L12B` or `M55`."""
    match = _SCORE.fullmatch(text.strip().upper())
    code = match and (match["movement"] or "") + match["number"]
    if not match or code not in CODES:
        raise UserError(f"“{text.strip()[:40]}” is not a FACS code.")
    return Score(code, match["side"] or "", match["intensity"] or "")


def parse_aus(text: str) -> list[str]:
    """Read a list of codes such as `1, 2, AU 4` or `1+2+4`."""
    joined = re.sub(r"(?i)\b(A[UD]) +", r"\1", text)
    return in_order(parse_score(part).au for part in re.split(r"[\s,;+]+", joined) if part)


def view_of(code: str) -> str:
    """The crop that shows this code best. A steadied crop would hide what the head or body does."""
    # These also show in the cheeks, the nose or the forehead.
    if code in ("1", "2", "6", "9", "11", "12", "13"):
        return "face"
    if code in (*_in_region("Head"), "21", "82", "84", "85"):
        return "frame"
    return {"Upper face": "eyes", "Eyes": "eyes", "Lower face": "mouth"}.get(CODES[code].region, "face")


def sort_key(code: str) -> tuple[int, str]:
    return int(code.lstrip("M")), code


def in_order(codes: Iterable[str]) -> list[str]:
    return sorted(set(codes), key=sort_key)
