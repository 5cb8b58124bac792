"""The OpenAPI schema. It is the same for everyone and slow to make, so it is made once."""

from functools import cache

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from rest_framework.request import Request
from rest_framework.views import APIView


class Schema(APIView):
    schema = None

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(_rendered(), content_type="application/json")


@cache
def _rendered() -> bytes:
    return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True))
