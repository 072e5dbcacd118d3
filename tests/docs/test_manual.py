"""The manual's examples run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
ID = re.compile(r"\b[0-9a-f]{8}\b")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=[page.name for page in found])


@pages_with("console")
@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
def test_commands_succeed_and_print_what_the_page_shows(page, repo):
    subprocess.run(["git", "commit", "-q", "--allow-empty", "-m", "Start"], check=True)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.defpath}"}
    real_ids = {}
    for step in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, *shown = step.splitlines()
        command = ID.sub(lambda id: real_ids.get(id[0], id[0]), command)
        done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        for id, real in zip(ID.findall("\n".join(shown)), ID.findall(done.stdout), strict=False):
            real_ids.setdefault(id, real)
        printed = " ".join(ID.sub("ID", done.stdout + done.stderr).split())
        for line in shown:
            assert " ".join(ID.sub("ID", line).split()) in printed, command


@pages_with("python")
def test_python_examples_run(page, repo):
    for block in blocks(page, "python"):
        exec(block, {})


def test_links_lead_to_files_and_headings_that_exist():
    def anchors(page):
        headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}

    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text("utf-8")):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []
