"""The `apply_patch` format, in which OpenAI's models edit files in any harness."""

from __future__ import annotations

BEGIN = "*** Begin Patch"
_HEADERS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")


def changes(patch: str) -> tuple[tuple[str, ...], str]:
    """Return the files that a patch changes, and the lines that it adds."""
    files, added = [], []
    for line in patch.partition(BEGIN)[2].partition("\n*** End Patch")[0].split("\n"):
        if line.startswith(_HEADERS):
            files.append(line.partition(": ")[2].strip())
        elif line.startswith("+"):
            added.append(line[1:])
    return tuple(files), "\n".join(added)
