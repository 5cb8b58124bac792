"""Tags and filters that every template can use."""

import re
from collections.abc import Iterable

from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html

from annotation.codebook import codebook
from annotation.core import permissions
from annotation.domain import facs
from annotation.models import Study

register = template.Library()


@register.simple_tag(takes_context=True)
def role_in(context: RequestContext, study: Study) -> str | None:
    return permissions.role_of(context["user"], study)


@register.simple_tag(takes_context=True)
def nav_link(context: RequestContext, name: str, title: str, *also: str) -> str:
    """A link in the side bar. It is current on its page, on pages below it, and on those named in `also`."""
    url = reverse(name, args=[context["study"].name])
    match = context.request.resolver_match
    below = name != "clips" and context.request.get_full_path().startswith(url)
    current = below or (match is not None and match.url_name in (name, *also))
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", title)


@register.filter
def duration(seconds: float | None) -> str:
    """3.0 s, 4:05 or 1:02:03."""
    if not seconds or seconds < 60:
        return f"{seconds or 0:.1f} s"
    minutes, second = divmod(round(seconds), 60)
    hours, minute = divmod(minutes, 60)
    return f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def table_cell(text: str) -> str:
    """For a table in Markdown, in which a user's text must stay text, and on one line."""
    return re.sub(r"[\\|`*_\[\]<>&]", r"\\\g<0>", " ".join(text.split()))


@register.filter
def au_label(code: str) -> str:
    return facs.label(code)


@register.filter
def au_list(codes: Iterable[str]) -> str:
    return facs.listed(codes)


@register.filter
def au_name(code: str, study: Study | None = None) -> str:
    return codebook.name_of(study, code)
