from argparse import ArgumentParser
from typing import Any

from annotation.core import permissions
from annotation.domain import facs
from annotation.management.base import FacslabCommand
from models_app.management.data_selection import METHOD_NAMES
from models_app.prefill.prefill import prefill_study


class Command(FacslabCommand):
    help = "Suggest labels for every clip without a submitted coding, by the active model if there is one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument(
            "--method", default="", help=f"its newest model, trained if need be: {METHOD_NAMES}"
        )

    def handle(self, *, study: str, method: str, **_: Any) -> None:
        found = permissions.study_for(None, study)
        with self.progress("Pre-filling") as progress:
            count, suggester = prefill_study(found, method, progress)
        self.stdout.write(f"Pre-filled {count} clip{'s' * (count != 1)} with {suggester.name}.")
        if suggester.left_to_coder:
            aus = facs.listed(suggester.left_to_coder)
            self.stdout.write(f"Left to the coder, since correcting would not save work: {aus}.")
