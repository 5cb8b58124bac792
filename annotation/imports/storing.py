"""Carrying out a plan, all of it or none."""

from django.db import transaction

from annotation.coding import editing, lifecycle
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict
from annotation.formats.cells import SUGGESTION
from annotation.formats.text import naming
from annotation.imports.planning import UNCHANGED, Plan, Step
from annotation.jobs import jobs
from annotation.models import Coding
from annotation.studies import studies
from annotation.trials.storing import add_trials


@transaction.atomic
def store(user: Actor, plan: Plan, overwrite: bool) -> None:
    if plan.clashes and not overwrite:
        shown = "; ".join(plan.clashes[:10]) + (" and more" if len(plan.clashes) > 10 else "")
        raise Conflict(
            f"Nothing was imported, as this would overwrite what has been changed in facslab: {shown}. "
            "To go ahead, choose to overwrite (--overwrite)."
        )
    study = plan.study
    if plan.new_aus:
        studies.change_study(user, study, aus=[*study.aus, *plan.new_aus])
    for subject, action, attributes in plan.subjects:
        if action != UNCHANGED:
            with naming(f"Subject {subject}"):
                studies.save_subject(user, subject, attributes=attributes)
    steps = [step for step in plan.steps if step.action != UNCHANGED]
    _store_codings(user, plan, [step for step in steps if step.incoming.origin != SUGGESTION])
    suggested = [step for step in steps if step.incoming.origin == SUGGESTION]
    for name in {step.incoming.coder for step in suggested}:
        theirs = [(step.incoming.clip, step.labels) for step in suggested if step.incoming.coder == name]
        editing.store_suggestions(theirs, name, imported=True)
    if plan.trials:
        add_trials(user, study, [step.trial for step in plan.trials.steps], overwrite)
    permissions.show(user, (step.incoming.clip.pk for step in plan.steps))


def _store_codings(user: Actor, plan: Plan, steps: list[Step]) -> None:
    if not steps:
        return
    lifecycle.lock_clips({step.incoming.clip.pk for step in steps})
    codings = Coding.objects.select_for_update()
    untouched = codings.filter(pk__in=plan.displaced, status=Coding.Status.NOT_STARTED)
    planned = {step.coding.pk: step.coding.revision for step in steps if step.coding.pk}
    now = dict(codings.filter(pk__in=planned).values_list("pk", "revision"))
    if now != planned or len(untouched) != len(plan.displaced):
        raise Conflict("Someone changed a coding while this was being read. Import it again.")
    # Kept, because their coders may still have the editor open.
    untouched.update(kind=Coding.Kind.SECOND)
    for step in steps:
        if step.coding.origin != step.incoming.origin:
            codings.filter(pk=step.coding.pk).update(origin=step.incoming.origin)
    editing.store_imported(user, [(step.coding, step.labels) for step in steps])
    jobs.after("coding_submitted", study=plan.study)
