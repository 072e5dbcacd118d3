import io
import os
import subprocess
import sys

import pytest

from tideover.base.errors import ConflictError, InvalidInputError
from tideover.store import changes, clock
from tideover.store.merge import Change


@pytest.fixture
def press(cli, monkeypatch):
    def run(keys, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        return cli("review", *arguments)

    return run


@pytest.fixture
def pair(project):
    return [project.memories.add(f"The request timeout is {n} seconds.") for n in (30, 300)]


@pytest.mark.parametrize(("key", "left"), [("t", [1]), ("o", [0]), ("b", [0, 1])])
def test_a_conflict_is_settled_with_one_key_for_good(project, press, pair, key, left):
    shown = press(f"?\n{key}")
    assert shown.count("conflict:") == 1
    project.memories.edit(pair[left[0]].id, replace=("The", "Our"))
    project.upkeep.run()
    assert {(m.id, m.conflict) for m in project.memories.list()} == {(pair[n].id, "") for n in left}
    assert press("") == "Nothing to review.\n"


def test_skipping_quitting_and_the_end_of_input_change_nothing(project, press, pair):
    for keys in ("s", "qt", ""):
        press(keys)
    assert len(project.upkeep.review()) == 1


def test_health_counts_what_review_walks_through(cli, project, press, pair, arrive, commit):
    commit({"a.py": "x"})
    doubtful = project.memories.add("The parser is in a.py.")
    commit({"a.py": None})
    stale = arrive("Keep commits small.", days_ago=200)
    followup = arrive("Leave the cache for later.", days_ago=40, kind="followup")
    cli("upkeep")
    counts = cli("health", "--json")
    assert counts["memories"]["active"] == 5
    assert {name for name, count in counts["review"].items() if count == 1} == {
        *("conflict", "doubtful", "followup", "stale")
    }
    assert "a.py was deleted" in press("bkda")
    cli("upkeep")
    assert not any(cli("health", "--json")["review"].values())
    assert project.memories.get(doubtful.id).doubt == ""
    assert project.memories.get(followup.id).status == "resolved"
    cli("undo")
    assert project.memories.get(stale.id).status == "active"


def test_a_rival_wording_can_be_chosen(project, press, store):
    memory = project.memories.add("Keep commits small.")
    (first,) = changes.of_entity(store, memory.id)
    project.memories.edit(memory.id, text="Keep commits tiny.")
    stamp = clock.next_stamp(store).partition("-")[0] + "-abc"
    fields = {"text": "Keep commits short."}
    changes.receive(
        store, [Change(stamp, "memory", memory.id, "edit", "o", "user", fields, (first.stamp,))]
    )
    assert "[1] Use: Keep commits tiny." in press("1")
    chosen = project.memories.get(memory.id)
    assert (chosen.text, chosen.rivals) == ("Keep commits tiny.", ())


def test_a_fix_that_does_not_fit_changes_nothing(cli, project, pair):
    with pytest.raises(InvalidInputError, match="not a fix"):
        project.upkeep.fix(pair[1].id, "conflict", "resolve")
    with pytest.raises(ConflictError):
        project.upkeep.fix(pair[1].id, "doubtful", "archive")
    with pytest.raises(ConflictError):
        project.upkeep.fix(pair[1].id, "conflict", "this", if_hash="old")
    assert "conflict, doubtful" in cli("review", "everything", code=1)
    assert len(project.memories.list()) == 2


def test_an_empty_repository_gets_no_store(cli, repo):
    cli("upkeep")
    assert cli("review") == "Nothing to review.\n"
    assert "never" in cli("health")
    assert not (repo / ".git" / "tideover").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_on_a_terminal_a_key_needs_no_enter(project, pair):
    import termios
    import time

    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "tideover", "review"]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.DEVNULL) as process:
        while termios.tcgetattr(theirs)[3] & termios.ICANON and process.poll() is None:
            time.sleep(0.02)
        os.write(ours, b"t")
        assert process.wait(60) == 0
    os.close(ours)
    os.close(theirs)
    assert [memory.id for memory in project.memories.list()] == [pair[1].id]


def test_captured_memories_reach_the_vault_only_by_a_yes(cli, agent, press, repo):
    def notes():
        return [path.read_text("utf-8") for path in repo.glob(".tideover/[A-Z]*/*.md")]

    def waiting():
        return cli("health", "--json")["review"]["approval"]

    session = agent()
    session.say("Use SQLite, not Redis, because we want no daemon.")
    session.say("Never push to main.")
    session.say("Use pnpm, not npm, because it is faster.")
    session.say("Always write the changelog in English.")
    assert waiting() == 0  # there is nowhere to go yet
    cli("vault", "init")
    assert (waiting(), notes()) == (4, [])

    press("ynas", "approval")
    (note,) = notes()
    assert "SQLite" in note and waiting() == 1
    cli("vault", "init", "--share-all")
    assert waiting() == 0
    assert sorted("SQLite" in each for each in notes() if "changelog" not in each) == [True]
    assert len(notes()) == 2
    assert not any(b"push to" in path.read_bytes() for path in repo.glob(".tideover/*/*"))
