"""The one place where a written code is resolved: in a cell, a label, a heading or a tier's name."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.facs import Score

INTENSITY, SIDE, PHASE, STATE, REMARK = "intensity", "side", "phase", "state", "remark"
_DETAILS = {
    INTENSITY: "intensity intensities int strength grade level max peak",
    SIDE: "side sides laterality symmetry asymmetry",
    PHASE: "phase phases apex",
    STATE: "state",
    REMARK: "comment comments note notes remark remarks maybe unsure confidence conf certainty probability "
    "prob provenance count duration total",
}
_DETAIL_OF = {word: detail for detail, words in _DETAILS.items() for word in words.split()}
_SIDE_OF = {"l": "L", "left": "L", "r": "R", "right": "R"}
_FILLERS = {"presence", "present", "occurrence", "occ", "coding", "code", "codes", "score", "scores", "tier"}
_QUALIFIERS = {"not", "off", "end", "stop", "start", "begin", "onset", "offset", "absent", "unscorable"}
_NUMBERED = re.compile(
    r"(?i)(?<![a-z])(?P<side>[LR](?=A))?(?:A[UD]|action[ _.-]?unit)[ _.-]*(?P<number>M?[0-9]{1,2})(?![0-9])"
    r"(?:(?P<intensity>[A-E])(?![a-z])|(?P<other>[LR]?[a-z]*(?: ?[+&/] ?(?:AU)?[0-9]+)*))"
)
_SIDE_AFTER = re.compile(r"(?i)(.*[0-9][A-E]?)[ _-]*\(?(left|right|L|R)\)?[ _-]*([A-E]?)")
_JOINTS = re.compile(r"(?i)[+;&]|,(?!0+$)|(?<=[0-9A-E]) +(?=AU ?[0-9])")


class Heading(NamedTuple):
    """What the name of a column or tier says."""

    score: Score | None
    detail: str = ""
    rest: str = ""
    """The other words, which may describe the code or name a person."""
    is_marked: bool = False
    """It says AU or spells a code out, as `2` and `L1` do not. With no score, the code is unknown."""


def words_in(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)


def _describes(label: str, rest: str) -> bool:
    """`AU12 smile` is AU12. `no AU12`, `AU12 off` and `AU12 or 14` are not."""
    words = rest.casefold().split()
    is_plain = all(word.isalpha() and len(word) > 2 and word not in _QUALIFIERS for word in words)
    return is_plain and bool(_NUMBERED.match(label))


class Codes:
    """FACS, and the codes of the study's own, given with their names."""

    def __init__(self, own: Mapping[str, str] | None = None) -> None:
        self._names = {code: entry.name for code, entry in facs.CODES.items()} | dict(own or {})
        self._own = [code for code in own or () if code not in facs.CODES]
        named: dict[str, list[str]] = {}
        for code, name in self._names.items():
            named.setdefault(" ".join(words_in(name.casefold())), []).append(code)
        self._by_name = {name: codes[0] for name, codes in named.items() if name and len(codes) == 1}

    def __contains__(self, code: object) -> bool:
        return code in self._names

    def heading_of(self, score: Score) -> str:
        """As facslab names a column or tier, which `in_heading` reads back."""
        return facs.label(score.au) + {"L": "_left", "R": "_right"}.get(score.side, "")

    def score(self, text: str) -> Score:
        """`12`, `AU12`, `L12B`, `12 left`, `lip corner puller`, `AU12 smile` or a study's code."""
        text = text.strip()
        with suppress(UserError):
            return facs.parse_score(text, self._own)
        if sided := _SIDE_AFTER.fullmatch(text[:80]):
            with suppress(UserError):
                return facs.parse_score(sided[1] + sided[3], self._own)._replace(
                    side=_SIDE_OF[sided[2].lower()]
                )
        numbered = re.sub(r"^(?=[0-9]{1,2}\W+[^\W\d]{3})", "AU", text)
        found = self.in_heading(numbered)
        described = numbered == text and _describes(text, found.rest)
        if found.score and not found.detail and "?" not in text and (not found.rest or described):
            return found.score
        return facs.parse_score(text, self._own)  # for its refusal

    def scores(self, text: str) -> tuple[Score, ...]:
        """`1C+2C+L12B`. A neutral face, 0, has no scores."""
        if text in self._own:
            return (Score(text),)
        if text.upper().replace(" ", "") in ("0", "AU0", "NEUTRAL"):
            return ()
        if not text:
            raise UserError("the AU is missing.")
        return tuple(self.score(part) for part in _JOINTS.split(text.rstrip("+;, ") or text))

    def are_scores(self, texts: Iterable[str]) -> bool | None:
        """Whether these labels are mostly scores. None where they could as well be numbers of trials."""
        labels = {text for text in texts if text}
        fitting = [text for text in labels if self.written(text)]
        if any(text in self._own or re.search(r"(?i)\+|A[UD][ _]?[0-9]", text) for text in fitting) and len(
            fitting
        ) * 2 >= len(labels):
            return True
        return None if fitting and len(fitting) == len(labels) else False

    def written(self, text: str) -> str:
        """The scores in their usual spelling, or an empty text if it holds none."""
        try:
            return "+".join(f"{side}{au}{intensity}" for au, side, intensity in self.scores(text))
        except UserError:
            return ""

    def is_own(self, text: str) -> bool:
        return text in self._own

    def in_heading(self, text: str) -> Heading:
        """`AU12`, `L12`, `AU12 smile`, `mother_AU12`, `AU12L`, `AU12_intensity` or `Intensity`."""
        text = text.strip()[:200]
        score, others, is_marked = self._code_in(text)
        known = {*words_in(self._names[score.au].casefold())} if score else set()
        detail, rest = "", []
        for word in words_in(others):
            folded = word.casefold()
            if score and folded in _SIDE_OF and folded not in known:
                score = score._replace(side=_SIDE_OF[folded])
            elif folded in _DETAIL_OF:
                detail = detail if detail == REMARK else _DETAIL_OF[folded]
            elif folded not in known and folded not in _FILLERS:
                rest.append(word)
        return Heading(score, detail, " ".join(rest), is_marked)

    def _code_in(self, text: str) -> tuple[Score | None, str, bool]:
        for end in reversed([match.end() for match in re.finditer(r"[^\W_]+", text)] if self._own else []):
            if (own := facs.own_score(text[:end], self._own)) and not own.intensity:
                return own, text[end:], True
        if match := _NUMBERED.search(text):
            glued, others = match["other"] or "", f"{text[: match.start()]} {text[match.end() :]}"
            # AU18i and AU1+2 are not AU18 and AU1.
            is_other = glued.lower() not in _SIDE_OF and re.fullmatch(r"(?i)[a-z]{1,2}|.*[0-9]", glued)
            if not is_other and not _NUMBERED.search(others):
                with suppress(UserError):
                    score = facs.parse_score(
                        f"{match['side'] or ''}{match['number']}{match['intensity'] or ''}"
                    )
                    return score, f"{others} {glued}", True
            return None, "", True
        with suppress(UserError):
            return facs.parse_score(text), "", False
        words = words_in(text.casefold())
        for number in (word for word in words if word.lstrip("0") in facs.CODES):
            if set() < set(words) - {number} <= set(words_in(facs.CODES[number.lstrip("0")].name)):
                return Score(number.lstrip("0")), "", True
        # A name of one word, such as "speech" or "blink", is as likely to head something else.
        if (name := " ".join(words)) in self._by_name and " " in name:
            return Score(self._by_name[name]), "", True
        return None, text, False

    def is_name_of(self, text: str, code: str) -> bool:
        return words_in(text.casefold()) == words_in(self._names[code].casefold())
