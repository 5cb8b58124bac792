"""What a paper's methods say of the blinding."""

from django.db.models import Exists, OuterRef, Q

from annotation.blinding.blinding import CONDITION_SWITCHES
from annotation.models import Coding, Edit, Membership, Role, Study

_MEASURES = {
    "hides_names": "saw clips and subjects under meaningless names",
    "shuffles_clips": "got the clips in a shuffled order",
    "hides_tags": "saw no tags",
    "hides_speech": "had no sound, words or transcript",
    "hides_suggestions": "were given no suggestions",
}


def sentence(study: Study) -> str:
    """It names the switches that are on, and counts the submitted codings for which they did not hold."""
    *others, last = [text for switch, text in _MEASURES.items() if getattr(study, switch)] or [""]
    if not last:
        return ""
    said = f"Coders {', '.join(others)}{' and ' if others else ''}{last}."
    codings = Coding.objects.filter(clip__study=study, clip__binned_at=None, submitted_at__isnull=False)
    codings = codings.filter(kind__in=[Coding.Kind.PRIMARY, Coding.Kind.SECOND])
    earlier = Edit.objects.filter(coding=OuterRef("pk"), at__lt=study.blinded_at or study.created_at)
    reasons = {"imported": Q(imported=True), "begun before it was set up": Q(Exists(earlier))}
    if any(getattr(study, switch) for switch in CONDITION_SWITCHES):
        readers = Membership.objects.filter(study=study).exclude(role=Role.CODER).values("user")
        reasons["made by someone who could see what was hidden"] = Q(user__in=readers)
    counts, rest = [], codings
    for reason, applies in reasons.items():
        if count := rest.filter(applies).count():
            counts.append(f"{count:,} {reason}")
        rest = rest.exclude(applies)
    if counts:
        said += f" Of {codings.count():,} submitted codings, this may not hold for {' and '.join(counts)}."
    return said
