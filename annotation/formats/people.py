"""Whether a name in a file is a face or a coder. A wrong guess would merge two people, so doubt asks."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from annotation.formats.account import FACE, SKIP
from annotation.formats.cells import quoted
from annotation.formats.drafts import Whose
from annotation.formats.source import Source

CODER = "coder"
NOBODY = "(no name)"
_A_PERSON = re.compile(
    r"(?i)mot|fat|chi|inv|exp|par|mother|father|mum|mom|dad|child|infant|baby|parent|caregiver|adult|husband|wife"
    r"|(patient|therapist|doctor|client|partner|teacher|student|experimenter|interviewer|interviewee|signer"
    r"|speaker|listener|participant|subject|person|sp|pp|p|s)[ _-]?([0-9]+|[ab])?"
)
_A_CODER = re.compile(r"(?i)(coder|rater|annotator|observer|judge)[ _-]?\w*|rel|reliability|consensus")


class Who(NamedTuple):
    """What a name adds to what is otherwise known."""

    subject: str = ""
    coder: str = ""

    def of(self, whose: Whose) -> Whose:
        return whose._replace(subject=self.subject or whose.subject, coder=self.coder or whose.coder)


def subject_named(source: Source, name: str) -> str:
    """A bare number is as often that of a tier, sheet or coder."""
    return "" if name.isdigit() else source.subjects.only(name)


def is_person(source: Source, name: str) -> bool:
    return bool(subject_named(source, name) or (_A_PERSON.fullmatch(name) and not source.coders.only(name)))


def is_coder(source: Source, name: str) -> bool:
    return bool(_A_CODER.fullmatch(name) or (source.coders.only(name) and not name.isdigit()))


def who_is(source: Source, name: str, guess: str, question: str = "", also: Sequence[str] = ()) -> Who | None:
    """None for a name whose labels are left out, or that waits for an answer."""
    reading = source.decide(
        "name",
        name,
        guess,
        (FACE, CODER, *also, SKIP),
        question,
        more="subjects",
        understand=lambda text: text if text.startswith("@") else source.subjects.only(text),
    )
    if reading in ("", SKIP):
        return None
    if reading == CODER or reading.startswith("@"):
        return Who(coder=name if reading == CODER else reading[1:])
    return Who() if reading == FACE else Who(subject=reading)


def faces(source: Source, names: Collection[str]) -> dict[str, Who | None]:
    """The people whose faces a file describes. Labels with no name are the only named person's."""
    named = [name for name in dict.fromkeys(names) if name]
    question = f"it has labels for {_listed(named)}. Whose face is {{}}?"
    found = {}
    for name in named:
        guess = source.subjects.only(name) or (FACE if len(named) == 1 else "")
        found[name] = who_is(source, name, guess, question.replace("{}", quoted(name)))
    if "" in names:
        unnamed = question.replace("{}", "meant where none is named")
        found[""] = who_is(source, NOBODY, "", unnamed) if named[1:] else next(iter(found.values()), Who())
    return found


def unexplained(source: Source, names: Collection[str], what: str) -> dict[str, Who | None]:
    """Names that tell tiers or columns apart, and may be coders, faces or neither."""
    found: dict[str, Who | None] = {}
    for name in names:
        guess = subject_named(source, name) or (CODER if is_coder(source, name) else "")
        if not guess and len(names) == 1:
            guess = FACE
        question = f"its {what} differ by {_listed(names)}. Is {quoted(name or NOBODY)} a coder, or a face?"
        found[name] = who_is(source, name or NOBODY, guess, question) if name or len(names) > 1 else Who()
    return found


def telling_names(source: Source, rests: Iterable[tuple[object, str]]) -> set[str]:
    """Of the spare words in headings, each given with what the heading is about, those that name someone.

    `smile` in `AU12 smile` does not. `ana` does, if there is also `AU12 ben`.
    """
    alike: dict[object, set[str]] = {}
    for about, rest in rests:
        alike.setdefault(about, set()).add(rest)
    return {
        rest
        for group in alike.values()
        for rest in group
        if rest and (len(group) > 1 or is_person(source, rest) or is_coder(source, rest))
    }


def _listed(names: Collection[str]) -> str:
    return ", ".join(quoted(name or NOBODY) for name in list(names)[:6]) + " and more" * (len(names) > 6)
