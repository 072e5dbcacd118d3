"""Charts of what is remembered, handed back, masked and stored."""

from fastapi import Response

from tideover.web.page import Page


def charts(page: Page) -> Response:
    return page.show("usage.html", report=page.project.usage.report(days=page.number("days", 30)))
