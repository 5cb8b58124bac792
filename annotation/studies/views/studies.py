import re
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Count, Min
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path

from annotation.blinding.blinding import SWITCHES
from annotation.codebook import table
from annotation.core import permissions
from annotation.core.views import Request, errors_on, field_of
from annotation.domain import facs
from annotation.models import Clip, Coding, Protocol, Study
from annotation.models.studies import StudyKind
from annotation.studies import studies
from annotation.studies.kinds import TEMPLATES


class StudyForm(forms.Form):
    name = field_of(Study, "name")
    description = field_of(Study, "description", widget=forms.Textarea({"rows": 2}))
    protocol = forms.ChoiceField(
        choices=Protocol.choices, widget=forms.RadioSelect, initial=Protocol.ARTICULATORY
    )


class NewStudyForm(StudyForm):
    """The protocol and the codes count only for a study with its own codebook."""

    kind = field_of(Study, "kind", initial=StudyKind.SPEECH)
    aus = forms.MultipleChoiceField(choices=[(code, code) for code in facs.CODES], required=False)
    own_codes = forms.CharField(
        label="Your own codes",
        required=False,
        help_text="Separated by commas, such as “EAD101, gaze_away”. You describe them on the next page.",
    )
    codebook_of = forms.ModelChoiceField(
        Study.objects.none(), label="Copy the codebook of", required=False, empty_label="No other study"
    )
    no_face = forms.BooleanField(
        required=False,
        label="There is no human face to track",
        help_text="As with animals. Clips are then ready sooner, and there are no face crops or suggestions.",
    )

    def __init__(self, data: QueryDict | None, user: User) -> None:
        super().__init__(data)
        self.fields["codebook_of"].queryset = permissions.visible_studies(user)  # type: ignore[attr-defined]
        self.fields["protocol"].required = False

    def study_fields(self) -> dict[str, Any]:
        given = self.cleaned_data
        fields = {name: given[name] for name in ("name", "description")}
        fields |= {"kind": given["kind"] or StudyKind.OWN, "tracks_faces": not given["no_face"]}
        if fields["kind"] != StudyKind.OWN:
            return fields
        copied = table.entries_of(given["codebook_of"]) if given["codebook_of"] else []
        typed = [{"code": code.strip()} for code in re.split("[,;]", given["own_codes"]) if code.strip()]
        protocol = given["protocol"] or Protocol.ARTICULATORY
        return fields | {"protocol": protocol, "aus": given["aus"], "entries": copied + typed}


class SettingsForm(StudyForm):
    on_withdrawal = forms.ChoiceField(
        label="When a subject withdraws", choices=Study.OnWithdrawal.choices, widget=forms.RadioSelect
    )
    language = field_of(Study, "language", widget=forms.RadioSelect, required=False, empty_value="en")
    recognition = field_of(Study, "recognition", widget=forms.RadioSelect, required=False, empty_value="auto")
    tracks_faces = field_of(Study, "tracks_faces")
    shows_next_step = field_of(Study, "shows_next_step")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields.update({switch: field_of(Study, switch) for switch in SWITCHES})


def home(request: Request) -> HttpResponse:
    listed = list(permissions.visible_studies(request.user))
    clips = Clip.objects.filter(study__in=listed).values("study").annotate(count=Count("pk"), cover=Min("pk"))
    coded = (
        Coding.objects.filter(clip__study__in=listed, clip__binned_at=None)
        .standing()
        .values_list("clip__study")
        .annotate(Count("clip", distinct=True))
    )
    clips_of, coded_of = {row["study"]: row for row in clips}, dict(coded)
    cards = [{"study": s, "clips": clips_of.get(s.pk), "coded": coded_of.get(s.pk, 0)} for s in listed]
    return render(request, "studies/home.html", {"cards": cards})


def new_study(request: Request) -> HttpResponse:
    form = NewStudyForm(request.POST or None, request.user)
    if form.is_valid():
        with errors_on(form):
            made = studies.create_study(request.user, **form.study_fields())
            return redirect("codebook", made.name) if form.cleaned_data["own_codes"] else redirect(made)
    context = {"form": form, "templates": TEMPLATES, "regions": facs.REGIONS, "presets": facs.PRESETS}
    return render(request, "studies/new.html", context)


def study_settings(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form = SettingsForm(request.POST or None, initial=vars(found))
    if form.is_valid():
        with errors_on(form):
            # A copy, so that the page keeps the stored name when the change is refused.
            changed = studies.change_study(request.user, Study.objects.get(pk=found.pk), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("settings", changed.name)
    return render(request, "studies/settings.html", {"study": found, "form": form, "switches": SWITCHES})


urlpatterns = [
    path("", home, name="home"),
    path("new-study/", new_study, name="new-study"),
    path("studies/<str:study>/settings/", study_settings, name="settings"),
]
