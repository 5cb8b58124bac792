from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.core.views import Request, cleaned, errors_on, field_of
from annotation.domain.errors import UserError
from annotation.models import Subject
from annotation.partners import naming, spotting
from annotation.trials import wholes


class NamesForm(forms.Form):
    def __init__(self, data: Any, faces: Sequence[naming.NamedFace]) -> None:
        super().__init__(data)
        for number, named in enumerate(faces, 1):
            field = field_of(Subject, "code", required=False, initial=named.subject, label=f"Face {number}")
            field.widget.attrs |= {"list": "subjects", "placeholder": "Not coded"}
            self.fields[f"face{number}"] = field


class LookForm(forms.Form):
    frame = forms.IntegerField(min_value=0, required=False)


def faces(request: Request, study: str, clip_id: int) -> HttpResponse:
    clip = wholes.clip_for_lead(request.user, clip_id, study)
    found = naming.faces_of(clip)
    form = NamesForm(request.POST or None, found)
    if form.is_valid():
        with errors_on(form):
            naming.name_faces(request.user, clip, list(form.cleaned_data.values()))
            messages.success(request, "Saved. Faces that are newly named are tracked in the background.")
            return redirect(request.path)
    context = {"study": clip.study, "clip": clip, "form": form, "faces": found}
    context |= {"people": naming.people_in(clip), "has_looked": spotting.has_looked(clip.folder)}
    return render(request, "partners/page.html", context)


@require_POST
def look(request: Request, study: str, clip_id: int) -> HttpResponse:
    clip = wholes.clip_for_lead(request.user, clip_id, study)
    try:
        naming.look_again(request.user, clip, **cleaned(LookForm(request.POST)))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("faces", study, clip_id)


urlpatterns = [
    path("studies/<str:study>/faces/<int:clip_id>/", faces, name="faces"),
    path("studies/<str:study>/faces/<int:clip_id>/look/", look, name="look-for-faces"),
]
