"""Slows down the guessing of passwords, at the login page and the API alike."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.http import HttpRequest
from django.utils import timezone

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
