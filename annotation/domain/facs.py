"""FACS codes, with their names, face regions and exclusions, and how any code is written and read.

A code is a FACS number, such as `12`, or one of a study's own, such as `EAD101`, which is kept as written.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache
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
REGIONS = {region: [code for code in CODES if CODES[code].region == region] for region in _NAMES_BY_REGION}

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

_OWN_HIDDEN_BY = {
    "71": ("Eyes",),
    "72": ("Lower face",),
    **dict.fromkeys(("73", "74"), ("Whole face", "Upper face", "Eyes", "Lower face")),
}


def hidden_by(codes: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """HIDDEN_BY, with a study's own codes added by their regions."""
    own = [code for code in codes if code not in CODES]
    return {
        hiding: (*hidden, *(code for code in own if region_of(code) in _OWN_HIDDEN_BY.get(hiding, ())))
        for hiding, hidden in HIDDEN_BY.items()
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


MAX_CODE_LENGTH = 40
ANY_CODE = re.compile(rf"^[^\W_][\w-]{{0,{MAX_CODE_LENGTH - 1}}}$")
# Bare numbers below 100 are left to FACS.
_OWN_CODE = re.compile(rf"(?![0-9][0-9]?$){ANY_CODE.pattern}")
_NUMBERED = re.compile(r"(?:A[UD]|M)?([0-9]{1,3})")


WHOLE_FACE = "Whole face"
OWN_REGIONS = (WHOLE_FACE, "Upper face", "Eyes", "Lower face", "Head")


class OwnCode(str):
    """A study's own code, which takes its face region along to the models and the crops."""

    region = WHOLE_FACE


def placed(code: str, region: str) -> str:
    """The code, with the region in which it shows. FACS has settled that for its own."""
    if code in CODES:
        return code
    own = OwnCode(code)
    own.region = region if region in OWN_REGIONS else WHOLE_FACE
    return own


def region_of(code: str) -> str:
    """Pass a code from `study.aus` or `model.aus`: plain text counts as the whole face."""
    return CODES[code].region if code in CODES else getattr(code, "region", WHOLE_FACE)


def is_code(text: object) -> bool:
    """Whether it has the form of a code. Only a study knows which of these it uses."""
    return isinstance(text, str) and (text in CODES or bool(_OWN_CODE.fullmatch(text)))


def label(code: str) -> str:
    """As pages, columns and tiers name it: `AU12`, `EAD101`, `gaze_away`."""
    return f"AU{code}" if code in CODES else code


def listed(codes: Iterable[str]) -> str:
    """For a sentence: `AU 6, 12`, or `AU6, AU12, gaze_away`."""
    codes = list(codes)
    return f"AU {', '.join(codes)}" if CODES.keys() >= set(codes) else ", ".join(map(label, codes))


class Score(NamedTuple):
    au: str
    side: str = ""
    intensity: str = ""


def parse_score(text: str, codes: Collection[str] = ()) -> Score:
    """Read one code as people write it: `12`, `AU12`, `au 12`, `AU01`, `L12B` or `M55`.

    With a study's `codes`, also its own, in any case: `gaze_away`, `ead101` or `LEAD101B`.
    """
    text = text.strip()
    if text in codes:
        return Score(text)
    match = _SCORE.fullmatch(text.upper())
    if match and (code := (match["movement"] or "") + match["number"]) in CODES:
        return Score(code, match["side"] or "", match["intensity"] or "")
    own = [code for code in codes if code not in CODES]
    if score := own_score(text, own):
        return score
    raise UserError(f"“{text[:40]}” is not a FACS code{' or a code of this study' * bool(own)}.")


def own_score(text: str, own: Collection[str]) -> Score | None:
    """One of these codes, perhaps with a side before it and an intensity after it."""
    text = unicodedata.normalize("NFC", text)
    readings = [
        Score(code, side, intensity)
        for side, rest in (("", text), (text[:1].upper(), text[1:].lstrip(" _-")))
        for code, intensity in ((rest, ""), (rest[:-1].rstrip(" _-"), rest[-1:].upper()))
        if side in ("", *SIDES) and intensity in ("", *INTENSITIES)
    ]
    # The exact spelling comes first, so that `Rear` is the right `ear`, and `rear` is `rear`.
    for fold in (str, _loosely):
        known = {fold(code): code for code in own}
        for reading in readings:
            if code := known.get(fold(reading.au)):
                return reading._replace(au=code)
    return None


def _loosely(code: str) -> str:
    return re.sub(r"^au ?(?=[0-9])", "", code.casefold())


def parse_aus(text: str, codes: Collection[str] = ()) -> list[str]:
    """Read a list of codes such as `1, 2, AU 4` or `1+2+4`."""
    return in_order(parse_score(part, codes).au for part in split_codes(text))


def split_codes(text: str) -> list[str]:
    return re.findall(r"[^\s,;+]+", re.sub(r"(?i)\b(A[UD]) +", r"\1", text))


def view_of(code: str) -> str:
    """The crop that shows this code best. A steadied crop would hide what the head or body does."""
    # These also show in the cheeks, the nose or the forehead.
    if code in ("1", "2", "6", "9", "11", "12", "13"):
        return "face"
    if region_of(code) == "Head" or code in ("21", "82", "84", "85"):
        return "frame"
    return {"Upper face": "eyes", "Eyes": "eyes", "Lower face": "mouth"}.get(region_of(code), "face")


@lru_cache(1024)
def sort_key(code: str) -> tuple[int, str]:
    """By number, which puts `AU18i` after 18. Codes that have none come last."""
    numbered = _NUMBERED.match(code)
    return int(numbered[1]) if numbered else 1000, code


def in_order(codes: Iterable[str]) -> list[str]:
    return sorted(set(codes), key=sort_key)
