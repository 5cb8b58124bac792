import json

from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from annotation.accounts.views import NewAccountForm, PasswordForm
from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on
from annotation.models import Role
from annotation.people import people

_CHOOSE_A_ROLE = dict.fromkeys(("required", "invalid_choice"), "Choose lead, coder or viewer.")
_LINK_COOKIE, _LINK_SECONDS = "new-link", 60


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, error_messages=_CHOOSE_A_ROLE)


class MemberForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("role", "reset", "remove")])


def people_page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study, permissions.LEADS)
    context = {
        "study": found,
        "members": people.members(request.user, found),
        "invitations": people.invitations(request.user, found),
        "roles": Role.values,
        "link": json.loads(request.get_signed_cookie(_LINK_COOKIE, "null", request.user.username)),
    }
    response = render(request, "people/page.html", context)
    response.delete_cookie(_LINK_COOKIE, reverse("people", args=[study]))
    return response


def _show_link(request: Request, study: str, page: str, token: str, about: str) -> HttpResponse:
    """After a redirect, so that a reload makes no second link. Not in the session, which is stored."""
    link = json.dumps({"url": request.build_absolute_uri(reverse(page, args=[token])), "about": about})
    response = redirect("people", study)
    response.set_signed_cookie(
        _LINK_COOKIE,
        link,
        request.user.username,
        max_age=_LINK_SECONDS,
        httponly=True,
        samesite="Lax",
        path=response.url,
    )
    return response


@require_POST
def invite(request: Request, study: str) -> HttpResponse:
    role = cleaned(RoleForm(request.POST))["role"]
    token = people.invite(request.user, permissions.study_for(request.user, study), role)
    about = f"Send this to one person. It makes them a {role}, and works for {people.INVITATION_DAYS} days."
    return _show_link(request, study, "join", token, about)


@require_POST
def withdraw_invitation(request: Request, study: str, link_id: int) -> HttpResponse:
    people.withdraw_invitation(request.user, permissions.study_for(request.user, study), link_id)
    return redirect("people", study)


@require_POST
def change_member(request: Request, study: str, member: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    action = cleaned(MemberForm(request.POST))["action"]
    if action == "reset":
        about = f"Send this to {member}. It sets a new password once, within {people.RESET_HOURS} hours."
        return _show_link(
            request, study, "reset-password", people.offer_reset(request.user, found, member), about
        )
    role = None if action == "remove" else cleaned(RoleForm(request.POST))["role"]
    people.set_role(request.user, found, member, role)
    messages.success(request, f"{member} is now a {role}." if role else f"{member} is no longer a member.")
    return (
        redirect("people", study)
        if permissions.role_of(request.user, found) == Role.LEAD
        else redirect("home")
    )


@login_not_required
def join(request: HttpRequest, token: str) -> HttpResponse:
    link, form = people.invitation_for(token), NewAccountForm(request.POST or None)
    if request.method == "POST" and isinstance(request.user, User):
        return redirect(people.join(token, request.user))
    if form.is_valid():
        with errors_on(form):
            login(request, people.join_as_new(token, **form.cleaned_data))
            return redirect(link.study)
    stays = isinstance(request.user, User) and not people.would_change(link, request.user)
    return render(request, "people/join.html", {"link": link, "form": form, "stays": stays})


@login_not_required
def reset_password(request: HttpRequest, token: str) -> HttpResponse:
    account, form = people.account_to_reset(token), PasswordForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            login(request, people.reset_password(token, **form.cleaned_data))
            messages.success(request, "Your password has been changed.")
            return redirect("home")
    return render(request, "people/reset.html", {"account": account, "form": form})


urlpatterns = [
    path("studies/<str:study>/people/", people_page, name="people"),
    path("studies/<str:study>/people/invite/", invite, name="invite"),
    path(
        "studies/<str:study>/people/invitations/<int:link_id>/",
        withdraw_invitation,
        name="withdraw-invitation",
    ),
    path("studies/<str:study>/people/members/<str:member>/", change_member, name="change-member"),
    path("accounts/join/<str:token>/", join, name="join"),
    path("accounts/reset/<str:token>/", reset_password, name="reset-password"),
]
