"""Writing thousands of rows while holding the database for as short a time as can be.

SQLite has one writer at a time, and every coder's save waits for it. `bulk_create` and a long `__in` do most
of their work in Python while they hold it, which takes ten times as long as the writing itself.
"""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import chain, repeat
from operator import attrgetter
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Max, Model, QuerySet
from django.db.models.expressions import Combinable, RawSQL

ROWS_A_STATEMENT = 100


_quoted = '"{}"'.format


def ids(numbers: Iterable[int]) -> RawSQL:
    """For `__in`, as one parameter. SQLite takes only 32,766 of those."""
    listed = json.dumps(list(numbers))
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [listed])
    return RawSQL("SELECT unnest(%s::bigint[])", [f"{{{listed[1:-1]}}}"])


@contextmanager
def sent_together() -> Iterator[None]:
    """For writes whose answers are not needed. PostgreSQL gets them in one round trip, at the end."""
    statements, values = [], []

    def hold(execute: Any, sql: str, parameters: Any, many: bool, context: Any) -> None:
        for some in parameters if many else [parameters]:
            statements.append(sql)
            values.extend(some)

    with connection.execute_wrapper(hold) if connection.vendor == "postgresql" else nullcontext():
        yield
    if statements:
        with connection.cursor() as cursor:
            cursor.execute("; ".join(statements), values)


def insert(model: type[Model], columns: Sequence[str], rows: Iterable[Sequence]) -> None:
    """Of values as the database takes them."""
    names, row = ", ".join(map(_quoted, columns)), f"({', '.join(['%s'] * len(columns))})"
    sql, values = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ", list(chain.from_iterable(rows))
    size = ROWS_A_STATEMENT * len(columns)
    full = [values[end - size : end] for end in range(size, len(values) + 1, size)]
    with connection.cursor() as cursor:
        if full:
            cursor.executemany(sql + ", ".join([row] * ROWS_A_STATEMENT), full)
        if rest := values[size * len(full) :]:
            cursor.execute(sql + ", ".join([row] * (len(rest) // len(columns))), rest)


def delete(model: type[Model], keys: Collection[int]) -> None:
    """Of rows that nothing refers to."""
    if keys:
        listed = ids(keys)
        with connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE id IN ({listed.sql})", listed.params)


def insert_missing(model: type[Model], source: QuerySet, **columns: Combinable) -> None:
    """A row for each of `source`, which must have a filter, unless a constraint says that it is there."""
    select, parameters = source.values_list(*columns.values()).query.sql_with_params()
    names = ", ".join(map(_quoted, columns))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {model._meta.db_table} ({names}) {select} ON CONFLICT DO NOTHING", parameters
        )


class Rows:
    """Objects made ready for the database. That is the slow part, so it comes before the transaction."""

    def __init__(self, model: type[Model], objects: Iterable[Model], only: Collection[str] = ()) -> None:
        self.model, self.database = model, connections[DEFAULT_DB_ALIAS]
        stored = (field for field in model._meta.concrete_fields if not field.primary_key)
        self.fields = {field.attname: field for field in stored if field.name in only or not only}
        fields = self.fields.values()
        rows = [[f.get_db_prep_save(f.pre_save(one, True), self.database) for f in fields] for one in objects]
        self.columns: dict[str, Iterable] = {
            name: [row[place] for row in rows] for place, name in enumerate(self.fields)
        }

    @classmethod
    def like(cls, one: Model) -> "Rows":
        """As many as `insert` is given values for, and otherwise the same."""
        rows = cls(type(one), [one])
        rows.columns = {name: repeat(value) for name, (value,) in rows.columns.items()}
        return rows

    def give_all(self, column: str, value: Any) -> None:
        self.columns[column] = repeat(self.fields[column].get_db_prep_save(value, self.database))

    def insert(self, **known_late: Iterable[int | str]) -> None:
        columns = self.columns | known_late
        insert(self.model, list(columns), zip(*columns.values(), strict=False))

    def insert_as(self, objects: Sequence[Model], unique: Sequence[str], **known_late: Iterable[str]) -> None:
        """Also gives the objects their ids. The columns `unique` tell them from all rows that are new."""
        stored = self.model._base_manager
        newest = stored.aggregate(pk=Max("pk", default=0))["pk"]
        self.insert(**known_late)
        found = {row[1:]: row[0] for row in stored.filter(pk__gt=newest).values_list("pk", *unique)}
        for one, key in zip(objects, map(attrgetter(*unique), objects), strict=True):
            one.pk, one._state.adding, one._state.db = found[key], False, stored.db

    def update(self, keys: Iterable[int]) -> None:
        changes = ", ".join(f"{_quoted(name)} = %s" for name in self.columns)
        sql = f"UPDATE {self.model._meta.db_table} SET {changes} WHERE id = %s"
        rows = list(zip(*self.columns.values(), keys, strict=False))
        with self.database.cursor() as cursor:
            cursor.executemany(sql, rows)
