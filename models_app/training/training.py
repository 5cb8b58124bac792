"""Training a model on a study's curated labels."""

from dataclasses import asdict
from uuid import UUID, uuid4

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.models import Job, Study
from annotation.releases.using import require_usable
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
    user: Actor, study: Study, method: str = "", selection: DataSelection = EVERYTHING, activate: bool = False
) -> Job:
    permissions.require(user, study, permissions.LEADS)
    _check(study, method, selection)
    return jobs.enqueue(
        "train", study=study, user=user, method=method, choice=asdict(selection), activate=activate
    )


def train(
    study: Study,
    method: str = "",
    selection: DataSelection = EVERYTHING,
    activate: bool = False,
    progress: Progress = quiet,
    key: UUID | None = None,
) -> TrainedModel:
    """The model is activated with `activate`, or if it `_takes_over` unasked.

    If there is a model with this `key` already, that is the one.
    """
    row = _check(study, method, selection)
    trained = TrainedModel.objects.filter(key=key).first() if key else None
    if trained is None:
        chosen, asked = selection.both(study), TrainedModel.Source.ASKED
        data = datasets.labelled(chosen if row.needs_labels else chosen.none(), part(progress, 0, 0.3))
        trained = fit_and_store(study, row, selection, data, asked, part(progress, 0.3, 1), key)
    if activate or _takes_over(trained, registry.active_model(study)):
        registry.activate(None, trained)
    return trained


def _takes_over(trained: TrainedModel, active: TrainedModel | None) -> bool:
    """The default method's model does, but one from part of the study must not displace a broader one."""
    if trained.row is not FUSION or active is None:
        return trained.row is FUSION
    active_knows_more = active.source == TrainedModel.Source.LOADED or active.subjects.count() > 1
    return not (trained.is_narrowed or (trained.subjects.count() == 1 and active_knows_more))


def check_selection(study: Study, selection: DataSelection) -> None:
    selection.check(study)
    if selection.release:
        require_usable(study.releases.get(name=selection.release))


def _check(study: Study, method: str, selection: DataSelection) -> Method:
    row = method_named(method) if method else FUSION
    row.check_installed()
    check_selection(study, selection)
    if row.needs_labels:
        datasets.require_labels(study, selection.main(study))
    return row


def fit_and_store(
    study: Study,
    row: Method,
    selection: DataSelection,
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
        choice=asdict(selection),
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
        "release": selection.release,
        "marks_saved": {au: marks.saved for au, marks in model.marks().items()},
        **data.facts(),
    }
    save_model(trained.path, model, manifest)
    registry.record([trained], data.clips)
    return trained
