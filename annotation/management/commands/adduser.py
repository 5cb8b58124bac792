import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotation.accounts import accounts
from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.management.base import FacslabCommand
from annotation.models import Membership, Role


class Command(FacslabCommand):
    help = "Make an account. For a name that exists, set its password and role."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--password-stdin", action="store_true", help="read the password, do not ask")
        parser.add_argument("--study")
        parser.add_argument("--role", choices=Role.values, help="in that study (default: coder)")

    def handle(
        self, *, name: str, password_stdin: bool, study: str | None, role: str | None, **_: Any
    ) -> None:
        if role and not study:
            raise UserError("--role needs --study.")
        joined = permissions.study_for(None, study) if study else None
        password = sys.stdin.readline().rstrip("\r\n") if password_stdin else getpass()
        with transaction.atomic():
            if user := User.objects.filter(username=name).first():
                accounts.set_password(user, password)
                self.stdout.write(f"Set the password of {name}.")
            else:
                user = accounts.create(name, password)
                self.stdout.write(f"Made the account {name}.")
            if joined:
                chosen = {"role": role} if role else {}
                membership, _new = Membership.objects.update_or_create(
                    study=joined, user=user, defaults=chosen
                )
                self.stdout.write(f"{name} is a {membership.role} of {joined}.")
