from datetime import UTC, datetime
from pathlib import Path

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path

from annotation.accounts import accounts
from annotation.backups import backups, copies
from annotation.core.views import Request, errors_on
from annotation.jobs import jobs
from annotation.models import Job


class RestoreForm(forms.Form):
    path = forms.CharField(
        label="Backup file",
        max_length=backups.MAX_PATH_LENGTH,
        help_text="Its full path on the computer that runs facslab.",
    )


def backup_page(request: Request) -> HttpResponse:
    accounts.require_administrator(request.user)
    if request.method == "POST":
        jobs.enqueue("backup", user=request.user)
        return redirect("backups")
    context = {
        "job": Job.objects.filter(kind="backup").last(),
        "latest": _described(backups.for_download()) if backups.for_download().exists() else None,
        "left_out": backups.left_out(),
        "copies": [_described(copy) for copy in copies.listed()],
    }
    return render(request, "backups/page.html", context)


def _described(file: Path) -> dict:
    return {
        "path": file,
        "size": file.stat().st_size,
        "made": datetime.fromtimestamp(file.stat().st_mtime, UTC),
    }


@login_not_required
def restore_page(request: HttpRequest, token: str) -> HttpResponse:
    accounts.check_first_account_token(token)
    form = RestoreForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            backups.restore(Path(form.cleaned_data["path"].strip('"')))
            messages.success(request, "The backup has been restored. Log in as you did before.")
            if note := backups.left_out():
                messages.info(request, note)
            return redirect("login")
    return render(request, "backups/restore.html", {"form": form})


urlpatterns = [
    path("backups/", backup_page, name="backups"),
    path("accounts/first/<str:token>/restore/", restore_page, name="restore-backup"),
]
