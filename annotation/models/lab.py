from django.conf import settings
from django.db import models

from annotation.domain import facs
from annotation.models.clips import Clip
from annotation.models.codings import Coding
from annotation.models.studies import Role, Study

DEFAULT_SHARE = 0.1


class Link(models.Model):
    """A one-time link: an invitation to a role, or a password reset for `user`."""

    digest = models.CharField(max_length=64, unique=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    made_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    role = models.CharField(max_length=10, choices=Role, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class Plan(models.Model):
    """How a study's clips are sampled and assigned. A study has none until a lead asks for it."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="+")
    coders = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+")
    check_share = models.FloatField(default=DEFAULT_SHARE)
    unassisted_share = models.FloatField(default=DEFAULT_SHARE)


class Eligibility(models.Model):
    """A clip has had its chance to be sampled, and which of the two random samples it was eligible for."""

    clip = models.OneToOneField(Clip, models.CASCADE, related_name="eligibility")
    for_check = models.BooleanField()
    for_unassisted = models.BooleanField()


class Decision(models.Model):
    """An adjudicator has settled a disagreement. The outcome is in the consensus's labels."""

    consensus = models.ForeignKey(Coding, models.CASCADE, related_name="decisions")
    au = models.CharField(max_length=facs.MAX_CODE_LENGTH)
    onset = models.IntegerField()
    offset = models.IntegerField()
    reason = models.CharField(max_length=500, blank=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["consensus", "au", "onset", "offset"], name="one_decision_a_place"
            )
        ]
