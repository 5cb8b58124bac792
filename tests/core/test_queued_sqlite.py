"""The SQLite backend behaves as Django's own, and passes its turn on however a transaction ends."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import IntegrityError, OperationalError, connections, transaction
from django.db.utils import load_backend

OURS, DJANGOS = ENGINES = ("project.queued_sqlite3", "django.db.backends.sqlite3")


@pytest.fixture
def connect(tmp_path, django_db_blocker):
    """Opens a connection for the calling thread, under the alias that it is given."""
    opened = []

    def connect(alias, engine=OURS, name="a", timeout=0.05):
        options = {"transaction_mode": "IMMEDIATE", "timeout": timeout}
        given = {"ENGINE": engine, "NAME": tmp_path / name, "OPTIONS": options}
        settings = connections.configure_settings({"default": given})["default"]
        connections[alias] = made = load_backend(engine).DatabaseWrapper(settings, alias)
        made.inc_thread_sharing()
        made.cursor().execute("CREATE TABLE IF NOT EXISTS numbers (n INTEGER UNIQUE)")
        opened.append(made)
        return made

    with django_db_blocker.unblock():
        yield connect
        for made in opened:
            made.close()


def add_next(database):
    with transaction.atomic(database.alias), database.cursor() as cursor:
        (count,) = cursor.execute("SELECT COUNT(*) FROM numbers").fetchone()
        cursor.execute("INSERT INTO numbers VALUES (%s)", [count])
    return count


@pytest.mark.parametrize("engine", ENGINES)
def test_writers_in_many_threads_lose_nothing(connect, engine):
    def write(_):
        database = connect("thread", engine, timeout=30)
        return [add_next(database) for _ in range(5)]

    with ThreadPoolExecutor(4) as pool:
        assert sorted(n for numbers in pool.map(write, range(4)) for n in numbers) == list(range(20))


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("end", "kept"), [("commit", 1), ("error", 0), ("rollback", 0), ("close", 0)])
def test_a_second_writer_is_refused_until_the_first_has_ended(connect, engine, end, kept):
    first, second = connect("first", engine), connect("second", engine)
    with suppress(IntegrityError), transaction.atomic("first"):
        add_next(first)
        # This fails if Django stops calling the method that takes the turn.
        assert engine == DJANGOS or first.turn.locked()
        with pytest.raises(OperationalError, match="database is locked"):
            add_next(second)
        if end == "error":
            first.cursor().execute("INSERT INTO numbers VALUES (0)")
        elif end == "rollback":
            transaction.set_rollback(True, "first")
        elif end == "close":
            first.close()
    assert add_next(second) == kept


def test_writers_of_two_files_do_not_wait_for_each_other(connect):
    connect("first")
    with transaction.atomic("first"):
        assert add_next(connect("second", name="b")) == 0
