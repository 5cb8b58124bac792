"""A subject takes their consent back."""

from django.db import transaction
from django.utils import timezone

from annotation.consent import bin
from annotation.consent.traces import Traces
from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.jobs import jobs
from annotation.models import Job, Study, Subject, Withdrawal
from annotation.models.jobs import ACTIVE_STATES
from annotation.releases import using as releases

# It names nobody, because it stays after an erasure.
REASON = "A subject whom it holds has been withdrawn."


@transaction.atomic
def withdraw(user: Actor, subject: Subject) -> Job | None:
    """End all use of the subject now. Returns the job that erases them, if that is the study's policy."""
    permissions.require(user, subject.study, permissions.LEADS)
    traces = Traces(subject, withdrawing=True)
    subject.study.withdrawals.get_or_create(digest=Withdrawal.digest_of(subject.study, subject.code))
    traces.subjects.update(
        withdrawn_at=timezone.now(), allows_coding=False, allows_training=False, allows_sharing=False
    )
    # Training under way has already read their labels.
    for job in subject.study.jobs.filter(state__in=ACTIVE_STATES, queue=jobs.LEARNING):
        jobs.cancel(job)
    retire_all_holding(traces, REASON, erase=False)
    return bin.erase_later(user, subject) if subject.study.on_withdrawal == Study.OnWithdrawal.ERASE else None


def retire_all_holding(traces: Traces, reason: str, erase: bool) -> None:
    for subject in traces.subjects:
        hooks.run("retire_subject_data", subject, reason, erase)
    for release in traces.releases:
        releases.retire(None, release, reason, erase)
