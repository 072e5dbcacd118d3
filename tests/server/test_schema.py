"""Schemathesis makes requests from the OpenAPI document, valid and not."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = (not_a_server_error, status_code_conformance, response_schema_conformance)


def test_no_request_gives_a_server_error(server, owner, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr(server.app.state.shared._guesses, "take", lambda key: None)
    invitation = server.ok(owner, "POST", "/invitations", {})
    other = server.join(server.ok(owner, "POST", "/invitations", {})["url"], "Bob")
    # Made-up ids get no further than a 404, so half of the requests name things that exist.
    real = {
        "project": server.ok(owner, "POST", "/projects", {"name": "app"})["id"],
        "member": server.ok(other, "GET", "/me")["id"],
        "token": server.ok(owner, "POST", "/tokens", {"label": "ci"})["id"],
        "invitation": invitation["id"],
    }
    schema = schemathesis.openapi.from_url(f"{server.url}/openapi.json")
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()
    for operation in sorted(operations, key=lambda each: each.method.upper() == "DELETE"):
        modes = [GenerationMode.POSITIVE]
        if list(operation.body) or list(operation.query):
            modes.append(GenerationMode.NEGATIVE)

        @given(st.one_of([operation.as_strategy(generation_mode=m) for m in modes]), st.booleans())
        @settings(max_examples=15, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        def check(case, made_up):
            if not made_up:
                case.path_parameters = {name: real[name] for name in case.path_parameters or ()}
            response = case.call(headers={"authorization": f"Bearer {owner}"})
            case.validate_response(response, checks=CHECKS)
            statuses.add(response.status_code)

        check()
    assert {200, 201, 204, 400, 404} <= statuses
