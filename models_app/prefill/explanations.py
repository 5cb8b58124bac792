"""What the editor is told of the rules: why they suggest an AU, and which frame they take for neutral."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.domain.errors import NotFound
from annotation.media.stored import is_tracked, read_points
from annotation.models import Clip, Coding
from annotation.recordings import faces
from models_app.ml.methods.rules.explanations import Reason, reasons
from models_app.ml.methods.rules.model import Rules
from models_app.ml.methods.rules.neutral import neutral_frame
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT, ROWS
from models_app.prefill import suggesting
from models_app.training import datasets

# Whether an event lasts long enough to count is settled within this many seconds of a frame.
MARGIN_SECONDS = 2


def _suggestions(user: User, clip: Clip) -> Coding | None:
    return (
        permissions.visible_codings(user)
        .filter(clip=clip, kind=Coding.Kind.SUGGESTION, imported=False)
        .first()
    )


def _rules_behind(suggestions: Coding) -> Rules:
    """A trained model has no rules behind it, and gets the default ones as a second opinion."""
    row = next((row for row in ROWS if row.name == suggestions.coder), NO_LABEL_DEFAULT)
    rules = row.build(suggestions.coded_aus)
    assert isinstance(rules, Rules)
    return rules


def explanations_for(user: User, clip: Clip, au: str, first: int, count: int) -> list[Reason]:
    suggestions = _suggestions(user, clip)
    if not (suggestions and (rules := _rules_behind(suggestions)).offers(au)):
        raise NotFound("No rule suggests this AU here.")
    if first >= clip.frame_count:
        raise NotFound(f"The clip has frames 0 to {clip.frame_count - 1}.")
    permissions.record_shown(user, [clip.pk])
    (recording,) = datasets.clip_data_of([clip])
    margin = round(MARGIN_SECONDS * recording.clock.rate)
    start = max(0, first - margin)
    window = slice(start, first + count + margin)
    mesh = read_points(clip.folder)
    frames = range(first - start, min(first + count, clip.frame_count) - start)
    found = reasons(rules.read(recording, window), None if mesh is None else mesh[window], au, frames)
    return [reason._replace(frame=start + reason.frame) for reason in found]


@hooks.register("editor_extension", "explanations")
def for_editor(visit: Visit) -> dict[str, Any] | None:
    """Work that began without suggestions stays unassisted, even for a lead who may see them."""
    coding = visit.coding
    if not (coding and (coding.assisted_by or coding.kind == Coding.Kind.SUGGESTION)):
        return None
    if not (suggestions := _suggestions(visit.user, visit.clip)):
        return None
    rules = _rules_behind(suggestions)
    aus = {au: rules.is_checked(au) for au in rules.aus if rules.offers(au)}
    url = reverse("api:reasons", args=[visit.clip.pk])
    return {"url": url, "checked": aus, "by_rules": suggestions.coder in {row.name for row in ROWS}}


def resting_face(clip: Clip) -> dict[str, Any]:
    """The frame that the rules measure against, and whether suggestions are being renewed."""
    renewing = suggesting.is_renewing(clip)
    recordings = datasets.clip_data_of([clip]) if is_tracked(clip.folder) else []
    if not (neutral := recordings and neutral_frame(recordings[0])):
        return {"neutral": None, "renewing": renewing}
    owner = faces.clip_in(neutral.folder)
    chosen = neutral == recordings[0].neutral
    found = {"clip": owner.pk, "clip_name": owner.name, "frame": neutral.frame, "chosen": chosen}
    return {"neutral": found, "renewing": renewing}


@hooks.register("editor_extension", "resting")
def resting_for_editor(visit: Visit) -> dict[str, Any]:
    fillable = bool(visit.coding and visit.coding.kind == Coding.Kind.PRIMARY and not visit.coding.blind)
    return {"url": reverse("api:resting-face", args=[visit.clip.pk]), "fillable": fillable}
