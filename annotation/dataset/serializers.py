"""The parameters that the dataset's pages and the API share."""

from rest_framework import serializers

from annotation.media.crops import VIEWS, WHOLE_FRAME


class ScopeQuery(serializers.Serializer):
    subject = serializers.CharField(default="")
    tag = serializers.CharField(default="")


class SearchQuery(ScopeQuery):
    q = serializers.CharField(
        max_length=300, default="", help_text="Such as `12 without 6` or `AU24 during B, P or M`"
    )
    view = serializers.ChoiceField([*VIEWS, WHOLE_FRAME], default="", help_text="What the pictures show")
    shortest = serializers.FloatField(min_value=0, default=None, help_text="Seconds that the event lasts")
    longest = serializers.FloatField(min_value=0, default=None, help_text="Seconds that it stays under")
    where = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Such as `condition=pain` or `clip=heat1`"
    )
    from_s = serializers.FloatField(min_value=0, default=None, help_text="Seconds from a clip's first frame")
    to_s = serializers.FloatField(min_value=0, default=None)
