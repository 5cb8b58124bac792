"""What the editor is told of the rules: why they suggest an AU, and which frame they take for neutral."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import reverse

from annotation.blinding import blinding
from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.domain.errors import NotFound
from annotation.media.frame_features import is_measured
from annotation.media.stored import is_tracked, read_clock
from annotation.models import Clip, Coding
from annotation.recordings import faces
from models_app.ml.base import ClipData
from models_app.ml.features.measures import NAMED_MEASURES
from models_app.ml.methods.priors.rest import find_rest
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.methods.rules.table import NO_LABEL_DEFAULT, ROWS
from models_app.ml.methods.unlabelled import Reason, Unlabelled
from models_app.prefill import suggesting
from models_app.training import datasets

# Whether an event lasts long enough to count is settled within this many seconds of a frame.
MARGIN_SECONDS = 2
# Measuring decodes the video. Beyond this, a page does not wait for it.
MAX_FRAMES_A_REQUEST = 2000


def _suggestions(user: User, clip: Clip) -> Coding | None:
    return (
        permissions.visible_codings(user)
        .filter(clip=clip, kind=Coding.Kind.SUGGESTION, imported=False)
        .first()
    )


def _rules_behind(suggestions: Coding) -> Unlabelled:
    """A trained model has no rules behind it, and gets the default ones as a second opinion."""
    row = next((row for row in ROWS if row.name == suggestions.coder), NO_LABEL_DEFAULT)
    rules = row.build(suggestions.coded_aus)
    assert isinstance(rules, Unlabelled)
    return rules


def explanations_for(user: User, clip: Clip, au: str, first: int, count: int) -> list[Reason]:
    suggestions = _suggestions(user, clip)
    if not (suggestions and (rules := _rules_behind(suggestions)).offers(au)):
        raise NotFound("No rule suggests this AU here.")
    if first >= clip.frame_count:
        raise NotFound(f"The clip has frames 0 to {clip.frame_count - 1}.")
    permissions.show(user, [clip.pk])
    (data,) = datasets.clip_data_of([clip])
    if not _soon_measured(data):
        raise NotFound("The face in this clip is measured when the study is next pre-filled.")
    margin = round(MARGIN_SECONDS * data.clock.rate)
    start = max(0, first - margin)
    frames = range(first - start, min(first + count, clip.frame_count) - start)
    found = rules.explain(data, au, slice(start, first + count + margin), frames)
    if blinding.hidden_from(user, clip.study).speech:
        found = [reason._replace(gestures={}) for reason in found]
    return [reason._replace(frame=start + reason.frame) for reason in found]


def _soon_measured(data: ClipData) -> bool:
    folders = {data.folder, *data.subject_folders, *([data.neutral.folder] if data.neutral else [])}
    missing = {folder.whole for folder in folders if not is_measured(folder.whole, NAMED_MEASURES)}
    return sum(read_clock(folder).frame_count for folder in missing) <= MAX_FRAMES_A_REQUEST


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
    """The frame nearest to rest, the regions that never are, and whether suggestions are being renewed."""
    answer: dict[str, Any] = {"neutral": None, "never_relaxed": [], "renewing": suggesting.is_renewing(clip)}
    if not is_tracked(clip.folder):
        return answer
    (data,) = datasets.clip_data_of([clip])
    rest = find_rest(data, TABLE.norms) if _soon_measured(data) else None
    if rest and rest.never_relaxed:
        return answer | {"never_relaxed": rest.never_relaxed}
    if not (neutral := rest.frame if rest else data.neutral):
        return answer
    owner = faces.clip_in(neutral.folder)
    found = {"clip": owner.pk, "clip_name": owner.shown_name, "frame": neutral.frame}
    return answer | {"neutral": found | {"chosen": neutral == data.neutral}}


@hooks.register("editor_extension", "resting")
def resting_for_editor(visit: Visit) -> dict[str, Any] | None:
    if not visit.clip.study.tracks_faces:
        return None
    fillable = bool(visit.coding and visit.coding.kind == Coding.Kind.PRIMARY and not visit.coding.blind)
    fillable &= not visit.clip.study.hides_suggestions
    return {"url": reverse("api:resting-face", args=[visit.clip.pk]), "fillable": fillable}
