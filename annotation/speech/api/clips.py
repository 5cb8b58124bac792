"""One clip's words and phones."""

from collections.abc import Callable, Iterator

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.core.permissions import Actor
from annotation.domain.cuts import Cut
from annotation.domain.tiers import TIERS, SpeechChange
from annotation.jobs.api import JobSerializer
from annotation.models import Clip
from annotation.models.speech import Source, SpeechEdit
from annotation.speech import aligning, cutting, files, overview, store
from annotation.speech import serializers as shapes
from annotation.trials import wholes

# More than a correction by hand: a file, or going back to an earlier version.
MAX_SEGMENTS_UNDONE = 200
NOTHING_SAID = {
    **{"words": [], "phones": [], "transcript": "", "unknown_words": {}, "answers": [], "note": ""},
    **{"revision": 0, "source": Source.NONE, "state": "no sound", "edited": False, "replaceable": False},
}


class OfClip(Endpoint):
    serializer_class = shapes.SpeechSerializer
    find: Callable[[Actor, int], Clip] = staticmethod(permissions.clip_for)

    @property
    def clip(self) -> Clip:
        clip = self.find(self.user, self.kwargs["clip_id"])
        blinding.require_speech_work(self.user, clip.study)
        return clip

    def speech(self) -> Response:
        """Made by hand, since a serializer takes a second over an hour's phones."""
        clip = permissions.clip_for(self.user, self.kwargs["clip_id"])
        hidden = blinding.hidden_from(self.user, clip.study)
        if hidden.speech:
            return Response(NOTHING_SAID)
        state = store.state_of(clip)
        speech = store.seen_in(clip, state.speech)
        tiers = {
            tier: [
                {"label": label, "start": start, "end": end} for label, start, end in getattr(speech, tier)
            ]
            for tier in TIERS
        }
        facts = {name: getattr(state, name) for name in ("revision", "source", "edited", "unknown_words")}
        more = {
            "replaceable": store.is_replaceable(clip, state),
            "transcript": store.text_of(clip, state),
            "answers": list(state.readings),
        }
        told = tiers | facts | more | overview.standing(clip)
        # These two can quote the names of files, clips and speakers.
        return Response(told | {"note": "", "answers": []} if hidden.names else told)


class ClipSpeech(OfClip):
    def get(self, request: Request, clip_id: int) -> Response:
        """Times are seconds on the clip's clock, and labels are as their source wrote them."""
        return self.speech()


