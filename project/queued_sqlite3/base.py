"""Django's SQLite backend, with the writing threads of one process taking turns.

SQLite makes a blocked writer sleep and try again. With many coders, some then sleep for over a second while
the database is mostly free. SQLite's own lock, not the turn, is what keeps the data right.
"""

import threading
from typing import Any

from django.db import OperationalError
from django.db.backends.sqlite3 import base

_turns: dict[str, threading.Lock] = {}


class DatabaseWrapper(base.DatabaseWrapper):
    turn: "threading.Lock | None" = None

    def _start_transaction_under_autocommit(self) -> None:
        turn = _turns.setdefault(str(self.settings_dict["NAME"]), threading.Lock())
        if not turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"]):
            raise OperationalError("database is locked")
        self.turn = turn
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._pass_turn()
            raise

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
            self.turn = None
            turn.release()
