"""Queries whose SQL is built once, for the few that every edit and every still makes.

Building one costs ten times what running it does, which decides how many coders a server can carry.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
# Stands for the first argument while the SQL is built. No real id, frame or code is negative.
_MARK = -1_000_000


def prepared(build: Callable[..., QuerySet[M]]) -> Callable[..., list[M]]:
    """`build` may only pass its arguments on to filters, and must select whole rows of one model."""

    @cache
    def compiled(argument_count: int) -> tuple[type[M], str, tuple, dict[Any, int]]:
        marks = range(_MARK, _MARK + argument_count)
        queryset = build(*marks)
        places = {form(mark): place for place, mark in enumerate(marks) for form in (int, str)}
        return queryset.model, *queryset.query.sql_with_params(), places

    def run(*arguments: int | str) -> list[M]:
        model, sql, parameters, places = compiled(len(arguments))
        filled = [arguments[places[value]] if value in places else value for value in parameters]
        return list(model._base_manager.raw(sql, filled))

    return run


@cache
def row_of(model: type[M]) -> Callable[..., list[M]]:
    return prepared(lambda pk: model._base_manager.filter(pk=pk).order_by())
