from collections.abc import Callable
from functools import cache

from django.http import HttpRequest, HttpResponse

from annotation.blinding import blinding
from annotation.models import aliases


class AliasMiddleware:
    """Clips and subjects go by their aliases while a blinded coder is answered."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        studies_of = cache(blinding.studies_with_aliases)
        # The user is looked at only when a name is needed, since the API reads its token later than this.
        token = aliases.active.set(lambda study_id: study_id in studies_of(request.user.pk))
        try:
            return self.get_response(request)
        finally:
            aliases.active.reset(token)
