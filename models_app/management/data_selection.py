"""The options that `train` and `evaluate` share."""

from argparse import ArgumentParser
from typing import Any

from models_app.ml.methods.methods import METHODS
from models_app.training.datasets import DataSelection

METHOD_NAMES = ", ".join(METHODS)


def add_selection_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--subject", action="append", default=[], help="use only this subject (repeatable)")
    parser.add_argument(
        "--tag", action="append", default=[], help="use only clips with this tag (repeatable)"
    )
    parser.add_argument(
        "--extra-subject", action="append", default=[], help="also learn from, but never test on (repeatable)"
    )
    parser.add_argument("--release", default="", help="use the labels frozen in the release of this name")


def selection_from(options: dict[str, Any]) -> DataSelection:
    return DataSelection(options["subject"], options["tag"], options["extra_subject"], options["release"])
