"""Tags for tables of agreement."""

from django import template
from django.template import Context
from django.utils.html import format_html

from annotation.domain.agreement.statistics import GOOD_MARK, PASS_MARK
from annotation.domain.agreement.summary import AuAgreement

register = template.Library()


@register.simple_tag(takes_context=True)
def figure(context: Context, au: str, row: AuAgreement, name: str, cell: str = "", form: str = ".2f") -> str:
    """A table cell that links to the disagreements behind it, and says why if it is undefined."""
    value = getattr(row, name)
    shown = "undefined" if value is None else format(value, form)
    nothing_behind = not (row.first_only or row.second_only) if value is None else shown == "0"
    if cell and not nothing_behind:
        shown = format_html('<a href="{}&au={}">{}</a>', context["cells"][cell], au, shown)
    if value is None:
        return format_html('<td class="number muted" title="{}">{}</td>', row.undefined[name], shown)
    return format_html('<td class="number">{}</td>', shown)


@register.filter
def verdict(mcc: float | None) -> str:
    if mcc is None:
        return ""
    tone, words = (
        ("bad", "below pass") if mcc < PASS_MARK else ("good", "good" if mcc >= GOOD_MARK else "passes")
    )
    return format_html('<span class="badge {}">{}</span>', tone, words)


@register.filter
def score(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"
