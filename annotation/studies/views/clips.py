from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.blinding import blinding
from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on, field_of, page_of
from annotation.domain.errors import UserError
from annotation.models import Clip, Role
from annotation.studies import clip_search, studies
from annotation.studies.next_steps import steps_of


class ClipForm(forms.Form):
    name = field_of(Clip, "name")
    tags = forms.CharField(required=False, help_text="Separated by commas, such as “clean, session 2”.")

    def clean_tags(self) -> list[str]:
        return [tag for tag in self.cleaned_data["tags"].split(",") if tag.strip()]


class TagForm(forms.Form):
    name = forms.CharField(required=False)
    remove = forms.BooleanField(required=False)
    clip = forms.ModelMultipleChoiceField(Clip.objects.all(), required=False)


def _filters(query: QueryDict) -> dict[str, str]:
    return {name: query.get(name, "") for name in ("q", "subject", "tag", "stage")}


def clips(request: Request, study: str) -> HttpResponse:
    found, filters = permissions.study_for(request.user, study), _filters(request.GET)
    matches = clip_search.find_clips(request.user, found, **filters)
    page = page_of(request, matches.values_list("pk", flat=True), 48)
    hidden = blinding.hidden_from(request.user, found)
    context = {
        "study": found,
        "page": page,
        "clips": clip_search.described(request.user, found, page),
        "filtered": any(filters.values()),
        "hidden": hidden,
        "subjects": [str(subject) for subject in studies.find_subjects(request.user, found)],
        "tags": () if hidden.tags else studies.tags_in_use(found).values_list("name", flat=True),
        "stages": clip_search.STAGES,
    }
    if found.shows_next_step and not request.htmx and permissions.role_of(request.user, found) == Role.LEAD:
        steps = steps_of(found)
        context |= {"steps": steps, "next_step": next((step for step in steps if not step.is_done), None)}
    return render(request, "studies/clips.html", context)


@require_POST
def hide_steps(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    return redirect(studies.change_study(request.user, found, shows_next_step=False))


@require_POST
def tag_clips(request: Request, study: str) -> HttpResponse:
    """Tags the ticked clips, or all that the filters match when none is ticked."""
    found = permissions.study_for(request.user, study, permissions.LEADS)
    chosen = clip_search.find_clips(request.user, found, **_filters(request.GET))
    try:
        sent = cleaned(TagForm(request.POST))
        studies.tag_clips(request.user, found, sent["clip"] or chosen, sent["name"], sent["remove"])
    except UserError as error:
        messages.error(request, str(error))
    return redirect(reverse("clips", args=[found.name], query=request.GET))


def clip_details(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = permissions.clip_in(permissions.study_for(request.user, study, permissions.LEADS), subject, clip)
    form = ClipForm(
        request.POST or None, initial={"name": clip, "tags": ", ".join(map(str, found.tags.all()))}
    )
    if form.is_valid():
        with errors_on(form):
            studies.change_clip(
                request.user, permissions.clip_for(request.user, found.pk), **form.cleaned_data
            )
            messages.success(request, "Saved.")
            return redirect(found.study)
    codings = permissions.visible_codings(request.user).filter(clip=found).order_by("pk")
    context = {"study": found.study, "clip": found, "form": form, "codings": codings}
    return render(request, "studies/clip.html", context)


urlpatterns = [
    path("studies/<str:study>/", clips, name="clips"),
    path("studies/<str:study>/hide-steps/", hide_steps, name="hide-steps"),
    path("studies/<str:study>/tag/", tag_clips, name="tag-clips"),
    path("studies/<str:study>/clips/<str:subject>/<str:clip>/details/", clip_details, name="clip-details"),
]
