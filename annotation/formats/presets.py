"""The tables of other tools: how each is known for certain, and what its headings mean."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from annotation.formats.table import plain


@dataclass(frozen=True)
class Preset:
    name: str
    signs: tuple[str, ...] = ()
    """Patterns that must each fit a heading, written without case, spaces or punctuation."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """A role for each pattern. Of two columns with one role, the earlier pattern's wins."""
    above: Mapping[str, str] = field(default_factory=dict)
    """The roles of `name, value` rows above the header."""
    unit: str = ""
    first_frame: int = 0
    has_other_behaviour: bool = False
    """The tool logs any behaviour, so a label that is no code is not a mistake."""
    threshold: float | None = None
    probability: Callable[[float], float] = float
    is_detector: bool = False

    def reading_of(self, heading: str) -> tuple[str, int] | None:
        for rank, (pattern, reading) in enumerate(self.roles.items()):
            if match := re.fullmatch(pattern, plain(heading)):
                return match.expand(reading), rank
        return None


def _from_log_odds(evidence: float) -> float:
    return 1 / (1 + 10 ** -max(evidence, -99))


_AFFDEX = {
    **{"innerbrowraise": 1, "browraise": 2, "browfurrow": 4, "eyewiden": 5, "cheekraise": 6, "lidtighten": 7},
    **{"nosewrinkle": 9, "upperlipraise": 10, "smile": 12, "dimpler": 14, "lipcornerdepressor": 15},
    **{"chinraise": 17, "lippucker": 18, "lipstretch": 20, "lippress": 24, "mouthopen": 25, "jawdrop": 26},
    **{"lipsuck": 28, "eyeclosure": 43},
}
_IMOTIONS = {"frametime": "time_ms", "timestamp": "time_ms", "frameno": "frame", "name": "person"}
_IMOTIONS |= {"stimulusname|sourcestimuliname": "observation"}

GENERAL = Preset("")
OPENFACE = Preset(
    "OpenFace",
    ("success|confidence", "au[0-9]{2}[cr]"),
    {"au([0-9]{2})c": r"AU\1", "au([0-9]{2})r": r"AU\1_intensity", "frame": "frame", "timestamp": "time_s"}
    | {"success": "tracked", "faceid": "person"},
    first_frame=1,
    is_detector=True,
)
BORIS = Preset(
    "BORIS",
    ("behavior", "observationid|mediafilepath|behavioralcategory|behaviortype"),
    {"mediafile(name|path)?": "media", "observationid": "observation", "subject": "person", "behavior": "au"}
    | {"modifier.*": "modifier", "starts": "onset_s", "stops": "offset_s", "time": "time_s"}
    | {"status": "edge", "behaviortype": "edge", "timeoffsets": "time_offset"},
    above={"observationid": "observation", "timeoffsets": "time_offset"},
    has_other_behaviour=True,
)
DATAVYU = Preset("Datavyu", unit="milliseconds", has_other_behaviour=True)
_INTERACT = {"onset(time)?|starttime": "onset", "offset(time)?": "offset", "level": "level"}
PRESETS = (
    OPENFACE,
    Preset(
        "iMotions FACET",
        ("au[0-9]+evidence",),
        {"au([0-9]+)evidence": r"AU\1"} | _IMOTIONS,
        threshold=0.5,
        probability=_from_log_odds,
        is_detector=True,
    ),
    Preset(
        "iMotions Affdex",
        ("browfurrow", "lidtighten|lippress|cheekraise", "timestamp"),
        {name: f"AU{number}" for name, number in _AFFDEX.items()} | _IMOTIONS,
        threshold=0.5,
        probability=lambda percent: percent / 100,
        is_detector=True,
    ),
    Preset(
        "py-feat",
        ("facerectx", "au[0-9]{1,2}|facescore|input"),
        {"au([0-9]{1,2})": r"AU\1", "frame": "frame", "input": "media"}
        | {"facescore": "face_score", "facerectx": "face_x"},
        threshold=0.5,
        is_detector=True,
    ),
    Preset(
        "FaceReader",
        ("videotime", "actionunit[0-9]{2}.*|neutral"),
        {"actionunit([0-9]{2})(?![0-9]|left|right).*": r"AU\1", "videotime": "time_s"}
        | {"participantname": "person"},
        above={"filename": "media"},
        threshold=0.1,
        is_detector=True,
    ),
    Preset(
        "LibreFace",
        ("frameidx", "frametimeinms", "au[0-9]+(intensity)?"),
        {"au([0-9]+)": r"AU\1", "au([0-9]+)intensity": r"AU\1_intensity"}
        | {"frameidx": "frame", "frametimeinms": "time_ms"},
        is_detector=True,
    ),
    BORIS,
    Preset(
        "Observer XT",
        ("timerelative(sf|hmsf|hms)", "behaviou?r"),
        {"timerelativesf": "time_s", "timerelativehmsf": "time_s", "timerelativehms": "time_s"}
        | {"durationsf": "duration_s", "observation(name)?": "observation", "subject": "person"}
        | {"behaviou?r": "au", "modifier.*": "modifier", "eventtype": "edge"},
        has_other_behaviour=True,
    ),
    Preset("INTERACT", ("level", "onset|starttime", "offset", "memo"), _INTERACT, has_other_behaviour=True),
    Preset("INTERACT", ("onsettime", "offsettime", "durationtime"), _INTERACT, has_other_behaviour=True),
)


def preset_for(row: Sequence[str]) -> Preset:
    names = set(map(plain, row))
    for preset in PRESETS:
        if all(any(map(re.compile(sign).fullmatch, names)) for sign in preset.signs):
            return preset
    # Cut down to its AU columns, OpenFace's table is known by their spelling. `AU12_R` is the right side.
    endings = {match[1] for cell in row if (match := re.fullmatch(r"(?i:AU)[0-9]{2}_([crl])", cell.strip()))}
    return OPENFACE if endings and "l" not in endings else GENERAL
