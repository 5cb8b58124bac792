"""The whole database as one SQLite file, whichever database is in use.

The file records its own migrations, so any later version can bring it up to date and load it.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from annotation.domain.errors import UserError

ALIAS = "snapshot"
BATCH_ROWS = 2000


def write(path: Path) -> None:
    """The database as it stood at one instant. People can go on working meanwhile."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as live:
            live.execute("VACUUM INTO ?", [str(path)])
        return
    with _opened(path) as snapshot, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        MigrationExecutor(snapshot).migrate(_applied(connection))
        _copy_tables(connection, snapshot)


def upgrade(path: Path) -> None:
    """Migrate the file in place, and refuse one that cannot be loaded."""
    try:
        with _opened(path) as snapshot:
            if not MigrationLoader(snapshot).applied_migrations:
                raise UserError("The file holds no facslab database.")
            executor = MigrationExecutor(snapshot)
            refuse_newer(executor.loader, "The backup")
            executor.migrate(executor.loader.graph.leaf_nodes())
            snapshot.check_constraints()
    except DatabaseError as error:
        raise UserError(f"The database in the backup is damaged: {error}") from error


def load(path: Path) -> None:
    """Replace all that the database holds with an upgraded file, in one transaction."""
    with _opened(path) as snapshot:
        _copy_tables(snapshot, connection)


def refuse_newer(loader: MigrationLoader, what: str) -> None:
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise UserError(f"{what} was written by a newer facslab. Upgrade facslab to open it.")


@contextmanager
def _opened(path: Path) -> Iterator[BaseDatabaseWrapper]:
    described = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections[ALIAS] = DatabaseWrapper(connections.configure_settings(described)["default"], ALIAS)
    try:
        yield connections[ALIAS]
    finally:
        connections[ALIAS].close()
        del connections[ALIAS]


def _applied(database: BaseDatabaseWrapper) -> list[tuple[str, str]]:
    """The newest migration that each app has had."""
    loader = MigrationLoader(database)
    return [
        applied[-1]
        for leaf in loader.graph.leaf_nodes()
        if (
            applied := [
                n
                for n in loader.graph.forwards_plan(leaf)
                if n[0] == leaf[0] and n in loader.applied_migrations
            ]
        )
    ]


def _copy_tables(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    # The models as the source's migrations left them, which before an upgrade are not today's.
    apps = MigrationLoader(source).project_state(_applied(source)).apps
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with transaction.atomic(using=target.alias), target.cursor() as cursor:
        for statement in target.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            _copy_rows(model, source, target)
        for statement in target.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _copy_rows(model: Any, source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    # Not bulk_create, which would stamp every row with the present time.
    fields, quoted = model._meta.concrete_fields, target.ops.quote_name
    columns, values = ", ".join(quoted(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quoted(model._meta.db_table)} ({columns}) VALUES ({values})"
    rows = (
        model._base_manager.using(source.alias).values_list(*(f.attname for f in fields)).iterator(BATCH_ROWS)
    )
    with target.cursor() as cursor:
        while batch := list(islice(rows, BATCH_ROWS)):
            prepared = [
                [f.get_db_prep_save(v, target) for f, v in zip(fields, row, strict=True)] for row in batch
            ]
            cursor.executemany(insert, prepared)
