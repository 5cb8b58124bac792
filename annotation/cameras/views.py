from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.cameras import attaching, attachments
from annotation.cameras.attachments import CAMERA, KINDS, MAX_OFFSET
from annotation.core.views import Request, cleaned, errors_on
from annotation.domain.errors import UserError
from annotation.models import Job
from annotation.trials import wholes

_OFFSET: dict[str, Any] = {"min_value": -MAX_OFFSET, "max_value": MAX_OFFSET}


class AttachForm(forms.Form):
    kind = forms.ChoiceField(
        label="It is a", choices=list(KINDS.items()), initial=CAMERA, widget=forms.RadioSelect
    )
    file = forms.FileField(help_text="Up to 1 GB. The command “facslab attach” takes larger files.")
    offset = forms.FloatField(
        required=False,
        help_text="How many seconds after the recording it starts. Leave it empty to find it from the sound.",
        **_OFFSET,
    )


class ChangeForm(forms.Form):
    kind = forms.ChoiceField(choices=list(KINDS.items()))
    offset = forms.FloatField(**_OFFSET)
    remove = forms.BooleanField(required=False)


def cameras(request: Request, study: str, clip_id: int) -> HttpResponse:
    clip = wholes.clip_for_lead(request.user, clip_id, study)
    form = AttachForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            attaching.attach(request.user, clip, **form.cleaned_data)
            return redirect(request.path)
    asked = Job.objects.filter(study=clip.study, clip__recording=clip.recording_id)
    context = {
        "study": clip.study,
        "clip": clip,
        "form": form,
        "attached": [(KINDS[one.kind], one) for one in attachments.read_all(clip.folder)],
        "job": asked.filter(kind__in=("attach", "move_sound")).order_by("pk").last(),
    }
    return render(request, "cameras/page.html", context)


@require_POST
def change(request: Request, study: str, clip_id: int) -> HttpResponse:
    clip = wholes.clip_for_lead(request.user, clip_id, study)
    try:
        sent = cleaned(ChangeForm(request.POST))
        if sent["remove"]:
            attaching.detach(request.user, clip, sent["kind"])
        else:
            attaching.nudge(request.user, clip, sent["kind"], sent["offset"])
        messages.success(request, "Removed." if sent["remove"] else "Saved.")
    except UserError as error:
        messages.error(request, str(error))
    return redirect("cameras", study, clip_id)


urlpatterns = [
    path("studies/<str:study>/cameras/<int:clip_id>/", cameras, name="cameras"),
    path("studies/<str:study>/cameras/<int:clip_id>/change/", change, name="change-attachment"),
]
