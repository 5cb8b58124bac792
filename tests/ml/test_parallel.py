import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from annotation.domain.errors import UserError
from annotation.domain.progress import quiet
from models_app.ml import parallel
from models_app.ml.parallel import parallel_map
from tests.processes import wait_until


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    """Unlike the fixture that it replaces, this makes any work worth more processes."""
    monkeypatch.setattr(parallel, "WORTH_PROCESSES_SECONDS", -1)


def test_pieces_run_in_other_processes_and_come_back_in_order():
    outcomes = parallel_map(lambda piece, _: (piece, os.getpid()), range(5), quiet, "", 2)
    assert [piece for piece, _ in outcomes] == list(range(5))
    assert os.getpid() not in {pid for _, pid in outcomes}


def test_a_failure_stops_the_pieces_that_are_still_running():
    def work(piece, _):
        if piece:
            raise UserError("No.")
        time.sleep(3600)

    with pytest.raises(UserError, match="No"):
        parallel_map(work, range(2), quiet, "", 2)


def test_the_processes_end_when_their_parent_is_killed():
    script = (
        "import time; from models_app.ml import parallel as p; p.WORTH_PROCESSES_SECONDS = -1; "
        "p.parallel_map(lambda *_: (print(flush=True), time.sleep(600)), [1, 2], lambda *_: None, '', 2)"
    )
    with psutil.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = parent.children()
        parent.kill()
    assert len(children) >= 2
    wait_until(lambda: not any(map(is_alive, children)), 30)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
