import pytest

from tests.crashes import Drill


@pytest.mark.slow
@pytest.mark.services
def test_killing_the_server_or_a_worker_loses_no_edit_and_no_job(installation, sample_files):
    outcome = Drill(installation, sample_files).run(kills=3)
    assert outcome["edits"]
    assert {"add_upload done", "train done", "export done", "erase done"} <= set(outcome["jobs"])
