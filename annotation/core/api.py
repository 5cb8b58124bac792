"""The REST API. This module holds what its endpoints share."""

from functools import cache
from typing import Any

from django.contrib.auth.models import User
from rest_framework.generics import GenericAPIView
from rest_framework.pagination import PageNumberPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.models import Role, Study


class OtherUser(UserError):
    status = 412


class Pages(PageNumberPagination):
    page_size = 100
    page_size_query_param = "page_size"
    max_page_size = 1000


class Endpoint(GenericAPIView):
    pagination_class: type[Pages] | None = Pages

    def check_permissions(self, request: Request) -> None:
        """A page names its user, since another tab of the browser can log in as someone else."""
        super().check_permissions(request)
        if request.headers.get("X-Expected-User", "") not in ("", str(request.user.pk)):
            raise OtherUser(f"This browser is now logged in as {request.user}, who did not open this page.")

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)
        return self.request.user

    def study(self, roles: tuple[Role, ...] = permissions.MEMBERS) -> Study:
        """The study that the address names."""
        return permissions.study_for(self.user, self.kwargs["study"], roles)

    def body(self, serializer: type[BaseSerializer], partial: bool = False) -> dict[str, Any]:
        return _validated(serializer, self.request.data, partial)

    def query(self, serializer: type[BaseSerializer]) -> dict[str, Any]:
        return _validated(serializer, self.request.query_params, False)

    def answer(self, thing: Any, status: int = 200) -> Response:
        return Response(self.get_serializer(thing).data, status)

    def page_of(self, things: Any) -> Response:
        return self.get_paginated_response(
            self.get_serializer(self.paginate_queryset(things), many=True).data
        )


def _validated(serializer: Any, data: Any, partial: bool) -> dict[str, Any]:
    return dict(_reader(serializer, partial).run_validation(data))


@cache
def _reader(serializer: type[BaseSerializer], partial: bool) -> BaseSerializer:
    """One serves all requests, since building its fields takes a fifth of the time of an edit."""
    return serializer(partial=partial)
