"""What an import would change. A plan stores nothing, so it is also the preview."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotation.codebook import codebook
from annotation.coding import editing
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs, packing
from annotation.domain.errors import UserError
from annotation.domain.labels import PRESENT, Labels
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part
from annotation.formats.cells import SUGGESTION
from annotation.formats.coded import CONSENSUS, Exported
from annotation.formats.drafts import GRADES
from annotation.formats.intervals import interval_rows
from annotation.formats.lanes import graded
from annotation.formats.source import Source
from annotation.formats.text import naming
from annotation.imports.files import Read
from annotation.imports.gathering import Incoming, gather, listed, named_aus, only, with_aus_of
from annotation.imports.trials import logged_trials
from annotation.models import Coding, Edit, Study, Subject, Submission
from annotation.models.codings import OWN_KINDS
from annotation.trials import planning as trial_planning

NEW, UNCHANGED, UPDATED, OVERWRITES = ACTIONS = ("new", "unchanged", "updated", "replacing edits")


UNNAMED_AUS, KEEP, DROP = "unnamed AUs", "keep", "drop"


class Step(NamedTuple):
    incoming: Incoming
    action: str
    coding: Coding
    labels: Labels


class SubjectStep(NamedTuple):
    subject: Subject
    action: str
    attributes: dict[str, str]


@dataclass
class Plan:
    study: Study
    reads: Sequence[Read]
    source: Source
    new_aus: list[str]
    steps: list[Step] = field(default_factory=list)
    subjects: list[SubjectStep] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trials: trial_planning.Plan | None = None

    @property
    def clashes(self) -> list[str]:
        """What would lose edits."""
        codings = [f"{s.coding.coder} on {s.incoming.clip}" for s in self.steps if s.action == OVERWRITES]
        codings += self.trials.clashes if self.trials else []
        return codings + [f"subject {s.subject}" for s in self.subjects if s.action == OVERWRITES]


def make_plan(
    user: Actor, study: Study, reads: Sequence[Read], source: Source, overwrite: bool, progress: Progress
) -> Plan:
    """Refused while the account has an open question, or a problem."""
    permissions.require(user, study, permissions.LEADS)
    # A retired code's labels are imported without bringing it back.
    known = {row.code for row in codebook.rows_of(study)}
    plan = Plan(study, reads, source, facs.in_order(set(named_aus(reads, suggestions=False)) - known))
    aus = frozenset([*known, *plan.new_aus])
    incoming = [
        new._replace(labels=only(new.labels, aus), aus=new.aus & aus)
        for new in gather(study, reads, part(progress, 0, 0.8))
    ]
    trials = logged_trials(study, reads)
    permissions.show(user, (new.clip.pk for new in incoming))
    for new in (new for new in incoming if new.origin == SUGGESTION and not new.aus):
        source.account.refusals.append(f"{new.file}: it has suggestions for none of the study's AUs.")
    source.account.require_settled(source.choices.skip_bad_rows)
    if incoming:
        _Planner(plan, incoming, overwrite).add_steps(part(progress, 0.8, 1))
    source.account.require_settled(source.choices.skip_bad_rows)
    _add_subjects(plan)
    if trials:
        plan.trials = trial_planning.make_plan(user, study, trials)
        plan.notes += plan.trials.in_words()
    if plan.new_aus:
        plan.notes.append(f"The study gains {listed(plan.new_aus)}.")
    if unused := set(named_aus(reads)) - aus:
        plan.notes.append(f"Suggestions for {listed(unused)} are left out, as the study does not code them.")
    if other := {found.protocol for _, found, _ in reads} - {"", study.protocol}:
        plan.notes.append(
            f"The labels follow the {other.pop()} protocol, and the study the {study.protocol}."
        )
    return plan


class _Planner:
    def __init__(self, plan: Plan, incoming: list[Incoming], overwrite: bool) -> None:
        self.plan, self.incoming, self.overwrite = plan, incoming, overwrite
        codings = Coding.objects.filter(clip__study=plan.study)
        by_hand = Edit.objects.filter(coding=OuterRef("pk")).exclude(kind=Edit.Kind.IMPORT)
        self.edited = set(codings.filter(Exists(by_hand)).values_list("pk", flat=True))
        self.existing: dict[int, list[Coding]] = defaultdict(list)
        for coding in codings:
            self.existing[coding.clip_id].append(coding)
        current = Submission.objects.filter(coding__in=codings, is_current=True)
        self.stored = {pk: (bytes(rows), set(aus)) for pk, rows, aus in current.values_list(*_SNAPSHOT)}
        first = Submission.objects.filter(coding__in=codings, is_first=True)
        self.first_by = dict(first.values_list("coding", "coder"))
        self.dropped = 0
        self.kept: list[str] = []
        self.arriving = Counter((new.clip.pk, new.origin == SUGGESTION) for new in incoming)
        self.beside_others = self.replaced_suggestions = 0

    def add_steps(self, progress: Progress) -> None:
        for done, new in enumerate(self.incoming):
            progress(done / len(self.incoming), "Comparing with what is stored")
            self.plan.steps.append(self._suggestion(new) if new.origin == SUGGESTION else self._coding(new))
        if self.dropped:
            self.plan.notes.append(
                f"Stored intervals that the files no longer have, and that go: {self.dropped:,}."
            )
        if self.kept:
            shown = "; ".join(self.kept[:5]) + " and more" * (len(self.kept) > 5)
            self.plan.notes.append(
                f"Kept, as the files do not name these AUs: {shown}. "
                f'If they were deleted on purpose, drop them (--setting "{UNNAMED_AUS}={DROP}").'
            )
        if self.beside_others:
            note = f"Stored as second codings, as their clips have a primary coder: {self.beside_others:,}."
            self.plan.notes.append(note)
        if self.replaced_suggestions:
            note = f"Clips whose other suggestions these replace: {self.replaced_suggestions:,}."
            self.plan.notes.append(note)

    def _is_stored(self, coding: Coding, labels: Labels) -> bool:
        return self.stored.get(coding.pk) == (packing.pack(labels), labels.coded)

    def _suggestion(self, new: Incoming) -> Step:
        if self.arriving[new.clip.pk, True] > 1:
            raise UserError(f"{new.file}: {new.clip} has suggestions from several coders, and keeps one set.")
        old = next((c for c in self.existing[new.clip.pk] if c.kind == Coding.Kind.SUGGESTION), None)
        if old is None:
            return Step(new, NEW, Coding(coder=new.coder), new.labels)
        if old.coder != new.coder:
            self.replaced_suggestions += 1
            return Step(new, OVERWRITES if old.imported else UPDATED, old, new.labels)
        return Step(new, UNCHANGED if self._is_stored(old, new.labels) else UPDATED, old, new.labels)

    def _coding(self, new: Incoming) -> Step:
        others = self.existing[new.clip.pk]
        # A lead may since have taken the coding over.
        taken_over = (c for c in others if c.kind in OWN_KINDS and self.first_by.get(c.pk) == new.coder)
        old = next((coding for coding in others if _is_by(coding, new.coder)), None) or next(taken_over, None)
        if old is None:
            coding = Coding(clip=new.clip, coder=new.coder, origin=new.origin, kind=self._kind(new))
            self.existing[new.clip.pk].append(coding)
            return Step(new, NEW, coding, new.labels)
        old.clip = new.clip
        same_origin = old.origin == new.origin
        if same_origin and self._is_stored(old, new.labels):
            return Step(new, UNCHANGED, old, new.labels)
        if old.status == Coding.Status.NOT_STARTED:
            return Step(new, UPDATED, old, new.labels)
        edited = old.pk in self.edited
        snapshot = self.stored.get(old.pk)
        known = [packing.unpack(snapshot[0], new.clip.frame_count, snapshot[1])] if snapshot else []
        if not (old.is_packed and known):
            known.insert(0, old.labels())
        current = known[0]
        new = self._with_the_rest(new, current)
        if edited and (last_import := old.edits.filter(kind=Edit.Kind.IMPORT).last()):
            edited = last_import.revision < old.revision
            known += [] if self.overwrite else [editing.labels_at(old, last_import.revision)]
        if same_origin and _as_table(new.labels, new) in (_as_table(labels, new) for labels in known):
            return Step(new, UNCHANGED, old, new.labels)
        labels = with_aus_of(current, new.labels, new.aus)
        self.dropped += len(
            {i[:4] for i in current.intervals if i.state == PRESENT} - {i[:4] for i in labels.intervals}
        )
        return Step(new, OVERWRITES if edited else UPDATED, old, labels)

    def _with_the_rest(self, new: Incoming, current: Labels) -> Incoming:
        """A file may hold part of a coding, or be a correction from which an AU's last event was deleted."""
        if new.half:
            own = only(current, new.aus)
            return new._replace(
                labels=graded(*((own, new.labels) if new.half == GRADES else (new.labels, own)))
            )
        unnamed = {i.au for i in current.intervals if i.state == PRESENT} - new.aus
        if not unnamed:
            return new
        if self.plan.source.decide("setting", UNNAMED_AUS, KEEP, (KEEP, DROP)) != DROP:
            self.kept.append(f"{listed(unnamed)} by {new.coder} in {new.clip}")
            return new
        return new._replace(
            labels=replace(new.labels, coded=new.labels.coded | unnamed), aus=new.aus | unnamed
        )

    def _kind(self, new: Incoming) -> str:
        others = self.existing[new.clip.pk]
        primary = next((coding for coding in others if coding.kind == Coding.Kind.PRIMARY), None)
        if new.coder == CONSENSUS and (primary or self.arriving[new.clip.pk, False] > 1):
            return Coding.Kind.CONSENSUS
        if primary and primary.pk and primary.status == Coding.Status.NOT_STARTED and not primary.assigned:
            others.remove(primary)
            primary = None
        self.beside_others += bool(primary and primary.pk and not primary.imported)
        return Coding.Kind.SECOND if primary else Coding.Kind.PRIMARY


