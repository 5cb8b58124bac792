"""Puts back into the dataset the submitted work that version 0.1.0 left out of it."""

from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q, Subquery

TAKEN_ON = Q(assigned=True) | Q(blind=True) | ~Q(status="not started")


def repair(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    codings = apps.get_model("annotation", "Coding").objects.using(alias)
    submissions = apps.get_model("annotation", "Submission").objects.using(alias)

    # A coding could not change hands once it was submitted.
    owner = codings.filter(pk=OuterRef("coding"))
    submissions.update(coder=Subquery(owner.values("coder")), user=Subquery(owner.values("user")))

    # Reopening withdrew the last submission.
    own = submissions.filter(coding=OuterRef("pk"))
    reopened = codings.filter(Exists(own), status="in progress")
    last = own.order_by("-pk")[:1]
    submissions.filter(pk__in=reopened.values_list(Subquery(last.values("pk")))).update(is_current=True)
    reopened.update(submitted_at=Subquery(last.values("at")))

    # Opening a sampled clip left a blind coding behind, which did not reserve it.
    sampled = Q(clip__is_check=True) | Q(clip__unassisted=True)
    codings.filter(sampled, kind="primary", status="not started", assigned=False).update(blind=False)

    # Work became a second coding when someone else looked at its clip, and stayed one when its primary left.
    has_primary = Exists(codings.filter(TAKEN_ON, clip=OuterRef("clip"), kind="primary"))
    seconds = codings.filter(TAKEN_ON, ~has_primary, kind="second")
    best_last = seconds.alias(stands=Q(submitted_at__isnull=False)).order_by("stands", "-pk")
    for clip, coding in dict(best_last.values_list("clip", "pk")).items():
        codings.filter(clip=clip, kind="primary").update(kind="second")
        codings.filter(pk=coding).update(kind="primary")


class Migration(migrations.Migration):
    dependencies = [("annotation", "0003_life_of_a_coding")]

    operations = [migrations.RunPython(repair, migrations.RunPython.noop)]