class Edits(OfClip):
    serializer_class = shapes.SpeechEditSerializer  # type: ignore[assignment]

    @extend_schema(responses=shapes.SpeechEditSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """The history, newest first."""
        return self.page_of(store.history(self.clip).defer("change"))

    @extend_schema(request=shapes.SpeechChangeSerializer, responses=shapes.SpeechStandingSerializer)
    def post(self, request: Request, clip_id: int) -> Response:
        """Remove some segments and add others. A stale revision gets 409."""
        body = self.body(shapes.SpeechChangeSerializer)
        change = SpeechChange(shapes.speech_in(body["remove"]), shapes.speech_in(body["add"]))
        state = store.edit(self.user, self.clip, body["revision"], change)
        # A repeat gets its first answer, so that the sender does not skip what has been saved since.
        since = [entry.revision for entry, _ in _changes(self.clip, after=body["revision"])]
        return Response({"revision": min(since, default=state.revision), **overview.standing(self.clip)})


def _changes(clip: Clip, after: int = 0) -> Iterator[tuple[SpeechEdit, SpeechChange]]:
    """The entries of the history that reach into the clip, newest first, each in the clip's seconds."""
    for entry in store.history(clip).filter(revision__gt=after).iterator(100):
        if _size(change := store.change_seen_in(clip, entry)):
            yield entry, change


def _size(change: SpeechChange) -> int:
    return sum(len(side.words) + len(side.phones) for side in change)


class OwnChanges(OfClip):
    pagination_class = None

    @extend_schema(responses=shapes.LoggedChangeSerializer(many=True))
    def get(self, request: Request, clip_id: int) -> Response:
        """What undo can take back, oldest first: your corrections since anything else changed the speech."""
        logged = []
        for entry, change in _changes(self.clip):
            if entry.user_id != self.user.pk or _size(change) > MAX_SEGMENTS_UNDONE:
                break
            logged.append({"revision": entry.revision, "at": entry.created_at, **change._asdict()})
        return Response(shapes.LoggedChangeSerializer(logged[::-1], many=True).data)


class Restore(OfClip):
    @extend_schema(request=shapes.SpeechRevisionSerializer)
    def post(self, request: Request, clip_id: int) -> Response:
        """Go back to an earlier revision, as a new edit."""
        store.restore(self.user, self.clip, **self.body(shapes.SpeechRevisionSerializer))
        return self.speech()


class Transcript(OfClip):
    @extend_schema(request=shapes.TranscriptSerializer)
    def put(self, request: Request, clip_id: int) -> Response:
        """The clip is aligned again, unless its phones were edited or came from a file."""
        aligning.set_transcript(self.user, self.clip, self.body(shapes.TranscriptSerializer)["transcript"])
        return self.speech()


class Align(OfClip):
    @extend_schema(request=shapes.AlignClipSerializer, responses={202: JobSerializer})
    def post(self, request: Request, clip_id: int) -> Response:
        """Without `overwrite`, 409 when the phones were edited or came from a file."""
        job = aligning.align_again(self.user, self.clip, **self.body(shapes.AlignClipSerializer))
        return Response(JobSerializer(job).data, 202)


class File(OfClip):
    parser_classes = [MultiPartParser]

    @extend_schema(request=shapes.SpeechFileSerializer, responses=shapes.SpeechNoteSerializer)
    def post(self, request: Request, clip_id: int) -> Response:
        """Take in a .TextGrid, an .mlf or a transcript."""
        note = files.store_upload(self.user, self.clip, **self.body(shapes.SpeechFileSerializer))
        return Response({"note": note or overview.advice(self.clip)})


class Answer(OfClip):
    @extend_schema(request=shapes.ClipAnswerSerializer)
    def post(self, request: Request, clip_id: int) -> Response:
        """Say which speaker or sampling rate the clip's file means."""
        files.answer_clip(self.user, self.clip, **self.body(shapes.ClipAnswerSerializer))
        return self.speech()


class Cuts(OfClip):
    # Also one that was cut before, and so has been set aside for its pieces.
    find = staticmethod(wholes.clip_for)

    @extend_schema(parameters=[shapes.CutPlanSerializer], responses=shapes.CutsSerializer)
    def get(self, request: Request, clip_id: int) -> Response:
        """Where the clip would be cut. Nothing is changed."""
        cuts = cutting.propose(self.clip, **self.query(shapes.CutPlanSerializer))
        return Response({"cuts": [cut._asdict() for cut in cuts]})

    @extend_schema(request=shapes.CutsSerializer, responses={202: JobSerializer})
    def post(self, request: Request, clip_id: int) -> Response:
        """Make a new clip of each range of frames, with its words and phones."""
        cuts = [Cut(**cut) for cut in self.body(shapes.CutsSerializer)["cuts"]]
        return Response(JobSerializer(cutting.cut_later(self.user, self.clip, cuts)).data, 202)


urlpatterns = [
    path("clips/<int:clip_id>/speech/", ClipSpeech.as_view(), name="speech"),
    path("clips/<int:clip_id>/speech/edits/", Edits.as_view(), name="speech-edits"),
    path("clips/<int:clip_id>/speech/changes/", OwnChanges.as_view(), name="speech-changes"),
    path("clips/<int:clip_id>/speech/restore/", Restore.as_view(), name="restore-speech"),
    path("clips/<int:clip_id>/speech/file/", File.as_view(), name="speech-file"),
    path("clips/<int:clip_id>/speech/answer/", Answer.as_view(), name="answer-speech"),
    path("clips/<int:clip_id>/transcript/", Transcript.as_view(), name="transcript"),
    path("clips/<int:clip_id>/align/", Align.as_view(), name="align-clip"),
    path("clips/<int:clip_id>/cuts/", Cuts.as_view(), name="cuts"),
]
