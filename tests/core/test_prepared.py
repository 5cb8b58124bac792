"""A prepared query gives what the ORM gives, or refuses."""

import sys
from datetime import date
from itertools import product

import pytest
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from rest_framework.authtoken.models import Token

from annotation.accounts import logins
from annotation.coding import checkout, editing
from annotation.consent import bin
from annotation.core import permissions
from annotation.core.prepared import prepared
from annotation.models import Clip, Coding, Study
from annotation.studies import studies
from tests.factories import bare_clip, member, submitted

pytestmark = pytest.mark.services


def test_every_prepared_query_gives_the_rows_that_the_orm_gives(study, lead, coder, clip):
    outsider = member(studies.create_study(None, "other"), "outsider", "lead")
    gone = member(study, "gone", "viewer")
    User.objects.filter(pk=gone.pk).update(is_active=False)
    for shown in (clip, binned := bare_clip(study, name="binned")):
        editing.unpack(submitted(shown, "ana", [("25", 1, 5), ("25", 9, 12), ("24", 3, 4)]))
    bin.put(None, binned)
    checkout.start_blind(member(study, "blind", "lead"), clip)
    users, studies_, clips, codings = (
        [0, *rows.values_list("pk", flat=True)]
        for rows in (User.objects, Study.objects, Clip.everything, Coding.objects)
    )
    keys = ["wrong", *(Token.objects.create(user=user).key for user in (lead, gone, outsider))]
    cases = {
        logins._active_user: [users],
        logins._token: [keys],
        permissions._membership: [users, studies_],
        permissions._visible_clip: [users, clips],
        permissions._visible_coding: [users, codings],
        editing._codes_in_use: [studies_],
        editing._locked: [codings],
        editing._overlapping: [codings, ["25", "24"], [0, 6], [4, 9]],
    }
    modules = (
        module for name, module in sys.modules.items() if name.startswith(("annotation", "models_app"))
    )
    assert {q for module in modules for q in vars(module).values() if isinstance(q, prepared)} == set(cases)
    with transaction.atomic():
        for query, values in cases.items():
            found = [query(*arguments) for arguments in product(*values)]
            assert found == [list(query.build(*arguments)) for arguments in product(*values)]
            assert any(found) and not all(found)


@pytest.mark.parametrize(
    "build",
    [
        lambda name: Study.objects.filter(name__startswith=name),
        lambda pk: Study.objects.filter(pk=pk + 1),
        lambda pk: Study.objects.filter(pk=pk).exclude(pk=-pk),
        lambda pk: Study.objects.all(),
        lambda pk: Study.objects.filter(pk=pk, created_at__lt=timezone.now()),
        lambda pk: Study.objects.filter(pk=pk, created_at__date=date(2020, 1, 1)),
    ],
)
def test_a_query_whose_sql_cannot_be_used_again_is_refused(db, build):
    with pytest.raises(TypeError, match="cannot be run as a prepared query"):
        prepared(build)(1)


@pytest.mark.parametrize("argument", [None, "1", 1.5, 2**63])
def test_an_argument_that_the_orm_would_have_converted_is_refused(db, argument):
    with pytest.raises(TypeError, match="is no int"):
        prepared(lambda pk: Study.objects.filter(pk=pk))(argument)
