"""The learning curve of the page on work saved."""

from annotation.jobs import runner
from annotation.models import Coding
from tests.factories import client_of
from tests.ml.labelling import shuffled


def test_the_curve_starts_with_no_labels_and_scores_unassisted_labels_apart(study, lead, clips, code):
    code(2, 4)
    code(0, change=shuffled)
    Coding.objects.filter(clip=clips[0]).update(assisted_by="fusion-1")
    client = client_of(lead)
    assert client.post("/api/studies/speech/proof/curve/").status_code == 202
    runner.drain(kind="learning_curve")
    curve = client.get("/api/studies/speech/proof/").json()["curve"]
    assert [point["clips"] for point in curve["points"]] == [0, 1, 2]
    assert (curve["clip_count"], curve["by_subject"]) == (3, True)
    last = curve["points"][-1]
    assert 0 < last["mean_f1"] < last["unassisted_mean_f1"]
    assert "F1, unassisted" in client.get("/studies/speech/proof/").text
