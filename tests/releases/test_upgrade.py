import json
import tarfile
from pathlib import Path

from tests.processes import Installation

REPORT = """
import json
print(json.dumps([*Release.objects.values("folds", "attributes"),
                  *TrainedModel.objects.values("subject_ids")]))
"""


def test_a_release_and_a_model_of_version_0_1_0_learn_which_subjects_their_codes_stand_for(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    installation = Installation(tmp_path / "home")
    installation.run("reliability", "talk")
    assert json.loads(installation.run("shell", "-v0", "-c", REPORT).stdout) == [
        {"folds": {"1": 1, "2": 2}, "attributes": None},
        {"subject_ids": {"s1": 1, "s2": 2}},
    ]
