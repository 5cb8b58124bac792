"""Django's SQLite backend, with the writing threads of one process taking turns.

SQLite makes a blocked writer sleep and try again. With many coders, most of the time then goes to sleeping
while the database is free.
"""

import threading
from typing import Any

from django.db.backends.sqlite3 import base

_turn = threading.Lock()


class DatabaseWrapper(base.DatabaseWrapper):
    has_turn = False

    def _start_transaction_under_autocommit(self) -> None:
        # Without its turn a thread still waits for SQLite's own lock, which is what keeps the data right.
        self.has_turn = _turn.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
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
        if self.has_turn:
            self.has_turn = False
            _turn.release()
