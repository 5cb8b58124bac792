"""Turns errors that have a message for the user into pages and API answers."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotation.core.errors import explained


class PageErrorMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return HttpResponse("The address holds a null character.", "text/plain", status=400)
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        error = explained(exception)
        if error is None:
            return None
        if "HX-Request" in request.headers:
            return HttpResponse(str(error), "text/plain; charset=utf-8", status=error.status)
        return render(request, "refused.html", {"reason": error}, status=error.status)


def api_error(exception: Exception, context: dict[str, Any]) -> Response | None:
    if error := explained(exception):
        return Response({"detail": str(error)}, status=error.status)
    return exception_handler(exception, context)
