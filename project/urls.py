"""Each module under an app's `views` and `api` keeps its own `urlpatterns`, beside the views."""

from importlib import import_module
from pkgutil import iter_modules

from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

from project.schema import Schema


def routes_in(*packages: str) -> list[URLPattern | URLResolver]:
    return [
        route
        for package in packages
        for module in iter_modules(import_module(package).__path__)
        for route in getattr(import_module(f"{package}.{module.name}"), "urlpatterns", [])
    ]


api = [
    *routes_in("annotation.api", "models_app.api"),
    path("schema/", Schema.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
]
urlpatterns = [path("api/", include((api, "api"))), *routes_in("annotation.views", "models_app.views")]
