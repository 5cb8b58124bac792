"""Queries whose SQL is built once, for the few that every edit and every still makes.

Building one costs ten times what running it does, which decides how many coders a server can carry.
"""

from collections.abc import Callable
from copy import copy
from functools import cache
from typing import Any, TypeVar

from django.db import connections
from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
# Stands for the first argument while the SQL is built. No real id, frame or code is negative.
_MARK = -1_000_000


def prepared(build: Callable[..., QuerySet[M]]) -> Callable[..., list[M]]:
    """`build` may only pass its arguments on to filters."""

    @cache
    def compiled(argument_count: int) -> tuple[QuerySet[M], Any, str, Any, dict[Any, int]]:
        marks = range(_MARK, _MARK + argument_count)
        queryset = build(*marks)
        compiler = queryset.query.get_compiler(queryset.db)
        places = {form(mark): place for place, mark in enumerate(marks) for form in (int, str)}
        sql, parameters = compiler.as_sql()
        return queryset, compiler, sql, parameters, places

    def run(*arguments: int | str) -> list[M]:
        template, compiler, sql, parameters, places = compiled(len(arguments))
        filled = [arguments[places[value]] if value in places else value for value in parameters]
        # Django runs the query and makes its rows as usual, with a compiler that has its SQL already.
        ready, queryset = copy(compiler), template.all()
        ready.connection, ready.as_sql = connections[queryset.db], lambda: (sql, filled)
        queryset.query.get_compiler = lambda using: ready  # type: ignore[assignment, misc]
        return list(queryset)

    return run
