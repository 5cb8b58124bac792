"""The one registry. A feature calls those above it through here, so that imports keep running one way."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from django.utils.module_loading import autodiscover_modules

T = TypeVar("T")

_registered: defaultdict[str, dict[str, Any]] = defaultdict(dict)


def register(hook: str, name: str) -> Callable[[T], T]:
    def add(thing: T) -> T:
        _registered[hook][name] = thing
        return thing

    return add


def get(hook: str) -> Mapping[str, Any]:
    """What has been registered, by name."""
    _load()
    return _registered[hook]


def run(hook: str, *arguments: Any) -> list[Any]:
    return [function(*arguments) for function in get(hook).values()]


@cache
def _load() -> None:
    """On first use, which keeps start-up short. Each app lists its features' modules in `hooks.py`."""
    autodiscover_modules("hooks")
