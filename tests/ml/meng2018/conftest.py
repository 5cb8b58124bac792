import pytest

from annotation.demo.synthetic.script import make_take
from models_app.ml.base import ClipData, Example
from tests.media.samples import prepared


@pytest.fixture(scope="package")
def filmed(tmp_path_factory):
    def film(subject, sentence, rate=25):
        take = make_take(subject, sentence, rate)
        folder = prepared(tmp_path_factory.mktemp("clip"), take)
        return Example(ClipData(f"s{subject}", str(rate), folder, take.clock, take.speech), take.labels)

    return film


@pytest.fixture(scope="package")
def examples(filmed):
    return [filmed(subject, "bob sees two sheep she saw my map") for subject in range(3)]
