"""A lab at work, step after random step, with what must hold after each."""

import os
from contextlib import contextmanager, suppress
from functools import wraps
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.http import QueryDict
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from annotation.adjudication import adjudication, comparing
from annotation.assignment import assignment, progress
from annotation.coding import checkout, editing, editor_context, lifecycle, managing
from annotation.consent import bin
from annotation.core import permissions
from annotation.dataset import index
from annotation.dataset.overview import overview
from annotation.dataset.scope import scope_for
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.exports.selection import select
from annotation.models import Clip, Coding, Submission
from annotation.models.codings import DATASET_KINDS, TAKEN_ON
from annotation.people import people
from annotation.studies.clip_search import find_clips
from tests.factories import member
from tests.lab import timed_clip

CODERS = ["ana", "ben", "lead"]
names, clips, frames = st.sampled_from(CODERS), st.sampled_from([0, 0, 0, 1]), st.integers(0, 9)
picks = st.integers(0, 5)
EXAMPLES = int(os.environ.get("FACSLAB_TEST_EXAMPLES", "8"))


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def step(may_replace=False, **arguments):
    """A rule. It may be refused, and only one that `may_replace` changes what the dataset holds."""

    def decorate(act):
        @wraps(act)
        def checked(self, **chosen):
            before = self.dataset()
            try:
                act(self, **chosen)
            except (UserError, CommandError):
                assert self.dataset() == before
            assert self.dataset().keys() >= before.keys() if may_replace else self.dataset() == before

        return rule(**arguments)(checked)

    return decorate


