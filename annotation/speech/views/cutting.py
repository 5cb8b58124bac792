from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import path, reverse

from annotation.core import permissions
from annotation.core.views import Request
from annotation.domain.cuts import Cut, said_between, typed_cuts
from annotation.domain.errors import UserError
from annotation.domain.speech import Speech
from annotation.media.stored import read_clock
from annotation.models import Clip
from annotation.speech import cutting, store


class PlanForm(forms.Form):
    at = forms.ChoiceField(
        label="Where to cut",
        choices=[("pauses", "At pauses"), ("words", "Around each word"), ("hand", "By hand")],
        widget=forms.RadioSelect,
    )
    pause = forms.FloatField(label="Shortest pause, in seconds", min_value=0.01, max_value=600)
    margin = forms.FloatField(label="Keep before and after, in seconds", min_value=0, max_value=600)
    typed = forms.CharField(
        label="Frames",
        required=False,
        widget=forms.Textarea({"rows": 4, "placeholder": "120-185 beige"}),
        help_text="A line for each clip: its first frame, its last frame and, if you like, a name. "
        "You can also select frames in the editor and press Shift+C.",
    )

    def cuts(self, clip: Clip) -> list[Cut]:
        at, pause, margin, typed = (self.cleaned_data[name] for name in self.fields)
        if at != "hand":
            return cutting.propose(clip, at, pause, margin)
        return cutting.checked(clip, typed_cuts(typed, clip.name)) if typed else []


def cut_clip(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = permissions.clip_in(permissions.study_for(request.user, study, permissions.LEADS), subject, clip)
    form = PlanForm({"at": "pauses", "pause": cutting.PAUSE, "margin": cutting.MARGIN, **request.GET.dict()})
    cuts, problem = [], ""
    try:
        if request.method == "POST":
            cuts = _ticked(request.POST)
            job = cutting.cut_later(request.user, found, cuts)
            return redirect(reverse("cut-job", args=[study, job.pk]))
        cuts = form.cuts(found) if form.is_valid() else []
    except UserError as error:
        problem = str(error)
    context = {
        "study": found.study,
        "clip": found,
        "form": form,
        "rows": _rows(found, cuts),
        "problem": problem,
    }
    return render(request, "speech/cut.html", context)


def _ticked(sent: QueryDict) -> list[Cut]:
    rows = zip(sent.getlist("name"), sent.getlist("first"), sent.getlist("last"), strict=False)
    ticked = set(sent.getlist("keep"))
    try:
        return [Cut(name, int(a), int(b)) for n, (name, a, b) in enumerate(rows) if str(n) in ticked]
    except ValueError:
        raise UserError("Each first and last frame must be a whole number.") from None


def _rows(clip: Clip, cuts: list[Cut]) -> list[dict[str, Any]]:
    if not cuts:
        return []
    clock, words = read_clock(clip.folder), (store.speech_of(clip) or Speech()).words
    rows = []
    for cut in cuts:
        # After a refusal the frames may lie anywhere.
        first, last = (min(max(frame, 0), clip.frame_count - 1) for frame in cut[1:])
        start, end = clock.seconds_of(first, last)
        place = {"left": 100 * first / clip.frame_count, "width": 100 * (last + 1 - first) / clip.frame_count}
        said = said_between(words, start, end)
        rows.append(
            {"cut": cut, "middle": (first + last) // 2, "seconds": end - start, "said": said, **place}
        )
    return rows


def cut_job(request: Request, study: str, job_id: int) -> HttpResponse:
    cuts = permissions.visible_jobs(request.user).filter(
        kind="cut", study=permissions.study_for(request.user, study)
    )
    job = permissions.get_or_404(cuts, "such job", pk=job_id)
    made = permissions.visible_clips(request.user).filter(pk__in=(job.result or {}).get("clips", ()))
    context = {
        "study": job.study,
        "job": job,
        "clips": made.select_related("study", "subject").order_by("pk"),
    }
    return render(request, "speech/cut_job.html", context)


urlpatterns = [
    path("studies/<str:study>/phonemes/<str:subject>/<str:clip>/cut/", cut_clip, name="cut-clip"),
    path("studies/<str:study>/phonemes/<int:job_id>/", cut_job, name="cut-job"),
]
