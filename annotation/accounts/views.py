from django import forms
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from rest_framework.authtoken.models import Token

from annotation.accounts import accounts
from annotation.core.views import Request, errors_on


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class NewAccountForm(PasswordForm):
    username = forms.CharField(
        help_text="It stands beside your codings in reports and exports. No spaces.",
        widget=forms.TextInput({"autofocus": True, "autocomplete": "username"}),
    )
    field_order = ["username", "password"]


@login_not_required
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    form = NewAccountForm(request.POST or None)
    with transaction.atomic():
        accounts.check_first_account_token(token)
        if form.is_valid():
            with errors_on(form):
                login(request, accounts.create(form.cleaned_data["username"], form.cleaned_data["password"]))
                return redirect("home")
    return render(request, "accounts/first.html", {"form": form})


class ChangePassword(auth_views.PasswordChangeView):
    template_name = "accounts/account.html"

    def get_success_url(self) -> str:
        Token.objects.filter(user=self.request.user.pk).delete()
        messages.success(self.request, "Your password has been changed.")
        return self.request.path


def new_token(request: Request) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    Token.objects.filter(user=request.user).delete()
    return render(request, "accounts/token.html", {"token": Token.objects.create(user=request.user)})


log_in = auth_views.LoginView.as_view(
    template_name="accounts/login.html", extra_context={"needs_first_account": accounts.first_account_path}
)
urlpatterns = [
    path("accounts/login/", log_in, name="login"),
    path("accounts/logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("accounts/first/<str:token>/", first_account, name="first-account"),
    path("accounts/me/", ChangePassword.as_view(), name="account"),
    path("accounts/token/", new_token, name="new-token"),
]
