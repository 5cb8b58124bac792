from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.authtoken.models import Token
from rest_framework.authtoken.views import ObtainAuthToken
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint


class Revoke(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Make your token stop working."""
        Token.objects.filter(user=self.user).delete()
        return Response(status=204)


urlpatterns = [
    path("token/", ObtainAuthToken.as_view(authentication_classes=[]), name="token"),
    path("token/revoke/", Revoke.as_view(), name="token-revoke"),
]
