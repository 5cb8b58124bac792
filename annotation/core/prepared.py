"""Queries whose SQL is built once, for the few that every edit and every still makes.

Building them each time doubles the processor time of an edit, which decides how many coders a server can
carry. A query whose SQL could not be used again is refused with a TypeError.
"""

from collections.abc import Callable
from copy import copy
from datetime import date, time
from functools import cached_property, update_wrapper
from inspect import signature
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from django.db import connections
from django.db.models import Model, QuerySet
from django.utils.dateparse import parse_datetime

M = TypeVar("M", bound=Model)
# No database takes a larger number.
MAX_ID = 2**63 - 1
# Stand for the arguments while the SQL is built. No real id, frame or code is negative.
_MARKS = (-1_000_003, -2_000_029)
_numbers = count()
# The names of the statements that each connection to PostgreSQL has been given.
_known: WeakKeyDictionary[Any, set[str]] = WeakKeyDictionary()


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
        self.name = f"prepared_{next(_numbers)}"
        update_wrapper(self, build)

    def __call__(self, *arguments: int | str) -> list[M]:
        template, compiler, sql, parameters = self._compiled
        filled = [self._value(p, arguments) if isinstance(p, _Argument) else p for p in parameters]
        # Django runs the query and makes its rows as usual, with a compiler that has its SQL already.
        ready, queryset = copy(compiler), template.all()
        ready.connection = connections[queryset.db]
        if ready.connection.vendor == "postgresql":
            sql, filled = self._planned(ready.connection), list(arguments)
        ready.as_sql, ready.get_converters = lambda: (sql, filled), lambda columns: self._converters
        queryset.query.get_compiler = lambda using: ready  # type: ignore[assignment, misc]
        return list(queryset)

    def _planned(self, database: Any) -> str:
        """PostgreSQL keeps its plan for the query, which takes it far longer to make than to follow."""
        database.close_if_health_check_failed()
        database.ensure_connection()
        known = _known.setdefault(database.connection, set())
        if self.name not in known:
            values = tuple(
                f"${p.place + 1}" if isinstance(p, _Argument) else database.ops.compose_sql("%s", [p])
                for p in self._compiled.parameters
            )
            with database.wrap_database_errors:
                database.connection.execute(f"PREPARE {self.name} AS {self._compiled.sql % values}")
            known.add(self.name)
        return f"EXECUTE {self.name}({', '.join(['%s'] * self.argument_count)})"

    @cached_property
    def _converters(self) -> dict[int, Any]:
        compiler = self._compiled.compiler
        return compiler.get_converters([column for column, *_ in compiler.select])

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
