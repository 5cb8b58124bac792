"""The phonemes of a whole study, and its dictionary."""

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.jobs.api import JobSerializer
from annotation.models import Role, Study
from annotation.speech import aligning, dictionary, files, overview
from annotation.speech import serializers as shapes


class OfStudy(Endpoint):
    def study(self, roles: tuple[Role, ...] = permissions.MEMBERS) -> Study:
        blinding.require_speech_work(self.user, study := super().study(roles))
        return study


class States(OfStudy):
    serializer_class = shapes.ClipSpeechStateSerializer

    @extend_schema(parameters=[shapes.SpeechFilterSerializer], responses=serializer_class(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Where each clip stands with its words and phones."""
        return self.page_of(
            overview.clips_in_state(self.study(), **self.query(shapes.SpeechFilterSerializer))
        )


class AlignAll(OfStudy):
    pagination_class = None

    @extend_schema(request=shapes.AlignStudySerializer, responses={202: JobSerializer(many=True)})
    def post(self, request: Request, study: str) -> Response:
        """Align every clip that has sound and lacks phones."""
        queued = aligning.align_study(self.user, self.study(), **self.body(shapes.AlignStudySerializer))
        return Response(JobSerializer(queued, many=True).data, 202)


class AnswerAll(OfStudy):
    @extend_schema(request=shapes.SpeechAnswerSerializer, responses=shapes.AnsweredSerializer)
    def post(self, request: Request, study: str) -> Response:
        """Give one speaker or sampling rate to every clip that waits for an answer and allows this one."""
        count = files.answer_study(self.user, self.study(), **self.body(shapes.SpeechAnswerSerializer))
        return Response({"clips": count})


class UnknownWords(OfStudy):
    serializer_class = shapes.UnknownWordSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Words that no dictionary has, with the pronunciation that was guessed."""
        return self.page_of(dictionary.unknown_words(self.study()))


class Dictionary(OfStudy):
    serializer_class = shapes.PronunciationSerializer

    @extend_schema(responses=serializer_class(many=True))
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(self.study().pronunciations.all())

    def post(self, request: Request, study: str) -> Response:
        """Set how a word is said. Unedited clips that have it are aligned again."""
        return self.answer(dictionary.pronounce(self.user, self.study(), **self.body(self.serializer_class)))


class OnePronunciation(OfStudy):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, word: str) -> Response:
        dictionary.forget(self.user, self.study(), word)
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/speech/", States.as_view(), name="speech-states"),
    path("studies/<str:study>/speech/answer/", AnswerAll.as_view(), name="answer-study"),
    path("studies/<str:study>/align/", AlignAll.as_view(), name="align-study"),
    path("studies/<str:study>/unknown-words/", UnknownWords.as_view(), name="unknown-words"),
    path("studies/<str:study>/dictionary/", Dictionary.as_view(), name="dictionary"),
    path("studies/<str:study>/dictionary/<str:word>/", OnePronunciation.as_view(), name="pronunciation"),
]
