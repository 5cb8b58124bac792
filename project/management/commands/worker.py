import os
import sys
import threading
import warnings
from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from annotation.jobs.jobs import MEDIA, QUEUES, QUICK
from annotation.management.base import FacslabCommand


class Command(FacslabCommand):
    help = "Run background jobs. `serve` starts its own workers; a lab server can have any number more."
    runs_own_jobs = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--queue", action="append", choices=[*QUEUES, QUICK], help="only these jobs (default: all)"
        )
        parser.add_argument("--child", action="store_true", help=SUPPRESS)

    def handle(self, *, queue: list[str] | None, child: bool, **options: Any) -> None:
        from project.celery import work

        if child:
            threading.Thread(target=_exit_with_parent, args=[_take_stdin()], daemon=True).start()
        if hasattr(os, "nice"):
            # A coder's key press comes before background work.
            os.nice(10)
        warnings.filterwarnings("ignore", message="You're running the worker with superuser privileges")
        queues = queue or [*QUEUES]
        # Or the calls to a quick worker would pile up on a server that has none.
        work([*queues, QUICK] if MEDIA in queues and not child else queues, ends_when_idle=child)


def _take_stdin() -> int:
    """On Windows, a read that waits on standard input stalls the loading of NumPy, and every child."""
    pipe = os.dup(sys.stdin.fileno())
    with Path(os.devnull).open() as nothing:
        os.dup2(nothing.fileno(), sys.stdin.fileno())
    return pipe


def _exit_with_parent(pipe: int) -> None:
    """The pipe closes however the parent ends, so no worker is left behind."""
    os.read(pipe, 1)
    os._exit(0)
