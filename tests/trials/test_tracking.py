import pytest

from annotation.jobs import runner
from annotation.media import stored
from annotation.models import Coding
from annotation.recordings import ingest
from annotation.studies import studies
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials, remove_trials
from models_app.ml.methods.priors.rest import find_rest
from models_app.ml.methods.priors.table import TABLE
from models_app.training import datasets
from tests.media.scenes import scene


@pytest.fixture
def whole(study, tmp_path):
    video = scene(tmp_path, (0, 220, lambda n: 20), frames=60).original
    return ingest.add_clip(studies.subject_called(study, "P01"), "sitting", video)[0]


def suggested(study):
    runner.finish(study)
    return set(
        Coding.objects.filter(kind="suggestion", clip__binned_at=None).values_list("clip__name", flat=True)
    )


def test_tracking_and_suggestions_follow_the_trials_as_they_come_and_go(study, whole):
    (heat,) = add_trials(None, study, [Trial(whole, "heat", 20, 24)])[1]
    assert (suggested(study), stored.is_tracked(whole.folder)) == ({"heat"}, False)
    assert find_rest(datasets.clip_data_of([heat])[0], TABLE.norms).frame.folder == heat.folder

    add_trials(None, study, [Trial(whole, "cold", 50, 54)])
    assert (suggested(study), stored.is_tracked(whole.folder)) == ({"heat", "cold"}, False)

    remove_trials(None, whole)
    assert (suggested(study), stored.is_tracked(whole.folder)) == ({"sitting"}, True)