class Lab(RuleBasedStateMachine):
    def __init__(self, study, table):
        super().__init__()
        self.study, self.table = study, table
        self.users = {user.username: user for user in permissions.coders_of(study)}
        self.lead, self.owner = self.users["lead"], self.users["owner"]
        self.tabs = []  # editors stay open, whatever happens to their codings
        self.savepoint = transaction.savepoint()

    def teardown(self):
        try:
            self.no_state_is_a_dead_end()
        finally:
            transaction.savepoint_rollback(self.savepoint)

    def dataset(self):
        current = Submission.objects.filter(coding__in=Coding.objects.curated(), is_current=True)
        return dict(current.values_list("coding__clip", "pk"))

    def clip(self, number):
        return permissions.clip_in(self.study, "s1", f"c{number}")

    def coding(self, pick):
        held = Coding.objects.filter(TAKEN_ON).exclude(kind="suggestion").order_by("pk")
        if not (found := list(held)):
            raise UserError("There is no coding yet.")
        return assignment.coding_to_manage(self.lead, found[pick % len(found)].pk)

    def tab(self, pick):
        if not self.tabs:
            raise UserError("No editor is open.")
        user, coding_id = self.tabs[-1 - pick % len(self.tabs)]
        return user, permissions.coding_for(user, coding_id)

    def paint(self, user, coding, frame):
        labels = coding.labels()
        change = labels.change_to(labels.overlaid([Interval("25", frame, frame)]))
        editing.edit(user, coding, editing.Ticket(coding.revision), change)

    def hand_in(self, user, coding):
        editing.submit(user, coding, editing.Ticket(coding.revision), self.study.aus)
        assert coding.kind not in DATASET_KINDS or coding.clip_id in self.dataset()

    def settle(self, user, consensus):
        two = adjudication.submitted_codings(consensus.clip.codings.all()).values_list("pk", flat=True)[:2]
        for item in comparing.side_by_side(user, *two, latest=True).disagreements if len(two) == 2 else []:
            adjudication.decide(user, consensus, *item[:3])

    @initialize(first=names, second=names)
    def arrive(self, first, second):
        self.open(name=first, clip=0)
        self.open(name=second, clip=0)

    @step(name=names, clip=clips)
    def open(self, name, clip):
        user, work = self.users[name], Coding.objects.filter(TAKEN_ON).values_list("pk", "kind", "coder")
        found = permissions.clip_for(user, self.clip(clip).pk)
        assignment.catch_up(self.study)
        before = set(work.all())
        if coding := editor_context.visit(user, found, None, QueryDict()).coding:
            self.tabs.append((user, coding.pk))
            assert not (coding.is_preview and found.pk in self.dataset())
            if coding.status == "not started" and (found.is_check or found.unassisted):
                assert not coding.labels().intervals
        assert set(work.all()) == before

    @step(name=names, clip=clips)
    def start_blind(self, name, clip):
        self.tabs.append((self.users[name], checkout.start_blind(self.users[name], self.clip(clip)).pk))

    @step(pick=picks, frame=frames)
    def edit(self, pick, frame):
        self.paint(*self.tab(pick), frame)

    @step(may_replace=True, pick=picks)
    def submit(self, pick):
        self.hand_in(*self.tab(pick))

    @step(may_replace=True, name=names, clip=clips, frame=frames)
    def code(self, name, clip, frame):
        user, found = self.users[name], self.clip(clip)
        coding = checkout.open_clip(user, found) or checkout.start_blind(user, found)
        self.paint(user, coding, frame)
        self.hand_in(user, coding)

    @step(pick=picks)
    def reopen(self, pick):
        managing.reopen(self.lead, coding := self.coding(pick))
        self.tabs.append((coding.user or self.lead, coding.pk))

    @step(coders=st.sets(names, min_size=1), checks=st.sampled_from([0, 1]), afresh=st.booleans())
    def assign(self, coders, checks, afresh):
        assignment.share_out(self.lead, self.study, sorted(coders), checks, 1 - checks, afresh)

    @step(pick=picks, name=names)
    def reassign(self, pick, name):
        self.tabs.append((self.users[name], assignment.reassign(self.lead, self.coding(pick), name).pk))

    @step(pick=picks)
    def take_over(self, pick):
        managing.take_over(self.lead, coding := self.coding(pick))
        self.tabs.append((self.lead, coding.pk))

    @step(name=st.sampled_from(["ana", "ben"]))
    def remove_or_invite(self, name):
        if permissions.role_of(self.users[name], self.study):
            people.set_role(self.lead, self.study, name, None)
        else:
            people.join(people.invite(self.lead, self.study, "coder"), self.users[name])

    @step(may_replace=True, name=st.sampled_from(["ana", "earlier", "consensus"]), clip=clips, frame=frames)
    def import_labels(self, name, clip, frame):
        self.table.write_text(f"subject,clip,coder,au,onset,offset\ns1,c{clip},{name},25,{frame},{frame}\n")
        call_command("import", self.study.name, self.table, "--overwrite", stdout=StringIO())

    @step(may_replace=True, clip=clips, finish=st.booleans())
    def adjudicate(self, clip, finish):
        consensus = adjudication.consensus_of(self.lead, self.clip(clip))
        self.tabs.append((self.lead, consensus.pk))
        if finish:
            self.settle(self.lead, consensus)
            self.hand_in(self.lead, consensus)

    @step(clip=clips, frame=frames)
    def prefill(self, clip, frame):
        editing.store_suggestions([(self.clip(clip), Labels(10, (Interval("25", frame, frame),)))], "fusion")

    @rule(pick=picks)
    def discard_or_bring_back(self, pick):
        with suppress(UserError):
            if (coding := self.coding(pick)).kind == "discarded":
                managing.reinstate(self.lead, coding)
            else:
                managing.discard(self.lead, self.study, Coding.objects.filter(pk=coding.pk))

    @rule()
    def bin_or_restore(self):
        clip = Clip.everything.get(name="c1")
        (bin.put_back if clip.binned_at else bin.put)(self.lead, clip)

    @invariant()
    def a_clip_with_submitted_labels_has_exactly_one_curated_coding(self):
        kept = Submission.objects.filter(coding__kind__in=DATASET_KINDS, coding__clip__binned_at=None)
        submitted = sorted(set(kept.values_list("coding__clip", flat=True)))
        assert sorted(Coding.objects.curated().values_list("clip", flat=True)) == submitted
        current = kept.filter(is_current=True).values_list("coding", "pk")
        assert sorted(current) == sorted(dict(kept.order_by("pk").values_list("coding", "pk")).items())

    @invariant()
    def a_second_coder_has_a_primary_one(self):
        work = Coding.objects.filter(TAKEN_ON)
        assert not work.filter(kind="second").exclude(clip__in=work.filter(kind="primary").values("clip"))

    @invariant()
    def the_counts_on_pages_equal_the_export(self):
        exported = [clip for clip, _ in select(None, self.study, "curated").clips]
        assert list(find_clips(self.owner, self.study, stage="submitted")) == exported
        index.catch_up(self.owner, self.study)
        assert overview(scope_for(self.owner, self.study)).total.clips == len(exported)
        twice = [
            c
            for c, all in select(None, self.study, "all").clips
            if sum(x.coder != "consensus" for x in all) > 1
        ]
        totals = progress.study_progress(self.owner, self.study)
        assert totals.submitted == len(exported)
        assert totals.unassigned == self.study.clips.filter(~lifecycle.is_taken()).count()
        assert totals.checks_submitted <= sum(clip.is_check for clip in twice)

    def no_state_is_a_dead_end(self):
        """A lead can get each coding submitted again, and each clip that nobody has can be coded."""
        for pk in Coding.objects.filter(TAKEN_ON, kind__in=DATASET_KINDS, clip__binned_at=None).values_list(
            "pk", flat=True
        ):
            with undone():
                coding = assignment.coding_to_manage(self.owner, pk)
                if coding.kind != "consensus":
                    managing.take_over(self.owner, coding)
                else:
                    if not coding.is_open:
                        managing.reopen(self.owner, coding)
                    self.settle(self.owner, coding)
                self.hand_in(self.owner, coding)
        for clip in self.study.clips.filter(~lifecycle.is_taken()):
            with undone():
                self.hand_in(self.owner, checkout.open_clip(self.owner, clip))


@pytest.mark.services
def test_whatever_a_lab_does_submitted_work_counts_and_nothing_gets_stuck(study, tmp_path):
    study.seed = 1
    study.save()
    for name in (*CODERS, "owner"):
        member(study, name, "lead" if name in ("lead", "owner") else "coder")
    for number in range(2):
        timed_clip(study, name=f"c{number}", frames=10)
    run_state_machine_as_test(
        lambda: Lab(study, tmp_path / "labels.csv"),
        settings=settings(
            max_examples=EXAMPLES,
            stateful_step_count=25,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        ),
    )
