from functools import cached_property

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from annotation.domain import facs, packing
from annotation.domain.labels import Change, Interval, Labels
from annotation.models.clips import Clip
from annotation.models.recordings import Appearance


class CodingQuerySet(models.QuerySet["Coding"]):
    def standing(self) -> "CodingQuerySet":
        """Those with a submission in the dataset. It stays there while its coding is reopened."""
        return self.filter(submitted_at__isnull=False, kind__in=DATASET_KINDS)

    def curated(self) -> "CodingQuerySet":
        """For each clip, the first that stands: the consensus, the primary coding, then the second ones."""
        # The kinds' names sort in that order.
        before = Q(kind__lt=OuterRef("kind")) | Q(kind=OuterRef("kind"), pk__lt=OuterRef("pk"))
        outranked = Exists(Coding.objects.standing().filter(before, clip=OuterRef("clip")))
        return self.standing().filter(~outranked, clip__binned_at=None)


class Coding(models.Model):
    """One coder's, or one model's, labels for one clip. Only `annotation.coding.editing` changes them.

    `annotation.coding.lifecycle` has the states that it passes through.
    """

    class Kind(models.TextChoices):
        PRIMARY = "primary"
        SECOND = "second"
        CONSENSUS = "consensus"
        PRACTICE = "practice"
        REPEAT = "repeat"
        SUGGESTION = "suggestion"
        DISCARDED = "discarded"

    class Origin(models.TextChoices):
        HUMAN = "human"
        MODEL = "model", "model-labelled"
        SUGGESTION = "suggestion"

    class Status(models.TextChoices):
        NOT_STARTED = "not started"
        IN_PROGRESS = "in progress"
        SUBMITTED = "submitted"
        SUGGESTED = "suggested"
        DISCARDED = "discarded"

    clip = models.ForeignKey(Clip, models.CASCADE, related_name="codings")
    # Imported coders and models have a name but no account.
    coder = models.CharField(max_length=150)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="codings", db_index=False
    )
    kind = models.CharField(max_length=10, choices=Kind)
    # The kind that a discarded coding had, and gets again if it is brought back.
    former_kind = models.CharField(max_length=10, choices=Kind, blank=True)
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.HUMAN)
    status = models.CharField(max_length=12, choices=Status, default=Status.NOT_STARTED)
    assigned = models.BooleanField(default=False)
    imported = models.BooleanField(default=False)
    blind = models.BooleanField(default=False)
    # The name of the suggestions that it was filled with; empty for unassisted work.
    assisted_by = models.CharField(max_length=150, blank=True)
    gold = models.BooleanField(default=False)

    revision = models.IntegerField(default=0)
    # Its one submission holds its labels, and `intervals` means nothing. So it is from an import until the
    # next step of its life.
    is_packed = models.BooleanField(default=False)
    coded_aus = models.JSONField(default=list)
    active_seconds = models.FloatField(default=0)
    seen_spans = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)
    # When the submission that stands was made.
    submitted_at = models.DateTimeField(null=True)

    objects = CodingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "clip",
                "kind",
                condition=Q(kind__in=["primary", "consensus"]),
                name="one_primary_and_consensus",
            ),
            models.UniqueConstraint(
                "clip",
                "coder",
                condition=Q(kind__in=["primary", "second", "practice"]),
                name="one_coding_a_coder",
            ),
            models.UniqueConstraint("clip", condition=Q(kind="repeat"), name="one_repeat_a_clip"),
        ]
        indexes = [
            models.Index("clip", "kind", "status", name="codings_by_clip"),
            # With an index of the user alone, SQLite goes through all their codings for each clip.
            models.Index("user", "clip", "kind", name="codings_by_user"),
        ]

    def __str__(self) -> str:
        return f"{self.coder}'s coding of {self.clip}"

    @property
    def is_open(self) -> bool:
        return self.status in OPEN_STATUSES

    @property
    def is_preview(self) -> bool:
        """The opposite of `TAKEN_ON`."""
        return self.status == self.Status.NOT_STARTED and not (self.assigned or self.blind)

    def labels(self) -> Labels:
        """The labels as they stand, before the protocol's masks. Reports read a Submission instead."""
        # The database is asked, since an import may have come after this object was loaded.
        is_packed = Q(coding__is_packed=True) | Q(coding__kind=self.Kind.SUGGESTION)
        for submission in self.submissions.filter(is_packed):
            return submission.labels()
        rows = self.intervals.values_list(*Interval._fields)
        return Labels(self.clip.frame_count, tuple(map(Interval._make, rows)), frozenset(self.coded_aus))


