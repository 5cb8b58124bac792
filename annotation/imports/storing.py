"""Carrying out a plan, all of it or none."""

from collections import defaultdict
from collections.abc import Callable

from django.db import transaction

from annotation.codebook import table
from annotation.coding import batches
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict
from annotation.formats.cells import SUGGESTION
from annotation.formats.text import naming
from annotation.imports.codebooks import entries_in
from annotation.imports.planning import UNCHANGED, Plan
from annotation.jobs import jobs
from annotation.studies import studies
from annotation.trials.storing import TrialBatch


def store(user: Actor, plan: Plan, overwrite: bool, finish: Callable[[], object] = lambda: None) -> None:
    """One transaction, which `finish` ends. Saves wait for it, so whatever is slow comes before or after."""
    if plan.clashes and not overwrite:
        shown = "; ".join(plan.clashes[:10]) + (" and more" if len(plan.clashes) > 10 else "")
        raise Conflict(
            f"Nothing was imported, as this would overwrite what has been changed in facslab: {shown}. "
            "To go ahead, choose to overwrite (--overwrite)."
        )
    codings, suggestions = _batches(user, plan)
    trials = plan.trials and TrialBatch(user, plan.study, [s.trial for s in plan.trials.steps], overwrite)
    with transaction.atomic():
        _store_codes_and_subjects(user, plan, overwrite)
        if codings:
            codings.store()
            jobs.after("coding_submitted", study=plan.study)
        for batch in suggestions:
            batch.store()
        if trials:
            trials.store()
        finish()
    if codings and codings.old:
        batches.clear_replaced(plan.study)


def _batches(user: Actor, plan: Plan) -> tuple[batches.ImportedCodings | None, list[batches.Suggestions]]:
    coded, suggested = [], defaultdict(list)
    for new, _, coding, labels in (step for step in plan.steps if step.action != UNCHANGED):
        if new.origin == SUGGESTION:
            suggested[new.coder].append((new.clip, labels))
        else:
            coding.origin = new.origin
            coded.append((coding, labels))
    suggestions = [batches.Suggestions(theirs, name, imported=True) for name, theirs in suggested.items()]
    return batches.ImportedCodings(user, coded) if coded else None, suggestions


def _store_codes_and_subjects(user: Actor, plan: Plan, overwrite: bool) -> None:
    study = plan.study
    if entries := entries_in(plan.reads):
        table.add_entries(user, study, entries, overwrite)
        plan.new_aus = [au for au in plan.new_aus if au not in study.code_names]
    if plan.new_aus:
        studies.change_study(user, study, aus=[*study.aus, *plan.new_aus])
    for subject, action, attributes in plan.subjects:
        if action != UNCHANGED:
            with naming(f"Subject {subject}"):
                studies.save_subject(user, subject, attributes=attributes)
