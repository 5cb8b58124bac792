"""What a codebook asks of the labels that coders make. Imported labels are stored as they were given."""

from collections.abc import Callable
from dataclasses import replace

from django.db.models import Q

from annotation.core import hooks
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.labels import PRESENT, Interval, Labels
from annotation.models import Code, Coding, Study


def described(row: Code) -> dict[str, str | bool]:
    """For the editor."""
    return {
        **{name: getattr(row, name) for name in ("code", "name", "key", "definition")},
        "label": str(row),
        "region": row.group,
        "view": facs.view_of(row.au),
        "point": row.kind == Code.Kind.POINT,
        "takes_side": row.takes_side,
        "needs_intensity": row.needs_intensity,
    }


def exclusions(study: Study) -> list[tuple[str, str]]:
    """Each pair of codes that cannot occur together, once."""
    excluded = dict(study.codes.values_list("code", "excludes"))
    pairs = ((code, other) for code, others in excluded.items() for other in others if other in excluded)
    return [(code, other) for code, other in pairs if facs.sort_key(code) < facs.sort_key(other)]


def fitted(study: Study) -> Callable[[Labels], Labels]:
    """What makes suggestions fit the codebook: an event of a point code becomes its first frame."""
    points = set(study.codes.filter(kind=Code.Kind.POINT).values_list("code", flat=True))

    def fit(labels: Labels) -> Labels:
        intervals = (
            i.cut(i.onset, i.onset) if i.au in points and i.state == PRESENT else i for i in labels.intervals
        )
        return replace(labels, intervals=tuple(intervals)) if points else labels

    return fit


@hooks.register("before_submit", "codebook")
def check_details(user: Actor, coding: Coding) -> None:
    """At the end and not at each edit, since an event is drawn before it is graded."""
    codes = coding.clip.study.codes
    present = coding.intervals.filter(state=PRESENT).order_by("onset")
    faults = {
        "needs an intensity": Q(au__in=codes.filter(needs_intensity=True).values("code"), intensity=""),
        "takes no side": Q(au__in=codes.filter(takes_side=False).values("code")) & ~Q(side=""),
    }
    for fault, condition in faults.items():
        if found := list(present.filter(condition).values_list("au", "onset", "offset")):
            others = f" ({len(found):,} events in all)" * (len(found) > 1)
            raise UserError(f"{Interval(*found[0])} {fault}{others}.")
