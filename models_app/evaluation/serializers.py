"""The parameters of a card and of a comparison."""

from rest_framework import serializers

from annotation.core.permissions import MAX_ID

MEASURES = {"f1": "F1", "tpr": "TPR", "fpr": "FPR", "mcc": "MCC"}


class CardQuery(serializers.Serializer):
    measure = serializers.ChoiceField(list(MEASURES), default="f1")
    subject = serializers.CharField(default="")
    clip = serializers.CharField(default="")
    frame = serializers.IntegerField(min_value=0, default=0)


class ComparisonQuery(serializers.Serializer):
    evaluation = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=MAX_ID), default=list, help_text="Repeatable"
    )
    reference = serializers.IntegerField(
        default=None, help_text="The evaluation to test the others against; the best one by default"
    )
