from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.consent import bin, subject_data, withdrawal
from annotation.consent.traces import Traces
from annotation.core import permissions
from annotation.core.views import Request, cleaned, page_of
from annotation.models import Job


class BinChoiceForm(forms.Form):
    kind = forms.ChoiceField(choices=[(kind, kind) for kind in bin.KINDS])
    id = forms.IntegerField(min_value=0, max_value=permissions.MAX_ID)
    erase = forms.BooleanField(required=False)


class WithdrawalForm(forms.Form):
    code = forms.CharField(required=False)


def withdraw(request: Request, study: str, subject: str) -> HttpResponse:
    found = permissions.subject_in(permissions.study_for(request.user, study, permissions.LEADS), subject)
    traces = Traces(found, withdrawing=True)
    linked_videos = traces.linked_videos
    if request.method == "POST" and cleaned(WithdrawalForm(request.POST))["code"] == found.code:
        erasing = withdrawal.withdraw(request.user, found)
        messages.success(request, f"{found} has been withdrawn.")
        return _after_erasing(request, linked_videos) if erasing else redirect("subjects", study)
    others = sorted({clip.subject.code for clip in traces.sharing_video})
    context = {
        "study": found.study,
        "subject": found,
        "held": subject_data.subject_data_of(traces),
        "others": others,
        "linked_videos": linked_videos,
    }
    return render(request, "consent/withdraw.html", context)


def _after_erasing(request: Request, linked_videos: list[str]) -> HttpResponse:
    """Not a redirect, because the paths can name the subject and so are kept nowhere."""
    if linked_videos:
        return render(request, "consent/delete_yourself.html", {"linked_videos": linked_videos})
    return redirect("bin")


@require_POST
def delete(request: Request, study: str, subject: str = "", clip: str = "") -> HttpResponse:
    found = permissions.study_for(request.user, study)
    thing = (
        permissions.clip_in(found, subject, clip)
        if clip
        else permissions.subject_in(found, subject)
        if subject
        else found
    )
    bin.put(request.user, thing)
    messages.success(request, f"{thing} is in the bin, from which it can be put back.")
    return redirect(found if subject else "home")


def bin_page(request: Request) -> HttpResponse:
    if request.method == "POST":
        return _act_on_binned(request)
    if "erase" in request.GET:
        chosen = cleaned(BinChoiceForm(request.GET))
        thing = bin.binned_thing(request.user, chosen["kind"], chosen["id"])
        traces = bin.traces_of(thing)
        held = {"held": subject_data.subject_data_of(traces), "linked_videos": traces.linked_videos}
        return render(request, "consent/erase.html", {"thing": thing, **held, **chosen})
    context = {
        "studies": bin.binned(request.user, "study"),
        "subjects": bin.binned(request.user, "subject"),
        "page": page_of(request, bin.binned(request.user, "clip")),
        "job": Job.objects.filter(kind="erase", user=request.user).last(),
    }
    return render(request, "consent/bin.html", context)


def _act_on_binned(request: Request) -> HttpResponse:
    chosen = cleaned(BinChoiceForm(request.POST))
    thing = bin.binned_thing(request.user, chosen["kind"], chosen["id"])
    if chosen["erase"]:
        linked_videos = bin.traces_of(thing).linked_videos
        bin.erase_later(request.user, thing)
        return _after_erasing(request, linked_videos)
    bin.put_back(request.user, thing)
    messages.success(request, f"{thing} has been put back.")
    return redirect("bin")


urlpatterns = [
    path("bin/", bin_page, name="bin"),
    path("studies/<str:study>/delete/", delete, name="delete"),
    path("studies/<str:study>/subjects/<str:subject>/delete/", delete, name="delete"),
    path("studies/<str:study>/clips/<str:subject>/<str:clip>/delete/", delete, name="delete"),
    path("studies/<str:study>/subjects/<str:subject>/withdraw/", withdraw, name="withdraw"),
]
