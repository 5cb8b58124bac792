"""The pages. This module holds what they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.forms import BaseForm
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from annotation.domain.errors import UserError


class Request(HttpRequest):
    """A request that has passed the login middleware."""

    user: User
    htmx: HtmxDetails


def page_of(request: HttpRequest, things: Any, size: int = 50) -> Page:
    return Paginator(things, size).get_page(request.GET.get("page"))


def cleaned(form: BaseForm) -> dict[str, Any]:
    """For buttons and filters, which have no typed input to give back beside an error."""
    if not form.is_valid():
        raise UserError(" ".join(f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


@contextmanager
def errors_on(form: BaseForm) -> Iterator[None]:
    """Show a refusal on the form, so that what was typed is not lost."""
    try:
        yield
    except UserError as error:
        form.add_error(None, str(error))


def field_of(model: type[Model], name: str, **options: Any) -> Any:
    """A form field with the limits that the model states."""
    return model._meta.get_field(name).formfield(**options)  # type: ignore[union-attr]
