from collections.abc import Mapping

from django import template

register = template.Library()


@register.filter
def pairs(attributes: Mapping[str, str]) -> list[tuple[str, str]]:
    """In a template, `attributes.items` would be the attribute called “items”, where a log has one."""
    return list(attributes.items())
