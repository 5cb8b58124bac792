"""A named method: which parts it is made of, without loading any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name

from annotation.domain.errors import UserError
from models_app.ml.base import Model

DEFAULT, NO_LABELS, PUBLISHED = "Default", "Needs no labels", "Published"


@dataclass(frozen=True)
class Method:
    """`assemble` is `module:callable`, taking this row and the AUs. It is imported only to build a model."""

    name: str
    title: str
    group: str
    assemble: str
    features: tuple[str, ...]
    classifier: str = ""
    temporal: str = ""
    needs_torch: bool = False

    @property
    def needs_labels(self) -> bool:
        return self.group != NO_LABELS

    @property
    def installed(self) -> bool:
        return not self.needs_torch or find_spec("torch") is not None

    def check_installed(self) -> None:
        if not self.installed:
            raise UserError(
                f"The method {self.name} needs PyTorch. Install it with `uv sync --extra cnn` in facslab's "
                "folder, or with `pip install torch` where facslab is installed."
            )

    def build(self, aus: Sequence[str]) -> Model:
        self.check_installed()
        return resolve_name(self.assemble)(self, aus)
