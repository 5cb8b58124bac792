"""The parameters that the report's page, its downloads and the API share."""

from dataclasses import fields
from typing import Any

from django.http import QueryDict
from rest_framework import serializers

from annotation.domain import facs
from annotation.domain.agreement.disagreements import CELLS
from annotation.domain.errors import UserError
from annotation.reliability.pairs import Filters


class ReportQuery(serializers.Serializer):
    subject = serializers.CharField(default="")
    tag = serializers.CharField(default="")
    coder = serializers.CharField(default="")
    other = serializers.CharField(default="", help_text="With `coder`, one pair of coders")
    since = serializers.DateField(default=None, help_text="Of a pair's later submission")
    until = serializers.DateField(default=None)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        filters = Filters(
            **{field.name: attrs.pop(field.name) for field in fields(Filters) if field.name in attrs}
        )
        return {"filters": filters, **attrs}


class SectionQuery(ReportQuery):
    assisted = serializers.BooleanField(default=False, help_text="The pairs in which a coder was assisted")


class CellQuery(serializers.Serializer):
    au = serializers.ListField(child=serializers.RegexField(facs.ANY_CODE), default=list)
    cell = serializers.ChoiceField(list(CELLS), default="all", help_text="The kind of figure")


class NextPairQuery(SectionQuery, CellQuery):
    start = serializers.IntegerField(min_value=0, default=0, help_text="The pair to look from")


def read(shape: type[serializers.Serializer], query: QueryDict) -> dict[str, Any]:
    """For pages, which show one message where the API lists them all."""
    serializer = shape(data=query)
    if not serializer.is_valid():
        raise UserError(f"The address has a “{next(iter(serializer.errors))}” that cannot be used.")
    return dict(serializer.validated_data)