_SNAPSHOT = ("coding", "rows", "coded_aus")


def _is_by(coding: Coding, coder: str) -> bool:
    if coding.kind == Coding.Kind.CONSENSUS:
        return coder == CONSENSUS
    return coding.kind in OWN_KINDS and coding.coder == coder


def _as_table(labels: Labels, new: Incoming) -> list[object]:
    """Labels that are stored differently are the same when they export the same."""
    return list(interval_rows(Exported.of("", "", "", "", labels), list(new.aus), ""))


def _add_subjects(plan: Plan) -> None:
    """Attributes keep no history, so a value that differs is taken for an edit."""
    given: dict[str, dict[str, str]] = defaultdict(dict)
    for file, found, _ in plan.reads:
        with naming(file.name):
            for code, attributes in found.subjects.items():
                given[clean_name(code, "subject")] |= attributes
    known = {subject.code: subject for subject in plan.study.subjects.all()}
    for code, attributes in given.items():
        subject = known.get(code) or Subject(study=plan.study, code=code)
        merged = subject.attributes | attributes
        if subject.pk is None or merged == subject.attributes:
            action = UNCHANGED if subject.pk else NEW
        else:
            action = UPDATED if merged == attributes | subject.attributes else OVERWRITES
        plan.subjects.append(SubjectStep(subject, action, merged))
