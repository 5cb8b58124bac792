"""The codes that a study uses."""

from collections.abc import Iterable

from django.db import transaction

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.models import Code, Coding, Protocol, StoredInterval, Study


@transaction.atomic
def set_codes(study: Study, written: Iterable[str]) -> None:
    """Make these the study's codes. One that has labels cannot be taken out."""
    codes = [facs.parse_score(code).au for code in written]
    if not codes:
        raise UserError("A study needs at least one AU.")
    codes = facs.in_order([*codes, facs.SPEECH] if study.protocol == Protocol.STANDARD else codes)
    dropped = study.codes.exclude(code__in=codes)
    begun = Coding.objects.filter(clip__study=study).exclude(status=Coding.Status.NOT_STARTED)
    marks = StoredInterval.objects.filter(coding__in=begun, au__in=[row.code for row in dropped])
    if in_use := marks.values_list("au", flat=True).first():
        raise UserError(f"AU{in_use} has labels in this study, so it cannot be taken out.")
    dropped.delete()
    rows = [
        Code(study=study, code=code, name=facs.CODES[code].name, group=facs.CODES[code].region, position=n)
        for n, code in enumerate(codes)
    ]
    Code.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["study", "code"], update_fields=["position"]
    )
    study.aus = codes
