import re
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import ensure_csrf_cookie
from django.views.static import serve
from whitenoise.media_types import MediaTypes

from annotation.blinding import blinding
from annotation.coding import editor_context
from annotation.core import permissions
from annotation.core.views import Request
from annotation.models import Role

STATIC: Path = settings.STATICFILES_DIRS[0]
_MEDIA_TYPES = MediaTypes()


class Files(NamedTuple):
    root: str
    modules: list[str]  # listed in the page, so that they are fetched at once instead of import by import
    icon: str  # held in the page, since Chromium fetches it again whenever the frame in the address changes


@cache
def _files() -> Files:
    found = sorted(file for file in STATIC.rglob("*") if file.suffix in (".js", ".css"))
    version = zlib.crc32(b"".join(file.read_bytes() for file in found))
    names = (file.relative_to(STATIC).as_posix() for file in found if file.suffix == ".js")
    return Files(
        root=reverse("editor-file", args=[f"{version:x}", "_"]).removesuffix("_"),
        modules=[name for name in names if re.match(r"editor/(?!extensions/|support\.js)", name)],
        icon="data:image/svg+xml," + quote((STATIC / "icon.svg").read_text()),
    )


@login_not_required
@cache_control(public=True, max_age=365 * 86400, immutable=True)
def editor_file(request: HttpRequest, version: str, name: str) -> HttpResponseBase:
    """A static file at an address that changes with it. Asking if fifty are current takes 0.2 s."""
    response = serve(request, name, str(STATIC))
    # Windows can be set to call JavaScript plain text, which browsers refuse to run.
    response["Content-Type"] = _MEDIA_TYPES.get_type(name)
    return response


@ensure_csrf_cookie
def editor(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    shown = permissions.clip_in(found, subject, clip)
    before, after = editor_context.neighbours(shown, blinding.hidden_from(request.user, found).order)
    context = {
        "study": found,
        "clip": shown,
        "before": before,
        "after": after,
        "is_lead": permissions.role_of(request.user, found) == Role.LEAD,
        "files": _files(),
    }
    return render(request, "coding/editor.html", context)


urlpatterns = [
    path("studies/<str:study>/clips/<str:subject>/<str:clip>/", editor, name="editor"),
    path("editor/<slug:version>/<path:name>", editor_file, name="editor-file"),
]
