from functools import cache

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.csrf import ensure_csrf_cookie

from annotation import access, workbench
from annotation.models import Role
from annotation.views import Request


@cache
def _modules() -> list[str]:
    """Listed in the page, so that the browser fetches them at once instead of import by import."""
    static = settings.STATICFILES_DIRS[0]
    found = (static / "editor").rglob("*.js")
    return sorted(
        file.relative_to(static).as_posix() for file in found if "extensions" not in file.parts[-3:]
    )


@ensure_csrf_cookie
def editor(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = access.study_for(request.user, study)
    shown = access.clip_in(found, subject, clip)
    before, after = workbench.neighbours(shown)
    context = {
        "study": found,
        "clip": shown,
        "before": before,
        "after": after,
        "is_lead": access.role_of(request.user, found) == Role.LEAD,
        "modules": _modules(),
    }
    return render(request, "editor/editor.html", context)


urlpatterns = [path("studies/<str:study>/clips/<str:subject>/<str:clip>/", editor, name="editor")]
