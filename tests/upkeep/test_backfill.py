"""Past sessions that overlap are captured in the order in which things were said."""

import time

import pytest

from tests.rigs.transcripts import BUILDERS

THEN = 1.7e9
NPM = "We'll use npm as the package manager."
REDIS = "Use Redis for the queue, not SQS, because it is local."
TABS = "Always indent with tabs."


@pytest.fixture
def overlapping(repo, home):
    """Each session takes back something that the other said."""
    long = BUILDERS["claude"](home / ".claude/projects/p/a.jsonl", session="a", cwd=repo, at=THEN)
    long.exchange(NPM, "Done.", REDIS, "Done.")
    path = home / ".codex/sessions/2026/01/01/rollout-b.jsonl"
    short = BUILDERS["codex"](path, session="b", cwd=repo, at=THEN + 1000)
    short.exchange("Forget that we use npm.", "Done.", TABS, "Done.")
    short.exchange("Switch the queue from Redis to SQS.", "Done.")
    long.at = THEN + 5000
    long.exchange("Forget the rule about tabs.", "Done.")


@pytest.mark.parametrize("journal", ["true", "false"])
def test_later_words_win_whichever_file_holds_them(overlapping, project, repo, journal):
    (repo / ".git/tideover").mkdir()
    (repo / ".git/tideover/settings.toml").write_text(f"journal = {journal}\n")
    progress = []
    captured = project.capture.backfill(on_progress=lambda *counts: progress.append(counts))
    assert (captured.transcripts, captured.turns, progress) == (2, 12, [(1, 2), (2, 2)])
    assert [m.text for m in project.memories.list()] == ["Switch the queue from Redis to SQS."]
    assert project.capture.backfill().turns == 0


def test_it_resumes_in_the_middle_of_a_session(overlapping, project):
    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        project.capture.backfill(on_progress=interrupt)
    assert project.capture.backfill().turns == 2
    assert len(project.memories.list()) == 1


def test_the_first_package_fits_todays_code(project, repo, home, commit):
    commit({"src/db.py": "connect()", "src/legacy.py": "parse()"}, days_ago=60)
    log = BUILDERS["claude"](home / ".claude/projects/p/a.jsonl", cwd=repo, at=time.time() - 4e6)
    log.exchange("All queries must go through src/db.py.", "Done.")
    log.exchange("Always parse dates with src/legacy.py.", "Done.")
    commit({"src/db.py": None, "src/store.py": "connect()", "src/legacy.py": None}, days_ago=10)
    assert project.capture.backfill().memories == 2
    rules = [line for line in project.recall.context().text.splitlines() if "- user:" in line]
    assert ["go through src/store.py" in line for line in rules] == [True]
