"""What a column can be read as. A role is written as the heading that facslab would give the column."""

from typing import NamedTuple

from annotation.domain.facs import Score
from annotation.formats import codes as written
from annotation.formats.codes import Codes
from annotation.formats.table import plain

LANE = "lane"
"""A column for one AU."""
WEAK = 1000
"""From this rank on, a heading takes a role only if no other does."""
# What people call each role, the surest first. The words after a bar are weak.
_ALIASES = {
    "subject": "subject subjects subjectid subjectcode participant participantid "
    "| subj participantcode participantname subjectname subjectnumber subjectno participantnumber pid ppn",
    "clip": "clip clipid clipname video videoname file filename | videoid videofile mediafile media",
    "coder": "coder coderid annotator rater | observer judge scorer codedby codername raterid ratername "
    "annotatorid annotatorname observerid observername coderinitials initials",
    "au": "au aus actionunit actionunits aucode facs | code score facscode facsscore aunumber",
    "frame": "frame frames framenumber frameno frameindex frameid | frameidx framenum framenr",
    "person": "person | faceid actor",
    "intensity": "intensity",
    "side": "side",
    "state": "state",
    "present": "present",
    "absent": "absent",
    "modifier": "modifier",
    "origin": "origin",
    "provenance": "provenance",
    "protocol": "protocol",
}
EVENT_WORDS = ("behavior", "behaviour", "label", "annotation", "event", "action")
"""These head codes only beside the start and end of an event."""
_POSITIONS = {
    "onset": "onset start begin from first",
    "offset": "offset end stop to last",
    "apex": "apex peak",
    "duration": "duration dur length",
}
_UNITS = {
    "": "",
    "frames": "frame frames framenumber frameno f",
    "seconds": "s sec secs seconds times timesec timeseconds ssmsec time",
    "milliseconds": "ms msec timems timemsec milliseconds",
}
_ENDINGS = {"": "", "frames": "_frame", "seconds": "_s", "milliseconds": "_ms"}
# Only presets and users give these, since the words mean other things in other tables.
_ON_REQUEST = ("edge", "media", "observation", "time_offset", "tracked", "face_score", "face_x", "level")


class Role(NamedTuple):
    name: str
    unit: str = ""
    score: Score | None = None
    detail: str = ""
    rest: str = ""

    def written(self, codes: Codes) -> str:
        if self.score:
            return codes.heading_of(self.score) + f"_{self.detail}" * bool(self.detail)
        return self.name + _ENDINGS[self.unit]


def _known() -> dict[str, tuple[Role, int]]:
    known: dict[str, tuple[Role, int]] = {}
    for name, words in _ALIASES.items():
        for weakness, group in enumerate(words.split("|")):
            known |= {word: (Role(name), weakness * WEAK + (word != name)) for word in group.split()}
    known |= dict.fromkeys(EVENT_WORDS, (Role("au"), 2 * WEAK))
    for name, words in _POSITIONS.items():
        for order, word in enumerate(words.split()):
            for place, (unit, endings) in enumerate(_UNITS.items()):
                for ending in endings.split() or [""]:
                    rank = WEAK * (order > 2 or name == "duration") + order * 10 + place
                    known[word + ending] = known[ending + word] = Role(name, unit), rank
    for word in ("first", "last", "tos", "sto", "tof", "fto", "peak"):
        del known[word]
    known |= dict.fromkeys(
        ("time", "timestamp", "seconds", "times", "timesec", "timeseconds", "timecode"),
        (Role("time", "seconds"), 1),
    )
    return known | dict.fromkeys(("timems", "ms", "timestampms"), (Role("time", "milliseconds"), 2))


_KNOWN = _known()
MENU = (
    *("subject", "clip", "coder", "person", "au"),
    *(name + ending for name in _POSITIONS for ending in list(_ENDINGS.values())[1:]),
    *("frame", "time_s", "time_ms", "edge", "intensity", "side", "modifier", "present", "state"),
)


def role_in(heading: str, codes: Codes) -> tuple[Role, int] | None:
    """The role that a heading suggests, and its rank among others that suggest the same."""
    # A study's code may be a word such as "start", but not one of facslab's own headings.
    if (found := _KNOWN.get(plain(heading))) and (heading == found[0].name or not codes.is_own(heading)):
        return found
    score, detail, rest, is_marked = codes.in_heading(heading)
    if score and detail in ("", written.INTENSITY, written.SIDE, written.STATE):
        return Role(LANE, "", score._replace(intensity=""), detail, rest), 0 if is_marked else WEAK
    return None


def role_called(reading: str, codes: Codes) -> Role | None:
    if reading.lower() in _ON_REQUEST:
        return Role(reading.lower())
    found = role_in(reading, codes)
    return found[0] if found else None
