"""Tags for tables of agreement."""

from urllib.parse import urlencode

from django import template
from django.template import Context
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from annotation.domain.agreement import interval
from annotation.domain.agreement.summary import AuAgreement
from annotation.reliability.report import CoderPair

register = template.Library()
_TONES = {
    interval.GOOD: "good",
    interval.PASSES: "good",
    interval.UNCERTAIN: "warn",
    interval.BELOW_PASS: "bad",
}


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


@register.simple_tag(takes_context=True)
def pair_figures(context: Context, pair: CoderPair) -> str:
    """The MCC of all AUs, then of each. A template is too slow for a table of so many cells."""
    behind = escape(
        f"{context['cells']['frames']}&{urlencode({'coder': pair.coders[0], 'other': pair.coders[1]})}"
    )
    cells = [f'<td class="number"><a href="{behind}">{score(pair.overall_mcc)}</a></td>']
    for au, value in pair.mcc.items():
        why = f' title="{pair.undefined[au]}"' if value is None else ""
        cells.append(f'<td class="number"><a href="{behind}&amp;au={au}"{why}>{score(value)}</a></td>')
    return SafeString("".join(cells))


@register.filter
def verdict_badge(verdict: str) -> str:
    return verdict and format_html('<span class="badge {}">{}</span>', _TONES.get(verdict, ""), verdict)


@register.filter
def score(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.2f}"
