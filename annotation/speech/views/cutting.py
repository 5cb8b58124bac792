from typing import Any

from django import forms
from django.http import HttpResponse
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
from annotation.trials import wholes


class CutPlanForm(forms.Form):
    at = forms.ChoiceField(
        label="Where to cut",
        choices=[("pauses", "At pauses"), ("words", "Around each word"), ("hand", "By hand")],
        widget=forms.RadioSelect,
    )
    pause = forms.FloatField(label="Shortest pause, in seconds", **cutting.PAUSE_LIMITS)
    margin = forms.FloatField(label="Keep before and after, in seconds", **cutting.MARGIN_LIMITS)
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


class CutForm(forms.Form):
    keep = forms.BooleanField(required=False)
    name = forms.CharField(required=False)
    first = forms.IntegerField(required=False)
    last = forms.IntegerField(required=False)

    def cut(self) -> Cut:
        """An empty frame becomes one that is refused by its row's name."""
        first, last = (self.cleaned_data.get(end) for end in ("first", "last"))
        return Cut(
            self.cleaned_data.get("name", ""), -1 if first is None else first, -1 if last is None else last
        )


CutFormSet = forms.formset_factory(CutForm, max_num=cutting.MAX_CUTS, absolute_max=cutting.MAX_CUTS)


def cut_clip(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = wholes.clip_named(permissions.study_for(request.user, study, permissions.LEADS), subject, clip)
    form = CutPlanForm(
        {"at": "pauses", "pause": cutting.PAUSE, "margin": cutting.MARGIN, **request.GET.dict()}
    )
    cuts, unticked, problem = [], set(), ""
    try:
        if request.method == "POST":
            (rows := CutFormSet(request.POST, initial=[])).is_valid()
            cuts = [row.cut() for row in rows]
            unticked = {n for n, row in enumerate(rows) if not row.cleaned_data.get("keep")}
            job = cutting.cut_later(request.user, found, [c for n, c in enumerate(cuts) if n not in unticked])
            return redirect(reverse("cut-job", args=[study, job.pk]))
        cuts = form.cuts(found) if form.is_valid() else []
    except UserError as error:
        problem = str(error)
    context = {
        "study": found.study,
        "clip": found,
        "form": form,
        "rows": _rows(found, cuts),
        "unticked": unticked,
        "problem": problem,
    }
    return render(request, "speech/cut.html", context)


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