OPEN_STATUSES = (Coding.Status.NOT_STARTED, Coding.Status.IN_PROGRESS)
# The kinds that one person makes alone. Each person has at most one of them on a clip.
OWN_KINDS = (Coding.Kind.PRIMARY, Coding.Kind.SECOND, Coding.Kind.PRACTICE)
# A coder may also code a clip again, blind to their first coding, for their agreement with themselves.
QUEUED_KINDS = (*OWN_KINDS, Coding.Kind.REPEAT)
DATASET_KINDS = (Coding.Kind.CONSENSUS, Coding.Kind.PRIMARY, Coding.Kind.SECOND)
# Opening a clip leaves a preview behind. That is not work that anyone has taken on.
TAKEN_ON = Q(assigned=True) | Q(blind=True) | ~Q(status=Coding.Status.NOT_STARTED)


class StoredInterval(models.Model):
    """A `domain.labels.Interval` of a coding."""

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="intervals", db_index=False)
    au = models.CharField(max_length=facs.MAX_CODE_LENGTH)
    onset = models.IntegerField()
    offset = models.IntegerField()
    state = models.CharField(max_length=10)
    intensity = models.CharField(max_length=1, blank=True)
    side = models.CharField(max_length=1, blank=True)
    apex = models.IntegerField(null=True)
    provenance = models.CharField(max_length=10)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["coding", "au", "onset"], name="one_interval_an_onset")
        ]


class Edit(models.Model):
    """An entry of the edit log, which is only ever added to."""

    class Kind(models.TextChoices):
        EDIT = "edit"
        UNDO = "undo"
        REDO = "redo"
        RESTORE = "restore"
        PREFILL = "prefill"
        IMPORT = "import"
        SUBMIT = "submit"
        REOPEN = "reopen"
        REASSIGN = "reassign"
        DISCARD = "discard"
        REINSTATE = "reinstate"

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="edits", db_index=False)
    revision = models.IntegerField()
    request_id = models.CharField(max_length=64, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    change = models.JSONField()
    reason = models.CharField(max_length=500, blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["revision"]
        constraints = [models.UniqueConstraint(fields=["coding", "revision"], name="one_edit_a_revision")]
        indexes = [models.Index("coding", "request_id", name="edits_by_request")]

    @cached_property
    def applied(self) -> Change:
        return Change.from_json(self.change)


class Submission(models.Model):
    """A coding as it was handed in, with the protocol applied, packed for reading in bulk.

    Reliability reads the first; everything else reads the current one, which only a discarded coding lacks.
    """

    coding = models.ForeignKey(Coding, models.CASCADE, related_name="submissions")
    # Whose it was when it was handed in. The coding may since have gone to someone else.
    coder = models.CharField(max_length=150, default="")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    revision = models.IntegerField()
    is_first = models.BooleanField()
    is_current = models.BooleanField(default=True)
    at = models.DateTimeField(default=timezone.now)
    frame_count = models.IntegerField()
    coded_aus = models.JSONField()
    rows = models.BinaryField()

    @classmethod
    def of(cls, coding: Coding, labels: Labels, is_first: bool) -> "Submission":
        return cls(
            coding_id=coding.pk,
            coder=coding.coder,
            user_id=coding.user_id,
            revision=coding.revision,
            is_first=is_first,
            at=coding.submitted_at or timezone.now(),
            frame_count=labels.frame_count,
            coded_aus=facs.in_order(labels.coded),
            rows=packing.pack(labels),
        )

    def labels(self) -> Labels:
        return packing.unpack(self.rows, self.frame_count, self.coded_aus)


class Exposure(models.Model):
    """Someone has been shown labels or suggestions for some frames, and can no longer code them blind."""

    appearance = models.ForeignKey(Appearance, models.CASCADE, related_name="exposures")
    first_frame = models.IntegerField()
    frame_count = models.IntegerField()
    # The clip in which they were shown. Erasing it does not make them unseen.
    clip = models.ForeignKey(Clip, models.SET_NULL, null=True, related_name="exposures")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="exposures")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("user", "clip", name="one_exposure_a_clip")]
