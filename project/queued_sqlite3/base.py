"""Django's SQLite backend, with the writing threads of one process taking turns.

SQLite makes a blocked writer sleep and try again. With many coders, some then sleep for over a second while
the database is mostly free. SQLite's own lock, not the turn, is what keeps the data right.
"""

import threading
import time
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

LOCKED = "database is locked"
WAIT_MS = 8
# A lone statement in another process looks again at least every 0.1 s, and sooner at first.
MAX_PAUSE_SECONDS, MAX_UNBROKEN_SECONDS = 0.11, 0.06
_turns: dict[str, threading.Lock] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    turn: "threading.Lock | None" = None

    # When this connection's present run of transactions began, and when the last of them ended.
    began = ended = 0.0

    def _start_transaction_under_autocommit(self) -> None:
        had_gap = self._let_others_in()
        turn = _turns.setdefault(str(self.settings_dict["NAME"]), threading.Lock())
        if not turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError(LOCKED)
        self.turn = turn
        try:
            self._begin()
        except BaseException:
            self._pass_turn()
            raise
        if had_gap:
            self.began = time.monotonic()

    def _begin(self) -> None:
        """In short waits, since SQLite sleeps longer and longer within one."""
        timeout = self.settings_dict["OPTIONS"]["timeout"]
        deadline = time.monotonic() + timeout
        self.connection.execute(f"PRAGMA busy_timeout={WAIT_MS}")
        try:
            while True:
                try:
                    return super()._start_transaction_under_autocommit()  # type: ignore[misc]
                except OperationalError as error:
                    if str(error) != LOCKED or time.monotonic() > deadline:
                        raise
        finally:
            self.connection.execute(f"PRAGMA busy_timeout={timeout * 1000:.0f}")

    def _let_others_in(self) -> bool:
        """Short transactions with no gap between them keep other processes out, as one long one does."""
        held, idle = self.ended - self.began, time.monotonic() - self.ended
        pause = min(held / 2, MAX_PAUSE_SECONDS) - idle
        if pause > 0 and held > MAX_UNBROKEN_SECONDS:
            time.sleep(pause)
            return True
        return pause <= 0

    def set_autocommit(self, autocommit: bool, *args: Any, **kwargs: Any) -> None:
        """Django turns autocommit on again when a transaction ends, however it ends."""
        if autocommit:
            self._pass_turn()
        super().set_autocommit(autocommit, *args, **kwargs)

    def _close(self) -> None:
        self._pass_turn()
        super()._close()  # type: ignore[misc]

    def _pass_turn(self) -> None:
        if turn := self.turn:
            self.turn, self.ended = None, time.monotonic()
            turn.release()
