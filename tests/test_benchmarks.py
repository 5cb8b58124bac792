"""The benchmarks are too slow to run with the tests, but a rename must not break them unnoticed."""

from importlib import import_module
from pkgutil import iter_modules

from tests import benchmarks


def test_every_benchmark_loads_and_says_what_it_is():
    names = [module.name for module in iter_modules(benchmarks.__path__)]
    assert [name for name in names if not import_module(f"{benchmarks.__name__}.{name}").__doc__] == []
