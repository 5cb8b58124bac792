"""Imported codings and suggestions, by the thousand.

Making a batch does all the slow work and stores nothing, so that `store` can be one short transaction. That
writes three rows for a coding, however many intervals it has.
"""

from collections.abc import Sequence
from itertools import islice

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.coding import lifecycle
from annotation.core import bulk, hooks
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import Conflict
from annotation.domain.labels import Labels
from annotation.models import Clip, Coding, Edit, StoredInterval, Study, Submission

ROWS_A_DELETE = 10_000
_REPLACED_FIELDS = (
    *("revision", "status", "coded_aus", "submitted_at"),
    *("origin", "assisted_by", "imported", "is_packed"),
)


class Overtaken(Conflict):
    def __init__(self) -> None:
        super().__init__("Someone changed a coding while this was being read. Import it again.")


class ImportedCodings:
    """Submitted and unmasked. A coding that is already saved has its labels replaced."""

    def __init__(self, user: Actor, imported: Sequence[tuple[Coding, Labels]]) -> None:
        in_order = sorted(imported, key=lambda pair: pair[0].pk is None)
        self.old = [coding for coding, _ in in_order if coding.pk]
        self.new = [coding for coding, _ in in_order if not coding.pk]
        self.expected = {coding.pk: coding.revision for coding in self.old}
        self.clips = bulk.ids({coding.clip_id for coding, _ in imported})
        self.edits = bulk.Rows(Edit, (_advance(user, *pair) for pair in in_order))
        self.submissions = bulk.Rows(Submission, (Submission.of(*pair, is_first=True) for pair in in_order))
        self.old_rows = bulk.Rows(Coding, self.old, only=_REPLACED_FIELDS)
        self.new_rows = bulk.Rows(Coding, self.new)

    @transaction.atomic
    def store(self) -> None:
        lifecycle.lock_clips(self.clips)
        replaced = bulk.ids(self.expected)
        stored = Coding.objects.select_for_update().filter(pk__in=replaced).values_list("pk", "revision")
        if dict(stored) != self.expected:
            raise Overtaken
        self._settle_kinds()
        # One time for all, so that an imported consensus is not older than the codings that came with it.
        now = timezone.now()
        for rows in (self.old_rows, self.new_rows):
            rows.give_all("submitted_at", now)
        for rows in (self.edits, self.submissions):
            rows.give_all("at", now)
        self.old_rows.update(self.expected)
        Submission.objects.filter(coding__in=replaced).delete()
        keys = [*self.expected, *_insert(self.new, self.new_rows)]
        self.edits.insert(coding_id=keys)
        self.submissions.insert(coding_id=keys)
        lifecycle.fill_primaries(self.clips)

    def _settle_kinds(self) -> None:
        """A primary coding that someone has only opened gives way. Work that has begun meanwhile does not."""
        wanting = [coding for coding in self.new if coding.kind == Coding.Kind.PRIMARY]
        clips = bulk.ids(coding.clip_id for coding in wanting)
        primaries = Coding.objects.filter(clip__in=clips, kind=Coding.Kind.PRIMARY)
        # Kept, because their coders may still have the editor open.
        primaries.filter(status=Coding.Status.NOT_STARTED, assigned=False).update(kind=Coding.Kind.SECOND)
        taken = set(primaries.values_list("clip", flat=True))
        for coding in wanting:
            if coding.clip_id in taken:
                coding.kind = Coding.Kind.SECOND


def _advance(user: Actor, coding: Coding, labels: Labels) -> Edit:
    """Changes the coding in memory, and gives the entry for its log."""
    before = coding.labels() if coding.pk else Labels(labels.frame_count)
    if coding.pk and coding.status == Coding.Status.NOT_STARTED:
        coding.assisted_by = ""
    lifecycle.advance(coding, Edit.Kind.IMPORT)
    coding.revision += 1
    coding.coded_aus, coding.imported, coding.is_packed = facs.in_order(labels.coded), True, True
    change = before.change_to(labels).to_zipped_json()
    return Edit(revision=coding.revision, user=user, kind=Edit.Kind.IMPORT, change=change)


class Suggestions:
    """They replace those that their clips have. They are read-only, so they have a snapshot and no log."""

    def __init__(self, suggested: Sequence[tuple[Clip, Labels]], name: str, imported: bool) -> None:
        self.clips = bulk.ids(clip.pk for clip, _ in suggested)
        self.codings = [
            Coding(
                clip=clip,
                coder=name,
                kind=Coding.Kind.SUGGESTION,
                origin=Coding.Origin.SUGGESTION,
                status=Coding.Status.SUGGESTED,
                imported=imported,
                coded_aus=facs.in_order(labels.coded),
            )
            for clip, labels in suggested
        ]
        pairs = zip(self.codings, suggested, strict=True)
        snapshots = (Submission.of(coding, labels, is_first=True) for coding, (_, labels) in pairs)
        self.rows, self.submissions = bulk.Rows(Coding, self.codings), bulk.Rows(Submission, snapshots)
        # Now as well, so that little is left for it to do in the transaction.
        hooks.run("replacing_suggestions", self.clips)

    @transaction.atomic
    def store(self) -> None:
        lifecycle.lock_clips(self.clips)
        hooks.run("replacing_suggestions", self.clips)
        earlier = Coding.objects.filter(clip__in=self.clips, kind=Coding.Kind.SUGGESTION)
        Submission.objects.filter(coding__in=earlier).delete()
        bulk.delete(Coding, earlier.values_list("pk", flat=True))
        self.submissions.insert(coding_id=_insert(self.codings, self.rows))


def _insert(codings: list[Coding], rows: bulk.Rows) -> list[int]:
    """Gives each coding its id. The caller has locked their clips."""
    try:
        rows.insert_as(codings, ("clip_id", "kind", "coder"), kind=[str(coding.kind) for coding in codings])
    except IntegrityError as error:
        raise Overtaken from error
    return [coding.id for coding in codings]


def clear_replaced(study: Study) -> None:
    """Delete the intervals that imports have replaced. Nothing reads them, so it can take its time."""
    unread = StoredInterval.objects.filter(coding__is_packed=True)
    keys = iter(list(unread.filter(coding__clip__study=study).values_list("pk", flat=True)))
    while some := list(islice(keys, ROWS_A_DELETE)):
        with transaction.atomic():
            # An id is never used again, so none of these can belong to a coding that is reopened meanwhile.
            bulk.delete(StoredInterval, some)
