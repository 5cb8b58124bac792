"""Making accounts."""

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from rest_framework.authtoken.models import Token

from annotation.domain.errors import NotAllowed, NotFound, UserError
from annotation.models import Membership, Role, Study


def first_account() -> User | None:
    return User.objects.order_by("pk").first()


def first_account_token() -> str:
    return salted_hmac("first account", "", algorithm="sha256").hexdigest()[:32]


def first_account_path() -> str | None:
    """The link that makes the first account. It stops working once any account exists."""
    return None if User.objects.exists() else reverse("first-account", args=[first_account_token()])


def check_first_account_token(token: str) -> None:
    if User.objects.exists() or not constant_time_compare(token, first_account_token()):
        raise NotFound("This link works only once. Log in instead.")


def require_administrator(user: User) -> None:
    if not user.is_staff:
        raise NotAllowed("Only the first account, which looks after this installation, can do this.")


@transaction.atomic
def create(name: str, password: str) -> User:
    """The first account looks after the installation, and leads the studies that commands have made."""
    if User.objects.filter(username__iexact=name).exists():
        raise UserError(f"The name “{name}” is taken.")
    user = User(username=name, is_staff=not User.objects.exists())
    set_password(user, password)
    if user.is_staff:
        Membership.objects.bulk_create(
            Membership(study=s, user=user, role=Role.LEAD) for s in Study.everything.all()
        )
    return user


def set_password(user: User, password: str) -> None:
    try:
        user.clean_fields(exclude=["password"])
        validate_password(password, user)
    except ValidationError as error:
        raise UserError(" ".join(error.messages)) from error
    user.set_password(password)
    user.save()
    # Whoever knew the old password may have made a token with it.
    Token.objects.filter(user=user).delete()
