"""Each of these modules keeps its own `urlpatterns`, beside its views."""

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

from project.schema import Schema

PAGES = [
    "annotation.accounts.views",
    "annotation.adjudication.views",
    "annotation.assignment.views",
    "annotation.backups.views",
    "annotation.codebook.views",
    "annotation.coder_training.views",
    "annotation.coding.views",
    "annotation.consent.views",
    "annotation.dataset.views",
    "annotation.demo.views",
    "annotation.exports.views",
    "annotation.imports.views",
    "annotation.jobs.views",
    "annotation.people.views",
    "annotation.releases.views",
    "annotation.reliability.views",
    "annotation.results.views",
    "annotation.speech.views.cutting",
    "annotation.speech.views.phonemes",
    "annotation.studies.views.clips",
    "annotation.studies.views.studies",
    "annotation.studies.views.subjects",
    "annotation.trials.views",
    "annotation.uploads.views",
    "models_app.evaluation.views",
    "models_app.speech_activity.views",
    "models_app.training.views",
    "models_app.work_saved.views",
]
ENDPOINTS = [
    "annotation.accounts.api",
    "annotation.adjudication.api",
    "annotation.assignment.api",
    "annotation.backups.api",
    "annotation.codebook.api",
    "annotation.coder_training.api",
    "annotation.coding.api.codings",
    "annotation.coding.api.editor",
    "annotation.coding.api.notes",
    "annotation.consent.api",
    "annotation.dataset.api",
    "annotation.demo.api",
    "annotation.exports.api",
    "annotation.imports.api",
    "annotation.jobs.api",
    "annotation.people.api",
    "annotation.recordings.api.media",
    "annotation.recordings.api.media_files",
    "annotation.releases.api",
    "annotation.reliability.api",
    "annotation.results.api",
    "annotation.speech.api.clips",
    "annotation.speech.api.study",
    "annotation.studies.api.clips",
    "annotation.studies.api.studies",
    "annotation.trials.api",
    "annotation.uploads.api",
    "models_app.evaluation.api",
    "models_app.prefill.api.explanations",
    "models_app.prefill.api.probabilities",
    "models_app.speech_activity.api",
    "models_app.training.api",
    "models_app.work_saved.api",
]

api: list[URLPattern | URLResolver] = [
    *(path("", include(module)) for module in ENDPOINTS),
    path("schema/", Schema.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
]
urlpatterns = [path("api/", include((api, "api"))), *(path("", include(module)) for module in PAGES)]
