"""Every route in the URL configuration, for tests that must also cover one added later."""

import re
from itertools import product

from django.urls import get_resolver

PART = re.compile(r"<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix="/"):
    for entry in patterns or get_resolver().url_patterns:
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            yield prefix + str(entry.pattern)


def addresses(values, every=True):
    """Each route with each value for its named parts. With `every`, a part that has none is an error."""
    for route in routes():
        names = PART.findall(route)
        assert not every or set(names) <= set(values), f"Say what to put into {route}"
        for chosen in product(*(values.get(name, []) for name in names)):
            yield route, PART.sub("{}", route).format(*chosen)
