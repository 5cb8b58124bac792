"""Two codings of one clip side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.agreement.disagreements import Disagreement, disagreements
from annotation.domain.agreement.summary import overall_mcc
from annotation.domain.agreement.sweep import Pair, Version
from annotation.domain.agreement.tally import tally
from annotation.domain.errors import UserError
from annotation.domain.labels import PRESENT, Labels
from annotation.media.stored import read_clock
from annotation.models import Coding, Submission


@dataclass(frozen=True)
class SideBySide:
    first: Submission
    second: Submission
    disagreements: list[Disagreement]
    score: float | None  # MCC of all AUs together


def standing_submission(coding: Coding, latest: bool) -> Submission:
    """Reliability and a trainee's score rest on what was first submitted; the rest on the latest."""
    first = not latest or coding.kind == Coding.Kind.PRACTICE
    submission = coding.submissions.order_by("pk" if first else "-pk").first()
    if submission is None:
        raise UserError(f"{coding} has not been submitted.")
    return submission


def pair_of(first: Submission, second: Submission) -> Pair:
    """A trainee cannot get out of a hard event by calling it not coded or unscorable: it counts as absent."""
    other = Version(second.rows, second.coded_aus)
    if second.coding.kind == Coding.Kind.PRACTICE:
        marked = tuple(i for i in second.labels().intervals if i.state == PRESENT)
        other = Version.of(Labels(second.frame_count, marked, frozenset(first.coded_aus)))
    return Pair(Version(first.rows, first.coded_aus), other, read_clock(first.coding.clip.folder))


def side_by_side(
    user: Actor,
    first_id: int,
    second_id: int,
    latest: bool = False,
    au: Sequence[str] = (),
    cell: str = "all",
) -> SideBySide:
    first, second = permissions.show_coding(user, first_id), permissions.show_coding(user, second_id)
    if first.clip_id != second.clip_id:
        raise UserError("These two codings are of different clips.")
    one, other = standing_submission(first, latest), standing_submission(second, latest)
    aus = facs.in_order(au or first.clip.study.aus)
    pair = pair_of(one, other)
    return SideBySide(one, other, disagreements(pair, aus, cell), overall_mcc(tally([pair], aus).counts[0]))
