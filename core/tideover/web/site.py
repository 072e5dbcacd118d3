"""What an application that hosts the pages tells them about each request."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import NamedTuple

from tideover.api.dashboard.project import Dashboard


class Link(NamedTuple):
    label: str
    href: str
    #: The key that follows it.
    key: str = ""
    #: Sent as a POST, as signing out must be.
    post: bool = False


@dataclass(frozen=True)
class Frame:
    """What the layout shows around a page."""

    #: The project's name, and the page on which another is chosen.
    name: str = ""
    chooser: str = "/"
    #: The host's own navigation, which follows the project's pages.
    links: Sequence[Link] = ()


@dataclass(frozen=True)
class Visit:
    """One request for one project's pages, by someone who has been let in."""

    #: Called, entered and left on the one thread that handles the request.
    open: Callable[[], AbstractContextManager[Dashboard]]
    frame: Frame
    #: The path under which the pages lie, without a final slash.
    base: str = ""
    can_write: bool = True
    #: The journal, the sessions and the doctor exist only where the agents run.
    local: bool = False
