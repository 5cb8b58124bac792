import json
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotation.core import permissions
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.management.base import FacslabCommand
from annotation.media.files import atomic_write
from models_app.evaluation import evaluating
from models_app.management.data_selection import METHOD_NAMES, add_selection_arguments, selection_from
from models_app.models import Evaluation

COLUMNS = {"f1": "F1", "tpr": "TPR", "fpr": "FPR", "mcc": "MCC", "marks_saved": "saved"}


class Command(FacslabCommand):
    help = "Score methods on the study's final labels, leaving one subject out at a time."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--method", action="append", default=[], help=f"repeatable: {METHOD_NAMES}")
        parser.add_argument("--json", action="store_true")
        parser.add_argument(
            "--predictions", type=Path, metavar="OUT.csv", help="write the held-out suggestions"
        )
        parser.add_argument("--occluded", action="store_true", help="black out blocks at the mouth")
        add_selection_arguments(parser)

    def handle(self, *, study: str, method: list[str], predictions: Path | None, **options: Any) -> None:
        found = permissions.study_for(None, study)
        if predictions and predictions.is_dir():
            raise UserError(f"{predictions} is a folder. Give --predictions the name of a file.")
        with self.progress("Evaluating") as progress:
            made = evaluating.evaluate(found, method, selection_from(options), options["occluded"], progress)
        if predictions:
            with atomic_write(predictions) as partial:
                evaluating.write_predictions(None, made, partial)
        if options["json"]:
            methods = {one.method: one.scores for one in made}
            about = {"protocol": found.protocol, "note": made[0].description}
            self.stdout.write(json.dumps({"methods": methods, **about}))
        else:
            self.stdout.write(
                "\n".join([made[0].description, *(line for one in made for line in _table(one))])
            )


def _table(made: Evaluation) -> Iterator[str]:
    yield f"\n{made.method}: {_means(made.scores)}"
    if not (unassisted := made.scores["unassisted"]):
        yield "Every clip was coded from suggestions, which flatters the model."
    elif unassisted["clips"] < made.clip_count:
        yield f"On the {unassisted['clips']} coded without suggestions: {_means(unassisted)}"
    width = max(4, *map(len, made.aus))
    yield f"{'AU':>{width}}  events" + "".join(f"{title:>8}" for title in COLUMNS.values())
    for au, scores in made.scores_by_au:
        yield f"{au:>{width}}{scores['events']:>8}" + "".join(
            f"{_number(scores[name]):>8}" for name in COLUMNS
        )


def _means(scores: dict[str, Any]) -> str:
    saved = "undefined" if scores["marks_saved"] is None else f"{scores['marks_saved']:.0%}"
    aus = facs.listed(scores["averaged_aus"]) if scores["averaged_aus"] else "AU none"
    return f"mean F1 {_number(scores['mean_f1'])}, marks saved {saved} ({aus})"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
