from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotation.codebook import codebook, forms, table
from annotation.core import permissions
from annotation.core.views import Request, cleaned, errors_on
from annotation.domain import facs
from annotation.models import Code, Study


def _led(request: Request, study: str) -> Study:
    return permissions.study_for(request.user, study, permissions.LEADS)


def page(request: Request, study: str) -> HttpResponse:
    found = permissions.study_for(request.user, study)
    rows = codebook.rows_of(found)
    missing = {name: [au for au in aus if au not in found.aus] for name, aus in facs.REGIONS.items()}
    context = {
        "study": found,
        "groups": codebook.by_group(row for row in rows if not row.retired),
        "retired": [row for row in rows if row.retired],
        "missing": missing,
        "others": permissions.visible_studies(request.user).exclude(pk=found.pk),
    }
    return render(request, "codebook/page.html", context)


def code(request: Request, study: str, name: str | None = None) -> HttpResponse:
    found = _led(request, study)
    row = codebook.row_of(found, name) if name else Code()
    rows = codebook.rows_of(found)
    others = [o for o in rows if o.code != row.code and (not o.retired or o.code in row.excludes)]
    form = forms.CodeForm(request.POST or None, row, others)
    if form.is_valid():
        with errors_on(form):
            if name:
                saved = codebook.change_code(request.user, found, name, form.cleaned_data)
            else:
                saved = codebook.add_code(request.user, found, form.cleaned_data)
            messages.success(request, f"Saved {saved}.")
            return redirect("codebook", found.name)
    context = {"study": found, "row": row, "form": form, "groups": codebook.by_group(rows)}
    return render(request, "codebook/code.html", context)


@require_POST
def act(request: Request, study: str, name: str) -> HttpResponse:
    found, action = _led(request, study), cleaned(forms.ActionForm(request.POST))["action"]
    if action == "remove":
        codebook.remove_code(request.user, found, name)
    else:
        codebook.change_code(request.user, found, name, {"retired": action == "retire"})
    return redirect("codebook", found.name)


@require_POST
def move(request: Request, study: str) -> HttpResponse:
    found, given = _led(request, study), cleaned(forms.MoveForm(request.POST))
    if given["code"]:
        codebook.move_code(request.user, found, given["code"], given["by"])
    else:
        codebook.move_group(request.user, found, given["group"], given["by"])
    return redirect("codebook", found.name)


@require_POST
def add_facs(request: Request, study: str) -> HttpResponse:
    found, aus = _led(request, study), cleaned(forms.FacsCodesForm(request.POST))["aus"]
    codebook.add_facs_codes(request.user, found, aus)
    messages.success(request, f"Added {facs.listed(aus)}.")
    return redirect("codebook", found.name)


@require_POST
def upload(request: Request, study: str) -> HttpResponse:
    found, given = _led(request, study), cleaned(forms.UploadForm(request.POST, request.FILES))
    messages.success(request, table.add_upload(request.user, found, **given))
    return redirect("codebook", found.name)


@require_POST
def copy(request: Request, study: str) -> HttpResponse:
    found, given = _led(request, study), cleaned(forms.CopyForm(request.POST))
    other = permissions.study_for(request.user, given["study"])
    messages.success(request, table.copy_from(request.user, found, other, given["overwrite"]))
    return redirect("codebook", found.name)


urlpatterns = [
    path("studies/<str:study>/codebook/", page, name="codebook"),
    path("studies/<str:study>/codebook/new/", code, name="new-code"),
    path("studies/<str:study>/codebook/move/", move, name="move-code"),
    path("studies/<str:study>/codebook/facs/", add_facs, name="add-facs-codes"),
    path("studies/<str:study>/codebook/import/", upload, name="import-codebook"),
    path("studies/<str:study>/codebook/copy/", copy, name="copy-codebook"),
    path("studies/<str:study>/codebook/codes/<str:name>/", code, name="code"),
    path("studies/<str:study>/codebook/codes/<str:name>/state/", act, name="code-state"),
]
