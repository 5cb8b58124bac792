"""Schemathesis sends every operation in the OpenAPI schema values that fit it and values that do not."""

import json
import os

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, transaction
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer
from hypothesis import HealthCheck, Phase, given, settings, strategies
from rest_framework.authtoken.models import Token
from schemathesis import GenerationMode

pytestmark = [pytest.mark.django_db, pytest.mark.services]

EXAMPLES = int(os.environ.get("FACSLAB_TEST_EXAMPLES", "5"))


@pytest.fixture
def schema():
    described = json.loads(OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True)))
    # Closing the connection would end the transaction that holds the study.
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    yield schemathesis.openapi.from_dict(described)
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.mark.slow
def test_no_request_gets_a_server_error(planted, schema):
    application, values, faults, answered = get_wsgi_application(), planted.values(), {}, set()
    headers = {"Authorization": f"Token {Token.objects.create(user=planted.owner).key}"}
    operations = [found.ok() for found in schema.get_all_operations()]
    # Last, because a rollback cannot bring back a deleted file.
    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):
        takes_input = list(operation.query) or list(operation.body)
        modes = GenerationMode if takes_input else [GenerationMode.POSITIVE]

        @given(strategies.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
        @settings(
            max_examples=EXAMPLES if takes_input else 1,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        def send(case):
            # Made-up names and ids would get no further than 404.
            case.path_parameters = {name: values[name][0] for name in case.path_parameters or {}}
            with transaction.atomic():
                status = case.call(app=application, headers=headers, base_url="http://localhost").status_code
                transaction.set_rollback(True)
            if status >= 500:
                faults[case.operation.label] = case.query, case.body
            elif status < 300:
                answered.add(case.operation.label)

        send()
    assert not faults
    assert len(answered) > len(operations) / 2
