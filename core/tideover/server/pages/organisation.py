"""The pages for projects, members, tokens, usage and the audit log."""

import time
from collections import Counter
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from tideover.base.errors import InvalidInputError
from tideover.server import callers, invitations, members, models, projects, records, tokens
from tideover.server.callers import Caller
from tideover.server.models import Id
from tideover.server.pages.layout import Form, go_to, show
from tideover.server.state import Shared, State, Visitor

router = APIRouter()
_COUNTS = ("pushed", "pulled", "claims")


@router.get("/")
def projects_page(state: Shared, request: Request, caller: Visitor) -> Response:
    with state.database.reading() as db:
        logs = projects.listed(db, caller)
    return show(request, caller, "projects.html", logs=logs, server=state.base_url(request))


@router.post("/projects")
def create_project_form(state: Shared, caller: Visitor, form: Form) -> Response:
    with state.database.writing() as db:
        projects.create(db, caller, models.NewProject(**form))
    return go_to("/")


@router.post("/projects/{project}/delete")
def delete_project_form(state: Shared, caller: Visitor, project: Id, form: Form) -> Response:
    with state.database.writing() as db:
        if callers.project_for(db, caller, project).name != form.get("name"):
            raise InvalidInputError(
                "That is not its name, so nothing was deleted.", remedy="Type the name exactly."
            )
        projects.delete(db, caller, project)
    state.replicas.drop(project)
    return go_to("/")


@router.get("/members")
def members_page(state: Shared, request: Request, caller: Visitor) -> Response:
    return _members(state, request, caller)


@router.post("/members/{member}/role")
def set_role_form(state: Shared, caller: Visitor, member: Id, form: Form) -> Response:
    with state.database.writing() as db:
        members.set_role(db, caller, member, models.NewRole(**form).role)
    return go_to("/members")


@router.post("/members/{member}/access")
def set_access_form(state: Shared, caller: Visitor, member: Id, form: Form) -> Response:
    project = models.NewInvitation(**form).project
    with state.database.writing() as db:
        projects.set_access(db, caller, project, member, "off" not in form)
    return go_to("/members")


@router.post("/members/{member}/password-link")
def password_link_form(state: Shared, request: Request, caller: Visitor, member: Id) -> Response:
    with state.database.writing() as db:
        link = invitations.for_new_password(db, caller, state.base_url(request), member)
    return _members(state, request, caller, link.url)


@router.post("/members/{member}/remove")
def remove_member_form(state: Shared, caller: Visitor, member: Id) -> Response:
    with state.database.writing() as db:
        members.remove(db, caller, member)
    return go_to("/members")


@router.post("/invitations")
def invite_form(state: Shared, request: Request, caller: Visitor, form: Form) -> Response:
    with state.database.writing() as db:
        link = invitations.invite(db, caller, state.base_url(request), models.NewInvitation(**form))
    return _members(state, request, caller, link.url)


@router.post("/invitations/{invitation}/withdraw")
def withdraw_form(state: Shared, caller: Visitor, invitation: Id) -> Response:
    with state.database.writing() as db:
        invitations.withdraw(db, caller, invitation)
    return go_to("/members")


@router.get("/tokens")
def tokens_page(state: Shared, request: Request, caller: Visitor) -> Response:
    return _tokens(state, request, caller)


@router.post("/tokens")
def create_token_form(state: Shared, request: Request, caller: Visitor, form: Form) -> Response:
    new = models.NewToken(**{name: value for name, value in form.items() if value})
    with state.database.writing() as db:
        made = tokens.create(db, caller, new)
    return _tokens(state, request, caller, made.secret)


@router.post("/tokens/{token}/rotate")
def rotate_token_form(state: Shared, request: Request, caller: Visitor, token: Id) -> Response:
    with state.database.writing() as db:
        made = tokens.rotate(db, caller, token)
    return _tokens(state, request, caller, made.secret)


@router.post("/tokens/{token}/revoke")
def revoke_token_form(state: Shared, caller: Visitor, token: Id) -> Response:
    with state.database.writing() as db:
        tokens.revoke(db, caller, token)
    return go_to("/tokens")


@router.get("/audit")
def audit_page(
    state: Shared,
    request: Request,
    caller: Visitor,
    before: Annotated[int, Query(ge=0, lt=2**53)] = 0,
) -> Response:
    with state.database.reading() as db:
        entries = records.audit_entries(db, caller, before)
    older = entries[-1].n if len(entries) == records.AUDIT_PAGE else 0
    return show(request, caller, "audit.html", entries=entries, older=older)


@router.get("/usage")
def usage_page(state: Shared, request: Request, caller: Visitor) -> Response:
    with state.database.reading() as db:
        rows = records.usage(db, caller)
    moments = (time.time() - 86400 * ago for ago in reversed(range(records.USAGE_DAYS)))
    days = [time.strftime("%Y-%m-%d", time.gmtime(moment)) for moment in moments]
    totals = {by: _totals(rows, by) for by in ("day", "project", "member")}
    daily = {what: [totals["day"].get(day, Counter())[what] for day in days] for what in _COUNTS}
    return show(request, caller, "team_usage.html", days=days, daily=daily, totals=totals)


def _totals(rows: list[models.Usage], by: str) -> dict[str, Counter[str]]:
    totals: dict[str, Counter[str]] = {}
    for row in rows:
        counts = {what: getattr(row, what) for what in _COUNTS}
        totals.setdefault(getattr(row, by), Counter()).update(counts)
    return totals


def _members(state: State, request: Request, caller: Caller, secret: str = "") -> Response:
    with state.database.reading() as db:
        values: dict[str, Any] = {
            "members": members.listed(db, caller),
            "invitations": invitations.listed(db, caller),
            "projects": _names(projects.listed(db, caller)),
        }
    roles = callers.ROLES[: callers.ROLES.index(caller.role) + 1]
    values |= {"roles": roles, "secret": secret, "current": "/members"}
    return show(request, caller, "members.html", **values)


def _tokens(state: State, request: Request, caller: Caller, secret: str = "") -> Response:
    with state.database.reading() as db:
        values: dict[str, Any] = {
            "tokens": tokens.listed(db, caller),
            "projects": _names(projects.listed(db, caller)),
        }
    values |= {"secret": secret, "server": state.base_url(request), "current": "/tokens"}
    return show(request, caller, "tokens.html", **values)


def _names(logs: list[models.Project]) -> dict[str, str]:
    return {each.id: each.name for each in logs if each.kind == "project"}
