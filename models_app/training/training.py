"""Training a model on a study's curated labels."""

from dataclasses import asdict
from uuid import UUID, uuid4

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.models import Job, Study
from models_app.ml.base import Training
from models_app.ml.cross_validation import prepare
from models_app.ml.methods.method import Method
from models_app.ml.methods.methods import FUSION, method_named
from models_app.ml.storage import save_model
from models_app.models import TrainedModel
from models_app.training import datasets, registry
from models_app.training.datasets import EVERYTHING, DataSelection, Labelled

# The same labels give the same model, in any installation.
SEED = 0


def train_later(
    user: Actor, study: Study, method: str = "", choice: DataSelection = EVERYTHING, activate: bool = False
) -> Job:
    permissions.require(user, study, permissions.LEADS)
    _check(study, method, choice)
    return jobs.enqueue(
        "train", study=study, user=user, method=method, choice=asdict(choice), activate=activate
    )


def train(
    study: Study,
    method: str = "",
    choice: DataSelection = EVERYTHING,
    activate: bool = False,
    progress: Progress = quiet,
    key: UUID | None = None,
) -> TrainedModel:
    """The default method's model is always activated; another's only with `activate`.

    If there is a model with this `key` already, that is the one.
    """
    row = _check(study, method, choice)
    trained = TrainedModel.objects.filter(key=key).first() if key else None
    if trained is None:
        chosen, asked = choice.both(study), TrainedModel.Source.ASKED
        data = datasets.labelled(chosen if row.needs_labels else chosen.none(), part(progress, 0, 0.3))
        trained = fit_and_store(study, row, choice, data, asked, part(progress, 0.3, 1), key)
    if activate or row is FUSION:
        registry.activate(None, trained)
    return trained


def _check(study: Study, method: str, choice: DataSelection) -> Method:
    row = method_named(method) if method else FUSION
    row.check_installed()
    choice.check(study)
    if row.needs_labels:
        datasets.require_labels(study, choice.main(study))
    return row


def fit_and_store(
    study: Study,
    row: Method,
    choice: DataSelection,
    data: Labelled,
    source: str,
    progress: Progress,
    key: UUID | None = None,
) -> TrainedModel:
    prepare([row], [example.recording for example in data.examples], study.aus, part(progress, 0, 0.3))
    model = row.build(study.aus)
    model.fit(data.examples, Training(SEED, part(progress, 0.3, 1)))
    trained = TrainedModel(
        study=study,
        key=key or uuid4(),
        method=row.name,
        aus=study.aus,
        source=source,
        submissions=[submission.pk for submission in data.submissions],
        marks=model.marks(),
        graph=model.graph(),
        choice=asdict(choice),
        **data.facts(),
    )
    manifest = {
        "method": row.name,
        "study": study.name,
        "protocol": study.protocol,
        "seed": SEED,
        "subjects": sorted({example.recording.subject for example in data.examples}),
        "revisions": {
            e.recording.key: s.revision for s, e in zip(data.submissions, data.examples, strict=False)
        },
        "release": choice.release,
        "marks_saved": {au: marks.saved for au, marks in model.marks().items()},
        **data.facts(),
    }
    save_model(trained.path, model, manifest)
    registry.record([trained], data.subject_ids)
    return trained
