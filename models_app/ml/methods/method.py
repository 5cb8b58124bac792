"""A named method: which parts it is made of, without loading any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pkgutil import resolve_name

from annotation.domain.errors import UserError
from models_app.ml.base import Model

DEFAULT, NO_LABELS, PUBLISHED = "Default", "Needs no labels", "Published"
EXTRAS = {"torch": ("PyTorch", "cnn"), "opensmile": ("openSMILE", "smile")}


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
    needs_opensmile: bool = False

    @property
    def needs_labels(self) -> bool:
        return self.group != NO_LABELS

    @property
    def missing(self) -> list[str]:
        """The optional packages that it needs and that are not installed."""
        needs = {"torch": self.needs_torch, "opensmile": self.needs_opensmile}
        return [package for package, needed in needs.items() if needed and not find_spec(package)]

    @property
    def installed(self) -> bool:
        return not self.missing

    def check_installed(self) -> None:
        for package in self.missing:
            title, extra = EXTRAS[package]
            raise UserError(
                f"The method {self.name} needs {title}. Install it with `uv sync --extra {extra}` in "
                f"facslab's folder, or with `pip install {package}` where facslab is installed."
            )

    def build(self, aus: Sequence[str]) -> Model:
        self.check_installed()
        return resolve_name(self.assemble)(self, aus)
