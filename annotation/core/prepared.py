"""Queries whose SQL is built once, for the few that every edit and every still makes.

Building them each time doubles the processor time of an edit, which decides how many coders a server can
carry. A query whose SQL could not be used again is refused with a TypeError.
"""

from collections.abc import Callable
from copy import copy
from datetime import date, time
from functools import cached_property, update_wrapper
from inspect import signature
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import connections
from django.db.models import Model, QuerySet
from django.utils.dateparse import parse_datetime

M = TypeVar("M", bound=Model)
# No database takes a larger number.
MAX_ID = 2**63 - 1
# Stand for the arguments while the SQL is built. No real id, frame or code is negative.
_MARKS = (-1_000_003, -2_000_029)


class _Argument(NamedTuple):
    place: int
    type: type


class _Compiled(NamedTuple):
    queryset: QuerySet
    compiler: Any
    sql: str
    parameters: list[Any]


class prepared(Generic[M]):
    """Decorates a function that passes whole numbers or strings, unchanged, to the filters of a queryset."""

    def __init__(self, build: Callable[..., QuerySet[M]]) -> None:
        self.build, self.argument_count = build, len(signature(build).parameters)
        update_wrapper(self, build)

    def __call__(self, *arguments: int | str) -> list[M]:
        template, compiler, sql, parameters = self._compiled
        filled = [self._value(p, arguments) if isinstance(p, _Argument) else p for p in parameters]
        # Django runs the query and makes its rows as usual, with a compiler that has its SQL already.
        ready, queryset = copy(compiler), template.all()
        ready.connection, ready.as_sql = connections[queryset.db], lambda: (sql, filled)
        queryset.query.get_compiler = lambda using: ready  # type: ignore[assignment, misc]
        return list(queryset)

    @cached_property
    def _compiled(self) -> _Compiled:
        """Built with two sets of marks, so that whatever else changes with the arguments shows."""
        one, other = map(self._compile, _MARKS)
        used = {p.place for p in one.parameters if isinstance(p, _Argument)}
        if one[2:] != other[2:] or len(used) < self.argument_count:
            raise self._refusal("an argument does not reach its filter unchanged, or a value varies")
        if any(map(_is_time, one.parameters)):
            raise self._refusal("the time in it would never advance")
        return one

    def _compile(self, mark: int) -> _Compiled:
        marks = [mark * (place + 1) for place in range(self.argument_count)]
        queryset = self.build(*marks)
        compiler = queryset.query.get_compiler(queryset.db)
        sql, parameters = compiler.as_sql()
        known = {form(m): _Argument(place, form) for place, m in enumerate(marks) for form in (int, str)}
        marked = [known.get(p, p) if isinstance(p, int | str) else p for p in parameters]
        return _Compiled(queryset, compiler, sql, marked)

    def _value(self, wanted: _Argument, arguments: tuple[int | str, ...]) -> int | str:
        value = arguments[wanted.place]
        if not isinstance(value, wanted.type) or (isinstance(value, int) and abs(value) > MAX_ID):
            raise self._refusal(f"{value!r} is no {wanted.type.__name__} that the database takes")
        return value

    def _refusal(self, reason: str) -> TypeError:
        return TypeError(f"{self.build.__name__} cannot be run as a prepared query: {reason}.")


def _is_time(parameter: object) -> bool:
    """SQLite is given times as text."""
    return isinstance(parameter, date | time) or (
        isinstance(parameter, str) and bool(parse_datetime(parameter))
    )
