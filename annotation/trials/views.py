from collections import defaultdict
from itertools import groupby
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on, page_of
from annotation.domain.errors import UserError
from annotation.formats.account import key_of, shortened
from annotation.media import stored
from annotation.models import Clip, Study
from annotation.recordings import ingest
from annotation.trials import files, moving, placing, sources, wholes
from annotation.trials.forms import FileForm, MarkForm, MoveForm, ReadingFormSet, SampleForm, TrialsForm
from annotation.trials.planning import UNCHANGED, Plan, Trial, attributes_after, make_plan
from annotation.trials.storing import add_trials, remove_trials

# A preview of more would take long to send and to draw.
MAX_PREVIEWED = 2000


def trials(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form_class = SampleForm if "sample" in request.GET else FileForm
    form = form_class(found, request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"study": found, "form": form, "is_sample": form_class is SampleForm}
    if request.method == "POST":
        if form.is_valid():
            with errors_on(form):
                if done := _preview_or_store(request, found, form, context):
                    messages.success(request, " ".join(done.in_words()))
                    return HttpResponseClientRedirect(reverse("trials", args=[study]))
        return render(request, "trials/preview.html", context)
    page = page_of(request, wholes.recordings_of(found))
    parts = _trials_by_recording(list(page))
    rows = [(whole, parts[whole.appearance_id]) for whole in page]
    return render(request, "trials/page.html", context | {"page": page, "rows": rows})


def _preview_or_store(
    request: Request, study: Study, form: TrialsForm, context: dict[str, Any]
) -> Plan | None:
    """Returns what was stored. What the preview shows is put in `context`, also when it is refused."""
    sent, notes = form.cleaned_data, []
    if isinstance(form, SampleForm):
        listed = sources.sampled(
            wholes.chosen(study, sent["recording"]), sent["length"], sent["every"], sent["skip"]
        )
    else:
        reading = _read(request, study, sent, context)
        if reading.account.refusals:
            raise UserError("\n".join(reading.account.refusals))
        if reading.account.questions or (reading.account.bad_rows and not reading.trials):
            return None
        listed, notes = reading.trials, reading.notes
    plan = make_plan(request.user, study, listed)
    context |= {"plan": plan, "notes": [*notes, *plan.notes], "groups": _groups(plan)}
    context["unshown"] = max(0, len(plan.steps) - MAX_PREVIEWED)
    if not sent["store"]:
        return None
    if (context.get("bad_rows") and not sent["skip_bad_rows"]) or (plan.clashes and not sent["overwrite"]):
        raise UserError("Nothing was stored. Mend the file, or tick the box below to go ahead.")
    return add_trials(request.user, study, listed, sent["overwrite"])[0]


def _read(request: Request, study: Study, sent: dict[str, Any], context: dict[str, Any]) -> files.Reading:
    rows, reading = ReadingFormSet(request.POST), files.Reading()
    given = {row["key"]: row["reading"] for row in rows.cleaned_data if row} if rows.is_valid() else {}
    try:
        return files.read_upload(study, sent["file"], given, sent["recording"], reading)
    finally:
        offsets: list[dict[str, Any]] = [
            {"key": key_of("setting", placing.offset_setting(name)), "name": name, "seconds": f"{seconds:g}"}
            for name, seconds in sorted(reading.offsets.items())
        ]
        apart = {row["key"] for row in offsets}
        entered = reading.account.lines.items()
        lines = [{"key": key, **line._asdict()} for (key, _), line in entered if key not in apart]
        for number, row in enumerate([*lines, *offsets]):
            row |= {"number": number, "given": given.get(row["key"], "")}
        context |= {
            "columns": [line for line in lines if line["kind"] == "column"],
            "settings": [line for line in lines if line["kind"] != "column"],
            "offsets": offsets,
            "has_offsets": any(row["given"] for row in offsets) or any(reading.offsets.values()),
            "row_count": len(lines) + len(offsets),
            "bad_rows": shortened(reading.account.bad_rows),
        }


def _place(whole: Clip, first: int, last: int) -> dict[str, float]:
    """On the recording's strip, in percent."""
    return {"left": 100 * first / whole.frame_count, "width": 100 * (last + 1 - first) / whole.frame_count}


def _groups(plan: Plan) -> list[tuple[Clip, list[dict[str, Any]]]]:
    groups = []
    for whole, steps in groupby(plan.steps[:MAX_PREVIEWED], lambda step: step.trial.source):
        clock, tiles = stored.read_clock(whole.folder), []
        for trial, action, name, old, _ in steps:
            start, end = clock.seconds_of(trial.first, trial.last)
            tile = {"name": name, "first_frame": trial.first, "start": start, "duration": end - start}
            tile |= {
                "attributes": attributes_after(old, trial),
                "action": "" if action == UNCHANGED else action,
            }
            tiles.append(tile | _place(whole, trial.first, trial.last))
        groups.append((whole, tiles))
    return groups


def _trials_by_recording(recordings: list[Clip]) -> defaultdict[UUID, list[Clip]]:
    by_key, parts = {whole.appearance_id: whole for whole in recordings}, defaultdict(list)
    found = Clip.objects.filter(appearance__in=by_key, is_excerpt=True).select_related("study", "subject")
    for clip in found.defer("transcript").order_by("first_frame", "pk"):
        vars(clip).update(_place(by_key[clip.appearance_id], clip.first_frame, clip.last_frame))
        parts[clip.appearance_id].append(clip)
    return parts


def _recording(request: Request, study: str, clip_id: int) -> Clip:
    """Any clip of a recording leads to it."""
    found = permissions.study_for(request.user, study, permissions.LEADS)
    of_clip = Clip.everything.filter(study=found, pk=min(clip_id, permissions.MAX_ID)).values("appearance")
    return permissions.get_or_404(wholes.recordings_of(found), "such recording", appearance__in=of_clip)


def recording(request: Request, study: str, clip_id: int) -> HttpResponse:
    whole = _recording(request, study, clip_id)
    facts = stored.read_facts(ingest.with_video(whole))
    parts = _trials_by_recording([whole])[whole.appearance_id]
    taken = set(whole.subject.clips.values_list("name", flat=True))
    names = (f"trial-{number:02}" for number in range(len(parts) + 1, len(parts) + len(taken) + 2))
    form = MarkForm(request.POST or None, initial={"name": next(name for name in names if name not in taken)})
    if form.is_valid():
        sent = form.cleaned_data
        trial = Trial(whole, sent["name"], sent["first"], sent["last"], {"condition": sent["condition"]})
        with errors_on(form):
            add_trials(request.user, whole.study, [trial], only_new=True)
            return redirect(f"{request.path}#frame={trial.last}")
    context = {"study": whole.study, "whole": whole, "tiles": parts, "form": form, "facts": facts}
    return render(request, "trials/recording.html", context)


@require_POST
def remove(request: Request, study: str, clip_id: int) -> HttpResponse:
    whole = _recording(request, study, clip_id)
    coded = remove_trials(request.user, whole)
    messages.success(
        request, f"{whole} is coded whole again." + f" Coded trials in the bin: {coded:,}." * bool(coded)
    )
    return redirect("trials", study)


@require_POST
def move(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = wholes.clip_named(permissions.study_for(request.user, study, permissions.LEADS), subject, clip)
    try:
        owner = moving.move_to_subject(request.user, found, cleaned(MoveForm(request.POST))["subject"])
        messages.success(request, f"The recording “{found.appearance.name}” is now subject {owner}’s.")
    except UserError as error:
        messages.error(request, str(error))
    return redirect(reverse("clips", args=[study], query={"subject": found.subject.code}))


urlpatterns = [
    path("studies/<str:study>/trials/", trials, name="trials"),
    path("studies/<str:study>/trials/<int:clip_id>/", recording, name="recording-trials"),
    path("studies/<str:study>/trials/<int:clip_id>/remove/", remove, name="remove-trials"),
    path("studies/<str:study>/clips/<str:subject>/<str:clip>/move/", move, name="move-clip"),
]
