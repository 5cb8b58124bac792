"""Knowing who asks, and slowing down the guessing of passwords at the login page and the API alike."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone
from rest_framework.authentication import TokenAuthentication
from rest_framework.authtoken.models import Token
from rest_framework.exceptions import AuthenticationFailed

from annotation.core.prepared import prepared
from annotation.domain.errors import UserError
from annotation.models import FailedLogin

WINDOW_MINUTES = 10
FAILURES_PER_NAME = 10
FAILURES_PER_ADDRESS = 100


class TooManyLogins(UserError):
    status = 429


class RateLimitedBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **_: Any
    ) -> User | None:
        name, address = (username or "")[:150], request.META.get("REMOTE_ADDR", "") if request else ""
        FailedLogin.objects.filter(at__lt=timezone.now() - timedelta(minutes=WINDOW_MINUTES)).delete()
        # Counted by address, so that a stranger cannot lock a coder out.
        from_here = FailedLogin.objects.filter(address=address)
        for_name = from_here.filter(name=name)
        if for_name.count() >= FAILURES_PER_NAME or from_here.count() >= FAILURES_PER_ADDRESS:
            raise TooManyLogins(f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes.")
        # Recorded before the slow check, so that guesses sent at the same time count too.
        FailedLogin.objects.create(name=name, address=address)
        user = super().authenticate(request, username, password)
        if user:
            for_name.delete()
        return user

    def get_user(self, user_id: int) -> User | None:
        return next(iter(_active_user(user_id)), None)


class TokenLogin(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        # PostgreSQL fails on a null character.
        if not (key.isalnum() and (found := _token(key))):
            raise AuthenticationFailed("Invalid token.")
        return found[0].user, found[0]


@prepared
def _active_user(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


@prepared
def _token(key: str) -> QuerySet[Token]:
    return Token.objects.filter(key=key, user__is_active=True).select_related("user")
