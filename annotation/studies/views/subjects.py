from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Min, Sum
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.core import permissions
from annotation.core.views import Request, errors_on, field_of, page_of
from annotation.models import Subject
from annotation.studies import studies


class SubjectForm(forms.Form):
    code = field_of(Subject, "code", help_text="A code such as s01, not the person's name.")
    attributes = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 4}), help_text="One a line, such as “age: 24”."
    )
    allows_coding = forms.BooleanField(required=False, label="Consents to coding")
    allows_training = forms.BooleanField(required=False, label="Consents to training models")
    allows_sharing = forms.BooleanField(required=False, label="Consents to sharing in dataset releases")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        """The page says what it showed, so that a stale one cannot give back a consent that was revoked."""
        super().__init__(*arguments, **options)
        for name in studies.CONSENTS:
            self.fields[name].show_hidden_initial = True

    def changes(self) -> dict[str, Any]:
        untouched = set(studies.CONSENTS) - set(self.changed_data)
        return {name: value for name, value in self.cleaned_data.items() if name not in untouched}

    def clean_attributes(self) -> dict[str, str]:
        lines = [line.partition(":") for line in self.cleaned_data["attributes"].splitlines() if line.strip()]
        for name, colon, _ in lines:
            if not colon or not name.strip():
                raise forms.ValidationError(f"Write “{name}” as a name, a colon and a value.")
        return {name.strip(): value.strip() for name, _, value in lines}


def subjects(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    page = page_of(request, studies.find_subjects(request.user, found, request.GET.get("q", "")))
    clips = found.clips.filter(subject__in=[subject.pk for subject in page]).values("subject")
    totals = clips.annotate(count=Count("pk"), seconds=Sum("duration"), cover=Min("pk"))
    totals_of = {row["subject"]: row for row in totals}
    rows = [(subject, totals_of.get(subject.pk)) for subject in page]
    context = {"study": found, "page": page, "rows": rows}
    context["attributes"] = studies.sees_attributes(request.user, found)
    return render(request, "studies/subjects.html", context)


def subject(request: Request, study: str, subject: str | None = None) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    stored = permissions.subject_in(found, subject) if subject else Subject(study=found)
    attributes = "\n".join(f"{name}: {value}" for name, value in stored.attributes.items())
    form = SubjectForm(request.POST or None, initial={**vars(stored), "attributes": attributes})
    if form.is_valid():
        with errors_on(form):
            studies.save_subject(request.user, stored, **form.changes())
            messages.success(request, f"Saved {stored}.")
            return redirect("subjects", found.name)
    return render(
        request, "studies/subject.html", {"study": found, "code": subject, "subject": stored, "form": form}
    )


urlpatterns = [
    path("studies/<str:study>/subjects/", subjects, name="subjects"),
    path("studies/<str:study>/new-subject/", subject, name="new-subject"),
    path("studies/<str:study>/subjects/<str:subject>/", subject, name="subject"),
]
