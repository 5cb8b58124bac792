"""Ending a pool's processes with their parent, which a `kill -9` gives no chance to stop them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection


@contextmanager
def lifeline() -> Iterator[Connection]:
    """Give this to `hold` in each child. It breaks when this process ends."""
    held, ours = Pipe(duplex=False)
    with held, ours:
        yield held


def hold(line: Connection, then: Callable[[], object] = lambda: None) -> None:
    def watch() -> None:
        with suppress(EOFError, OSError):
            line.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    then()
