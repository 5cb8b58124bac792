import secrets
from functools import cached_property
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.domain import facs, names
from annotation.models import aliases
from annotation.models.binned import NOT_BINNED, Binnable


class Protocol(models.TextChoices):
    ARTICULATORY = "articulatory", "Articulatory: speech movements are scored frame by frame"
    STANDARD = "standard", "Standard: during speech, score 50 and not 25, 26 or 27"


class StudyKind(models.TextChoices):
    """What a study was set up as. `studies.kinds` says what each starts with."""

    SPEECH = "speech"
    EMOTION = "emotion"
    PAIN = "pain"
    OWN = "own", "Own codebook"


class Language(models.TextChoices):
    ENGLISH = "en", "English"
    SPANISH = "es", "Spanish of Spain"
    AMERICAN_SPANISH = "es-419", "Spanish of Latin America"
    GERMAN = "de", "German"
    OTHER = "other", "Another language: words and phones come from TextGrids"


class Recognition(models.TextChoices):
    IF_OF_SPEECH = "auto", "Only if this is a study of speech"
    ALWAYS = "always", "Always. Preparing a recording then takes much longer"
    NEVER = "never", "Only when someone asks"


class Role(models.TextChoices):
    LEAD = "lead"
    CODER = "coder"
    VIEWER = "viewer"


def new_seed() -> int:
    return secrets.randbelow(2**31)


class Study(Binnable):
    class OnWithdrawal(models.TextChoices):
        ERASE = "erase", "Erase their clips and labels"
        RETAIN = "retain", "Retain what they gave, but stop coding, training on and sharing it"

    name = models.CharField(max_length=names.MAX_LENGTH)
    description = models.TextField(blank=True, max_length=5000)
    protocol = models.CharField(max_length=20, choices=Protocol, default=Protocol.ARTICULATORY)
    on_withdrawal = models.CharField(max_length=10, choices=OnWithdrawal, default=OnWithdrawal.ERASE)
    kind = models.CharField(max_length=10, choices=StudyKind, blank=True)
    tracks_faces = models.BooleanField(
        "track faces",
        default=True,
        help_text="Turn this off for animals, or for infants whom the tracker loses. Clips are then ready "
        "sooner, and there are no face crops or suggestions.",
    )
    shows_next_step = models.BooleanField("show the next step above the clips", default=True)
    language = models.CharField(max_length=10, choices=Language, default=Language.ENGLISH)
    recognition = models.CharField(
        "recognise the words of clips that have no transcript",
        max_length=10,
        choices=Recognition,
        default=Recognition.IF_OF_SPEECH,
    )
    # `annotation.blinding` applies these.
    hides_names = models.BooleanField(
        "meaningless names",
        default=False,
        help_text="Coders see clips and subjects under names such as S-9E3779/C-41D07B8E.",
    )
    shuffles_clips = models.BooleanField(
        "shuffled order",
        default=False,
        help_text="Queues are shuffled, and coders are not told where in its recording a trial lies.",
    )
    hides_tags = models.BooleanField("no tags", default=False)
    hides_speech = models.BooleanField("no sound, words or transcript", default=False)
    hides_suggestions = models.BooleanField(
        "no suggestions",
        default=False,
        help_text="Everyone starts each clip empty. Work that has begun keeps its suggestions.",
    )
    # When one of those was last turned on, unless that was as the study was made.
    blinded_at = models.DateTimeField(null=True, editable=False)
    seed = models.IntegerField(default=new_seed)
    synthetic = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("name", condition=NOT_BINNED, name="one_study_a_name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("clips", args=[self.name])

    @cached_property
    def aus(self) -> list[str]:
        """The codes of its codebook that are in use, in order."""
        return self.codes.aus()

    @property
    def is_of_speech(self) -> bool:
        """Set up as one, or scoring speech movements frame by frame with most of its codes."""
        if self.kind not in ("", StudyKind.OWN):
            return self.kind == StudyKind.SPEECH
        of_speech = set(self.aus) & {*facs.SPEECH_AUS, facs.SPEECH}
        return self.protocol == Protocol.ARTICULATORY and 2 * len(of_speech) > len(self.aus)

    @property
    def pronounces_in_ipa(self) -> bool:
        return self.language != Language.ENGLISH

    @property
    def can_recognise_words(self) -> bool:
        return self.language == Language.ENGLISH

    @property
    def recognises_words(self) -> bool:
        """Whether a clip without a transcript gets a guess at its words, unasked."""
        if self.recognition == Recognition.IF_OF_SPEECH:
            return self.can_recognise_words and self.is_of_speech
        return self.can_recognise_words and self.recognition == Recognition.ALWAYS

    @cached_property
    def code_names(self) -> dict[str, str]:
        """Of the retired codes too, which older reports hold."""
        return dict(self.codes(manager="everything").values_list("code", "name"))

    def refresh_from_db(self, *arguments: Any, **options: Any) -> None:
        for name in ("aus", "code_names"):
            vars(self).pop(name, None)
        super().refresh_from_db(*arguments, **options)


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role, default=Role.CODER)

    class Meta:
        constraints = [models.UniqueConstraint("user", "study", name="one_role_a_study")]


class Subject(Binnable):
    study = models.ForeignKey(Study, models.CASCADE, related_name="subjects")
    code = models.CharField(max_length=names.MAX_LENGTH)
    attributes = models.JSONField(default=dict, blank=True)
    neutral_clip = models.ForeignKey("Clip", models.SET_NULL, null=True, related_name="+")
    neutral_frame = models.IntegerField(null=True)
    allows_coding = models.BooleanField(default=True)
    allows_training = models.BooleanField(default=True)
    allows_sharing = models.BooleanField(default=False)
    withdrawn_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["code"]
        constraints = [
            models.UniqueConstraint("study", "code", condition=NOT_BINNED, name="one_subject_a_code")
        ]

    def __str__(self) -> str:
        return self.shown_code

    def get_absolute_url(self) -> str:
        return reverse("subject", args=[self.study.name, self.shown_code])

    @property
    def alias(self) -> str:
        return aliases.of_subject(self.pk)

    @property
    def shown_code(self) -> str:
        return self.alias if self.pk and aliases.are_shown(self.study_id) else self.code


class Withdrawal(models.Model):
    """That a subject withdrew. It outlasts their erasure, so it holds only a digest of their code."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawals")
    digest = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("study", "digest", name="one_withdrawal_a_code")]

    @staticmethod
    def digest_of(study: Study, code: str) -> str:
        return salted_hmac("withdrawal", code.casefold(), str(study.seed), algorithm="sha256").hexdigest()
