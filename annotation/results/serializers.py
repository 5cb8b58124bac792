"""The parameters that the pages of results, their downloads and the API share."""

from rest_framework import serializers

from annotation.domain.results.combinations import EXAMPLES, MAX_COMBINATIONS, MAX_LENGTH
from annotation.domain.results.scores import MEASURES
from annotation.results.repeats import MAX_DAYS, MAX_REPEATS, USUAL_DAYS


class CombinationsQuery(serializers.Serializer):
    combine = serializers.ListField(
        child=serializers.CharField(max_length=MAX_LENGTH),
        max_length=MAX_COMBINATIONS,
        default=list,
        help_text=f"Combinations to count beside the codes, such as {EXAMPLES}",
    )


class TableQuery(CombinationsQuery):
    by = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        help_text="Pool the clips that are alike in all of these: `subject`, `clip` or an attribute's name",
    )
    bin_s = serializers.FloatField(default=None, help_text="The width of time bins, in seconds")
    wide = serializers.BooleanField(default=False, help_text="A row for each subject")


class AgreementQuery(CombinationsQuery):
    within = serializers.BooleanField(default=False, help_text="Each coder against their own repeats")
    per_subject = serializers.BooleanField(default=False, help_text="Pool each subject's clips first")
    coder = serializers.CharField(default="")
    other = serializers.CharField(default="", help_text="With `coder`, one pair of coders")


class RepeatsSerializer(serializers.Serializer):
    coder = serializers.CharField()
    count = serializers.IntegerField(min_value=1, max_value=MAX_REPEATS, help_text="How many clips, at most")
    days = serializers.IntegerField(
        min_value=0, max_value=MAX_DAYS, default=USUAL_DAYS, help_text="Since the first coding, at least"
    )


class SummaryQuery(CombinationsQuery):
    code = serializers.CharField(default="", help_text="The code or combination of the time course")
    measure = serializers.ChoiceField(MEASURES[1:], default="")
    compare = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        max_length=2,
        default=list,
        help_text="The attributes whose values are compared. An empty one compares nothing",
    )
    bin_s = serializers.FloatField(default=None, help_text="The width of time bins, in seconds")


class PageQuery(SummaryQuery):
    rows = serializers.ChoiceField(["subjects", "clips", "groups"], default="subjects")


class PlotQuery(SummaryQuery):
    plot = serializers.ChoiceField(["means", "course"], default="means")
