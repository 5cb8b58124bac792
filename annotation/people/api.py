from django.contrib.auth.models import User
from django.urls import path, reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.core.api import Endpoint
from annotation.models import Link, Role
from annotation.people import people
from annotation.studies.api.studies import StudySerializer


class RoleSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.values)


class MemberSerializer(RoleSerializer):
    name = serializers.CharField(source="user.username")


class InvitationSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.values)
    made_by = serializers.CharField()

    class Meta:
        model = Link
        fields = ["id", "role", "made_by", "expires_at"]


class LinkSerializer(serializers.Serializer):
    url = serializers.URLField(help_text="For a browser. It works once, and is never shown again")
    token = serializers.CharField()


class JoinSerializer(serializers.Serializer):
    username = serializers.CharField(default="", help_text="For a new account")
    password = serializers.CharField(default="", trim_whitespace=False)


class NewPasswordSerializer(serializers.Serializer):
    password = serializers.CharField(trim_whitespace=False)


def _link(request: Request, page: str, token: str) -> Response:
    return Response({"url": request.build_absolute_uri(reverse(page, args=[token])), "token": token}, 201)


class Members(Endpoint):
    serializer_class = MemberSerializer

    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        return self.page_of(people.members(self.user, self.study()))


class OneMember(Endpoint):
    serializer_class = MemberSerializer

    @extend_schema(request=RoleSerializer)
    def put(self, request: Request, study: str, member: str) -> Response:
        return self.answer(people.set_role(self.user, self.study(), member, **self.body(RoleSerializer)))

    def delete(self, request: Request, study: str, member: str) -> Response:
        """Their codings stay, and the clips that they have not started are freed."""
        people.set_role(self.user, self.study(), member, None)
        return Response(status=204)


class ResetLink(Endpoint):
    @extend_schema(request=None, responses={201: LinkSerializer})
    def post(self, request: Request, study: str, member: str) -> Response:
        """A link that sets a new password. Refused if the member has access beyond the studies you lead."""
        return _link(request, "reset-password", people.offer_reset(self.user, self.study(), member))


class Invitations(Endpoint):
    serializer_class = InvitationSerializer

    @extend_schema(responses=InvitationSerializer(many=True))
    def get(self, request: Request, study: str) -> Response:
        """Those that have been neither used nor withdrawn."""
        return self.page_of(people.invitations(self.user, self.study()))

    @extend_schema(request=RoleSerializer, responses={201: LinkSerializer})
    def post(self, request: Request, study: str) -> Response:
        return _link(request, "join", people.invite(self.user, self.study(), **self.body(RoleSerializer)))


class OneInvitation(Endpoint):
    serializer_class = InvitationSerializer

    def delete(self, request: Request, study: str, link_id: int) -> Response:
        people.withdraw_invitation(self.user, self.study(), link_id)
        return Response(status=204)


class Join(Endpoint):
    permission_classes = [AllowAny]
    serializer_class = StudySerializer

    @extend_schema(request=JoinSerializer)
    def post(self, request: Request, token: str) -> Response:
        """Accept an invitation: as yourself when logged in, and otherwise with a new account."""
        if isinstance(request.user, User):
            return self.answer(people.join(token, request.user))
        study = people.invitation_for(token).study
        people.join_as_new(token, **self.body(JoinSerializer))
        return self.answer(study)


class ResetPassword(Endpoint):
    permission_classes = [AllowAny]

    @extend_schema(request=NewPasswordSerializer, responses={204: None})
    def post(self, request: Request, token: str) -> Response:
        people.reset_password(token, **self.body(NewPasswordSerializer))
        return Response(status=204)


urlpatterns = [
    path("studies/<str:study>/members/", Members.as_view(), name="members"),
    path("studies/<str:study>/members/<str:member>/", OneMember.as_view(), name="member"),
    path("studies/<str:study>/members/<str:member>/reset/", ResetLink.as_view(), name="reset-link"),
    path("studies/<str:study>/invitations/", Invitations.as_view(), name="invitations"),
    path("studies/<str:study>/invitations/<int:link_id>/", OneInvitation.as_view(), name="invitation"),
    path("join/<str:token>/", Join.as_view(), name="join"),
    path("reset/<str:token>/", ResetPassword.as_view(), name="reset-password"),
]
