from functools import cached_property
from typing import Any

from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.blinding import blinding
from annotation.consent import bin
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.models import Study, Subject
from annotation.models.codebook import MAX_CODES
from annotation.studies import studies


class StudySerializer(serializers.ModelSerializer):
    aus = serializers.ListField(child=serializers.CharField(), required=False, max_length=MAX_CODES)

    class Meta:
        model = Study
        fields = [
            "name",
            "description",
            "kind",
            "aus",
            "protocol",
            "language",
            "recognition",
            "tracks_faces",
            *blinding.SWITCHES,
            "on_withdrawal",
            "synthetic",
        ]
        read_only_fields = ["synthetic"]


class SubjectSerializer(serializers.ModelSerializer):
    attributes = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Empty for coders"
    )

    class Meta:
        model = Subject
        fields = ["code", "attributes", "allows_coding", "allows_training", "allows_sharing", "withdrawn_at"]

    def to_representation(self, instance: Subject) -> dict[str, Any]:
        shown = super().to_representation(instance) | {"code": instance.shown_code}
        return shown if self._shows_attributes else shown | {"attributes": {}}

    @cached_property
    def _shows_attributes(self) -> bool:
        view = self.context["view"]
        return studies.sees_attributes(view.user, view.study())


class Studies(Endpoint):
    serializer_class = StudySerializer

    @extend_schema(operation_id="studies_list", responses=StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The studies that you belong to."""
        return self.page_of(permissions.visible_studies(self.user))

    @extend_schema(responses={201: StudySerializer})
    def post(self, request: Request) -> Response:
        """Make a study, with you as its lead. Its `kind` gives the default AUs and protocol."""
        return self.answer(studies.create_study(self.user, **self.body(StudySerializer)), status=201)


class OneStudy(Endpoint):
    serializer_class = StudySerializer

    def get(self, request: Request, study: str) -> Response:
        return self.answer(self.study())

    def patch(self, request: Request, study: str) -> Response:
        return self.answer(
            studies.change_study(self.user, self.study(), **self.body(StudySerializer, partial=True))
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str) -> Response:
        """Put it in the bin."""
        bin.put(self.user, self.study())
        return Response(status=204)


class Subjects(Endpoint):
    serializer_class = SubjectSerializer

    @extend_schema(
        operation_id="subjects_list",
        parameters=[OpenApiParameter("q", description="Words in the code or attributes")],
        responses=SubjectSerializer(many=True),
    )
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(studies.find_subjects(self.user, self.study(), request.query_params.get("q", "")))

    @extend_schema(responses={201: SubjectSerializer})
    def post(self, request: Request, study: str) -> Response:
        subject = studies.save_subject(self.user, Subject(study=self.study()), **self.body(SubjectSerializer))
        return self.answer(subject, status=201)


class OneSubject(Endpoint):
    serializer_class = SubjectSerializer

    def get(self, request: Request, study: str, subject: str) -> Response:
        return self.answer(permissions.subject_in(self.study(), subject))

    def patch(self, request: Request, study: str, subject: str) -> Response:
        found = permissions.subject_in(self.study(), subject)
        return self.answer(
            studies.save_subject(self.user, found, **self.body(SubjectSerializer, partial=True))
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, subject: str) -> Response:
        """Put it in the bin."""
        bin.put(self.user, permissions.subject_in(self.study(), subject))
        return Response(status=204)


urlpatterns = [
    path("studies/", Studies.as_view(), name="studies"),
    path("studies/<str:study>/", OneStudy.as_view(), name="study"),
    path("studies/<str:study>/subjects/", Subjects.as_view(), name="subjects"),
    path("studies/<str:study>/subjects/<str:subject>/", OneSubject.as_view(), name="subject"),
]
