from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.codebook import codebook, table
from annotation.core import permissions
from annotation.core.api import Endpoint
from annotation.domain import facs
from annotation.models import Code
from annotation.models.codebook import MAX_CODES


def _codes(**options: object) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), max_length=MAX_CODES, **options)  # type: ignore[arg-type]


class CodeSerializer(serializers.ModelSerializer):
    excludes = _codes(required=False, help_text="The codes that cannot occur together with it")
    region = serializers.ChoiceField(
        facs.OWN_REGIONS, required=False, allow_blank=True, help_text="Where models look. Empty for FACS"
    )

    class Meta:
        model = Code
        fields = codebook.FIELDS
        extra_kwargs = {name: {"required": False, "allow_blank": True} for name in ("name", "group")}


class CodeOrderSerializer(serializers.Serializer):
    codes = _codes(help_text="They take, in this order, the places that they hold between them")


class AddedCodesSerializer(serializers.Serializer):
    overwrite = serializers.BooleanField(
        default=False, write_only=True, help_text="Also replace codes that were edited here, and the order"
    )
    summary = serializers.CharField(read_only=True)


class CodebookFileSerializer(AddedCodesSerializer):
    file = serializers.FileField(write_only=True)


class CodebookCopySerializer(AddedCodesSerializer):
    study = serializers.CharField(write_only=True, help_text="Another study that you belong to")


class Codes(Endpoint):
    serializer_class = CodeSerializer

    @extend_schema(operation_id="codes_list", responses=CodeSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """The codebook in its order, with the retired codes."""
        return self.page_of(codebook.rows_of(self.study()))

    @extend_schema(responses={201: CodeSerializer})
    def post(self, request: Request, study: str) -> Response:
        return self.answer(codebook.add_code(self.user, self.study(), self.body(CodeSerializer)), 201)


class OneCode(Endpoint):
    serializer_class = CodeSerializer

    def get(self, request: Request, study: str, name: str) -> Response:
        return self.answer(codebook.row_of(self.study(), name))

    def patch(self, request: Request, study: str, name: str) -> Response:
        """Change, retire or bring back a code."""
        found, fields = self.study(), self.body(CodeSerializer, partial=True)
        return self.answer(codebook.change_code(self.user, found, name, fields))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, study: str, name: str) -> Response:
        """Take out a code that has no labels."""
        codebook.remove_code(self.user, self.study(), name)
        return Response(status=204)


class CodeOrder(Endpoint):
    serializer_class = CodeOrderSerializer

    def put(self, request: Request, study: str) -> Response:
        codebook.order_codes(self.user, found := self.study(), self.body(CodeOrderSerializer)["codes"])
        return self.answer({"codes": found.aus})


class CodebookTable(Endpoint):
    serializer_class = CodebookFileSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(responses={(200, "text/csv"): bytes})
    def get(self, request: Request, study: str) -> HttpResponse:
        attachment = {"Content-Disposition": 'attachment; filename="codebook.csv"'}
        return HttpResponse(table.as_csv(self.study()), "text/csv; charset=utf-8", headers=attachment)

    def post(self, request: Request, study: str) -> Response:
        """Add the codes of a CSV or xlsx table."""
        summary = table.add_upload(self.user, self.study(), **self.body(CodebookFileSerializer))
        return self.answer({"summary": summary})


class CodebookCopy(Endpoint):
    serializer_class = CodebookCopySerializer

    def post(self, request: Request, study: str) -> Response:
        """Add the codes of another study."""
        found, body = self.study(permissions.LEADS), self.body(CodebookCopySerializer)
        other = permissions.study_for(self.user, body["study"])
        return self.answer({"summary": table.copy_from(self.user, found, other, body["overwrite"])})


urlpatterns = [
    path("studies/<str:study>/codes/", Codes.as_view(), name="codes"),
    path("studies/<str:study>/codes/<str:name>/", OneCode.as_view(), name="code"),
    path("studies/<str:study>/codebook/", CodebookTable.as_view(), name="codebook"),
    path("studies/<str:study>/codebook/order/", CodeOrder.as_view(), name="codebook-order"),
    path("studies/<str:study>/codebook/copy/", CodebookCopy.as_view(), name="codebook-copy"),
]
