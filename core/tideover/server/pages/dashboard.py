"""The dashboard's own pages, for each project that the visitor can see."""

from functools import partial

from fastapi import APIRouter

from tideover.base.errors import InvalidInputError
from tideover.server import callers
from tideover.server.models import Id
from tideover.server.pages.layout import SIGN_OUT
from tideover.server.state import Shared, Visitor
from tideover.web import routes
from tideover.web.site import Frame, Link, Visit

PREFIX = "/p/{project}"


def _visit(state: Shared, caller: Visitor, project: Id) -> Visit:
    with state.database.reading() as db:
        row = callers.project_for(db, caller, project)
    if row.key_check:
        raise InvalidInputError(
            f"{row.name} is encrypted, so the server cannot show its memories or tasks.",
            remedy="Run `tideover ui` in a linked clone.",
        )
    return Visit(
        partial(state.replicas.opened, caller, project),
        Frame(row.name, "/", [Link("Projects", "/"), SIGN_OUT]),
        PREFIX.format(project=project),
        can_write=row.kind == "project" or caller.is_admin,
    )


router = APIRouter()
router.include_router(routes.router(_visit), prefix=PREFIX)
