from argparse import ArgumentParser
from typing import Any

from annotation.core import permissions
from annotation.management.base import FacslabCommand
from models_app.management.data_selection import METHOD_NAMES, add_selection_arguments, selection_from
from models_app.training import training


class Command(FacslabCommand):
    help = "Train a model on the study's final labels. Without options, it becomes the active model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--method", default="", help=METHOD_NAMES)
        parser.add_argument(
            "--activate",
            action="store_true",
            help="use it even if of another method, or of part of the study",
        )
        add_selection_arguments(parser)

    def handle(self, *, study: str, method: str, activate: bool, **options: Any) -> None:
        found = permissions.study_for(None, study)
        with self.progress("Training") as progress:
            trained = training.train(found, method, selection_from(options), activate, progress)
        clips = trained.clips_in_words
        use = (
            "It is the active model."
            if trained.is_active
            else f"It is not active. Use it with `prefill --method {trained.method}`, or add --activate."
        )
        self.stdout.write(f"Trained {trained} on {clips} of {trained.subjects.count()} subjects. {use}")
