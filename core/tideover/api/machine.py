"""What lies around a repository on this machine."""

from collections.abc import Sequence

from tideover.api.workspace import Workspace
from tideover.doctor.findings import Finding
from tideover.store import known


class Machine:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def other_repositories(self) -> Sequence[str]:
        """Return the folders of the user's other repositories that have a memory."""
        own = self._workspace.repository.folder
        return [each.root for each in known.repositories() if each.folder != own]

    def examine(self) -> Sequence[Finding]:
        """Run the doctor's checks, which start the installed hooks and change nothing."""
        from tideover.doctor.examining import examine

        return examine(self._workspace.repository)
