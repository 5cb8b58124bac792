import os
import time

import pytest

from annotation.domain.errors import UserError
from annotation.domain.progress import quiet
from models_app.learning import spreading
from models_app.learning.spreading import spread


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    """Unlike the fixture that it replaces, this makes any work worth more processes."""
    monkeypatch.setattr(spreading, "WORTH_PROCESSES_SECONDS", -1)


def test_pieces_run_in_other_processes_and_come_back_in_order():
    outcomes = spread(lambda piece, _: (piece, os.getpid()), range(5), quiet, "", 2)
    assert [piece for piece, _ in outcomes] == list(range(5))
    assert os.getpid() not in {pid for _, pid in outcomes}


def test_a_failure_stops_the_pieces_that_are_still_running():
    def work(piece, _):
        if piece:
            raise UserError("No.")
        time.sleep(3600)

    with pytest.raises(UserError, match="No"):
        spread(work, range(2), quiet, "", 2)
