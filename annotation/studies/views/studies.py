from django import forms
from django.contrib import messages
from django.db.models import Count, Min
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.core import permissions
from annotation.core.views import Request, errors_on, field_of
from annotation.domain import facs
from annotation.models import Clip, Coding, Protocol, Study
from annotation.studies import studies


class StudyForm(forms.Form):
    name = field_of(Study, "name")
    description = field_of(Study, "description", widget=forms.Textarea({"rows": 2}))
    protocol = forms.ChoiceField(
        choices=Protocol.choices, widget=forms.RadioSelect, initial=Protocol.ARTICULATORY
    )
    aus = forms.MultipleChoiceField(
        choices=[(code, code) for code in facs.CODES],
        initial=facs.SPEECH_AUS,
        error_messages={"required": "Choose at least one AU."},
    )


class SettingsForm(StudyForm):
    on_withdrawal = forms.ChoiceField(
        label="When a subject withdraws", choices=Study.OnWithdrawal.choices, widget=forms.RadioSelect
    )


def home(request: Request) -> HttpResponse:
    listed = list(permissions.visible_studies(request.user))
    clips = Clip.objects.filter(study__in=listed).values("study").annotate(count=Count("pk"), cover=Min("pk"))
    coded = (
        Coding.objects.filter(clip__study__in=listed)
        .curated()
        .values_list("clip__study")
        .annotate(Count("pk"))
    )
    clips_of, coded_of = {row["study"]: row for row in clips}, dict(coded)
    cards = [{"study": s, "clips": clips_of.get(s.pk), "coded": coded_of.get(s.pk, 0)} for s in listed]
    return render(request, "studies/home.html", {"cards": cards})


def new_study(request: Request) -> HttpResponse:
    form = StudyForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(studies.create_study(request.user, **form.cleaned_data))
    return render(request, "studies/new.html", _form_context(form))


def study_settings(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    form = SettingsForm(request.POST or None, initial={**vars(found), "aus": found.aus})
    if form.is_valid():
        with errors_on(form):
            # A copy, so that the page keeps the stored name when the change is refused.
            changed = studies.change_study(request.user, Study.objects.get(pk=found.pk), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("settings", changed.name)
    return render(request, "studies/settings.html", {"study": found, **_form_context(form)})


def _form_context(form: StudyForm) -> dict:
    regions = {
        region: [(code, entry.name) for code, entry in facs.CODES.items() if entry.region == region]
        for region in facs.REGIONS
    }
    return {"form": form, "regions": regions, "presets": facs.PRESETS}


urlpatterns = [
    path("", home, name="home"),
    path("new-study/", new_study, name="new-study"),
    path("studies/<str:study>/settings/", study_settings, name="settings"),
]
