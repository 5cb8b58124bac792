"""The probabilities behind a clip's suggestions, kept for the editor."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.urls import reverse

from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.domain.errors import NotFound
from annotation.models import Clip, Coding
from models_app.ml.caching import read_arrays, write_arrays

# A frame takes one signed byte: its log-odds in sixteenths, or UNKNOWN.
STEPS, UNKNOWN = 16, -128
# No code has a space in it.
LEFT, CHANGE = "left_to_coder", "face change"
CHANGE_STEPS = 32


def keep(
    clip: Clip,
    probabilities: Mapping[str, np.ndarray],
    left_to_coder: Sequence[str],
    change: np.ndarray | None = None,
) -> None:
    arrays = {LEFT: np.array(left_to_coder, str)}
    if change is not None:
        arrays[CHANGE] = np.minimum(CHANGE_STEPS * change, 127).astype(np.int8)
    for au, values in probabilities.items():
        with np.errstate(divide="ignore"):
            steps = np.clip(np.round(STEPS * np.log(values / (1 - values))), -127, 127)
        arrays[au] = np.nan_to_num(steps, nan=UNKNOWN).astype(np.int8)
    write_arrays(clip.folder.suggested, arrays)


def shown(user: User, clip: Clip) -> tuple[dict[str, np.ndarray], list[str]]:
    """The bytes of each AU and of `CHANGE`, and the AUs left to the coder."""
    if not _may_see(user, clip):
        raise NotFound("There are no probabilities for this clip.")
    permissions.show(user, [clip.pk])
    arrays = read_arrays(clip.folder.suggested)
    return arrays, arrays.pop(LEFT).tolist()


def _may_see(user: User, clip: Clip) -> bool:
    ours = permissions.visible_codings(user).filter(clip=clip, kind=Coding.Kind.SUGGESTION, imported=False)
    return ours.exists() and clip.folder.suggested.exists()


@hooks.register("editor_extension", "doubt")
def for_editor(visit: Visit) -> dict[str, Any] | None:
    """Work that began without suggestions stays unassisted, even for a lead who may see them."""
    coding = visit.coding
    if (
        coding
        and (coding.assisted_by or coding.kind == Coding.Kind.SUGGESTION)
        and _may_see(visit.user, visit.clip)
    ):
        newest = visit.clip.codings.filter(kind=Coding.Kind.SUGGESTION).values_list("coder", flat=True).get()
        url = reverse("api:probabilities", args=[visit.clip.pk])
        return {"url": url, "newer": coding.assisted_by not in ("", newest)}
    return None
