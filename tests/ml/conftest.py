import math
import shutil
from dataclasses import replace

import pytest

from annotation import speech
from annotation.coding import editing
from annotation.demo.synthetic.script import make_take
from annotation.domain.progress import quiet
from annotation.media import stored
from annotation.models import Clip, Coding
from annotation.studies import studies
from models_app.ml.base import ClipData, Example
from models_app.ml.cross_validation import prepare
from models_app.ml.methods.methods import FUSION
from tests.factories import clip_with
from tests.media.samples import prepared

SENTENCES = ("bob sees two", "move my map")


def example_of(root, subject, name, sentence, rate=25):
    take = make_take(subject, sentence, rate)
    folder = prepared(root / f"{subject}-{name}", take)
    return Example(ClipData(f"s{subject}", name, folder, stored.read_clock(folder), take.speech), take.labels)


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    """Three drawn subjects with two tracked clips each."""
    root, made = tmp_path_factory.mktemp("takes"), []
    for subject in range(3):
        own = [example_of(root, subject, f"c{n}", sentence) for n, sentence in enumerate(SENTENCES)]
        folders = tuple(example.recording.folder for example in own)
        made += [Example(replace(e.recording, subject_folders=folders), e.labels) for e in own]
    # Tests copy the folders, so what is computed here is computed once.
    prepare([FUSION], [example.recording for example in made], ["25"], quiet, processes=1)
    return made


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    """On a loaded machine every piece of work would seem worth starting more."""
    monkeypatch.setattr("models_app.ml.parallel.WORTH_PROCESSES_SECONDS", math.inf)


@pytest.fixture(scope="session")
def fast(tmp_path_factory):
    """The last subject at another frame rate."""
    return example_of(tmp_path_factory.mktemp("fast"), 2, "fast", "two bees", 60)


@pytest.fixture(scope="session")
def without(tmp_path_factory):
    """`without(recording, "sound", "face")` is a copy of the clip that lacks these."""
    files = {"sound": [stored.SOUND], "face": [stored.TRACK, stored.POSES]}

    def copy(recording, *lacking):
        root = tmp_path_factory.mktemp("without") / "clip"
        left_out = ["features", *(name for what in lacking for name in files[what])]
        shutil.copytree(recording.folder.root, root, ignore=shutil.ignore_patterns(*left_out))
        said = None if "sound" in lacking else recording.speech
        return replace(
            recording, name=root.parent.name, folder=replace(recording.folder, root=root), speech=said
        )

    return copy


@pytest.fixture
def clips(study, examples):
    """The examples as clips of the study, not yet coded."""
    made = []
    for example in examples:
        recording = example.recording
        clip = clip_with(study, recording.folder, recording.name, recording.subject)
        speech.store_speech(clip, recording.speech, speech.Source.SYNTHETIC)
        made.append(clip)
    return made


@pytest.fixture
def code(clips, examples):
    """`code(0, 1)` submits the true labels of those clips, after `change` if one is given."""

    def submit(*numbers, change=lambda labels: labels):
        codings = [
            (Coding(clip=clips[n], coder="ana", kind="primary"), change(examples[n].labels)) for n in numbers
        ]
        editing.store_imported(None, codings)

    return submit
