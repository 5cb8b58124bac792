"""The Phonemes pages: one for the study, and one for each clip."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.blinding import blinding
from annotation.core import permissions
from annotation.core.views import Request, cleaned, page_of
from annotation.domain.cuts import speech_between
from annotation.domain.errors import UserError
from annotation.domain.phones import PHONES, spoken
from annotation.domain.speech import Speech
from annotation.models import Clip, Study
from annotation.speech import aligning, dictionary, files, overview, store

SECONDS_SHOWN = 4


class PlaceForm(forms.Form):
    at = forms.FloatField(min_value=0, max_value=1e6)


class StudyActionForm(forms.Form):
    forget = forms.CharField(required=False)
    word = forms.CharField(required=False)
    phones = forms.CharField(required=False)
    recognise = forms.BooleanField(required=False)


class ClipActionForm(forms.Form):
    restore = forms.IntegerField(required=False, max_value=10**9)
    answer = forms.CharField(required=False)
    everywhere = forms.BooleanField(required=False)
    file = forms.FileField(required=False)
    align = forms.BooleanField(required=False)
    transcript = forms.CharField(required=False)
    overwrite = forms.BooleanField(required=False)


@contextmanager
def _refusals_shown(request: Request) -> Iterator[None]:
    """These pages have many small forms, so a refusal goes on top and the page keeps what was typed."""
    try:
        yield
    except UserError as error:
        if error.status == 403:
            raise
        messages.error(request, str(error))


def _study_for(request: Request, name: str) -> Study:
    blinding.require_speech_work(request.user, study := permissions.study_for(request.user, name))
    return study


def study_speech(request: Request, study: str) -> HttpResponse:
    found = _study_for(request, study)

    if request.method == "POST":
        with _refusals_shown(request):
            _act_on_study(request, found)
            return redirect(request.get_full_path())
    counts = overview.counts(found)
    context = {
        "study": found,
        "counts": counts,
        "untranscribed": counts.get("no transcript"),
        "page": page_of(request, overview.clips_in_state(found, request.GET.get("state", ""))),
        "unknown": dictionary.unknown_words(found),
        "entries": found.pronunciations.all(),
        "phones": PHONES[1:],
        "job": aligning.job_for(request.user, found),
    }
    return render(request, "speech/study.html", context)


def _act_on_study(request: Request, study: Study) -> None:
    user, sent = request.user, cleaned(StudyActionForm(request.POST))
    if sent["forget"]:
        dictionary.forget(user, study, sent["forget"])
    elif sent["word"]:
        entry = dictionary.pronounce(user, study, sent["word"], sent["phones"])
        messages.success(request, f"“{entry.word}” is now {entry.phones}.")
    else:
        aligning.align_study(user, study, recognise=sent["recognise"])


def clip_speech(request: Request, study: str, subject: str, clip: str) -> HttpResponse:
    found = permissions.clip_in(_study_for(request, study), subject, clip)
    actions = ClipActionForm(request.POST, request.FILES)
    if request.method == "POST":
        with _refusals_shown(request):
            _act_on_clip(request, found, **cleaned(actions))
            return redirect(request.path)
    state, standing = store.state_of(found), overview.standing(found)
    context = {
        "study": found.study,
        "clip": found,
        "speech": state,
        "transcript": actions.data.get("transcript", store.text_of(found, state)),
        "replaceable": store.is_replaceable(found, state),
        "answers": files.answers_with_hints(state),
        "strip": _strip(found, store.seen_in(found, state.speech), PlaceForm(request.GET)),
        "page": page_of(request, store.history(found).defer("change"), 10),
        "job": aligning.job_for(request.user, found.study, found)
        if standing["state"] == "waiting" or found.is_excerpt
        else None,
        **standing,
    }
    return render(request, "speech/clip.html", context)


def _act_on_clip(request: Request, clip: Clip, overwrite: bool, **sent: Any) -> None:
    user = request.user
    if sent["restore"]:
        store.restore(user, clip, sent["restore"])
    elif sent["answer"]:
        files.answer_clip(user, clip, sent["answer"], overwrite)
        if sent["everywhere"] and (count := files.answer_study(user, clip.study, sent["answer"])):
            messages.success(request, f"The same answer was given for {count:,} more.")
    elif sent["file"]:
        if note := files.store_upload(user, clip, sent["file"], overwrite=overwrite):
            messages.warning(request, note)
    elif sent["align"]:
        aligning.align_again(user, clip, sent["transcript"], overwrite)
    else:
        aligning.set_transcript(user, clip, sent["transcript"])
        messages.success(request, "The transcript is saved.")


def _strip(clip: Clip, speech: Speech, place: PlaceForm) -> dict[str, Any]:
    """A few seconds of both tiers, each segment with its left edge and width in percent."""
    said = spoken(speech.words or speech.phones)
    length = max(0.01, min(SECONDS_SHOWN, clip.duration))
    wanted = place.cleaned_data["at"] if place.is_valid() else said[0].start - 0.3 if said else 0
    start = round(max(0, min(wanted, clip.duration - length)), 2)
    shown = speech_between(speech, start, start + length)
    lanes = [
        [(label, 100 * left / length, 100 * (right - left) / length) for label, left, right in tier]
        for tier in (shown.words, shown.phones)
    ]
    end = round(start + length, 2)
    earlier, later = max(0, start - length) if start else None, end if end < clip.duration - 0.01 else None
    return {"start": start, "end": end, "lanes": lanes, "earlier": earlier, "later": later}


urlpatterns = [
    path("studies/<str:study>/phonemes/", study_speech, name="speech"),
    path("studies/<str:study>/phonemes/<str:subject>/<str:clip>/", clip_speech, name="clip-speech"),
]
