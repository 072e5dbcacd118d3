"""One memory for all the real harnesses in a repository."""

from tests.rigs.drivers import DRIVERS

DECISIONS = {
    "claude": (
        "Pelican",
        "Use Pelican, not RabbitMQ, for the job queue, because it needs no broker.",
    ),
    "codex": ("Marmot", "Use Marmot, not Webpack, for bundling, because it starts faster."),
    "gemini": ("Quokka", "Use Quokka, not Sphinx, for the manual, because it reads Markdown."),
    "opencode": ("Ibex", "Use Ibex, not Terraform, for provisioning, because it keeps no state."),
    "pi": ("Tapir", "Use Tapir, not Selenium, for browser tests, because it is less flaky."),
    "copilot": ("Okapi", "Use Okapi, not Sentry, for error reports, because we can host it."),
}


def test_each_harness_hands_a_decision_to_the_next(machine_with):
    machine = machine_with(*DECISIONS)
    machine.install(*DECISIONS)
    settled = []

    for name, (choice, decision) in DECISIONS.items():
        with DRIVERS[name](machine) as session:
            request = session.say(decision)
        assert [earlier for earlier in settled if earlier in request.packages] == settled, name
        settled.append(choice)

    with DRIVERS["claude"](machine) as session:
        request = session.say("Good morning.")
    assert [choice for choice in settled if choice in request.packages] == settled
    assert len(machine.memories()) == len(DECISIONS)


def test_copilot_runs_claudes_hooks_too_and_nothing_happens_twice(machine_with):
    machine = machine_with("claude", "copilot")
    machine.install("copilot")
    machine.install("claude", "--scope", "project")
    machine.tideover("add", DECISIONS["codex"][1])

    with DRIVERS["copilot"](machine) as session:
        request = session.say(DECISIONS["copilot"][1])

    (log,) = machine.home.glob(".copilot/session-state/*/events.jsonl")
    assert '"userPromptSubmitted"' in log.read_text()  # which only Claude's settings hook
    assert request.text.count("/tideover-memory") == 1
    machine.await_memory("Okapi")
    assert len(machine.memories()) == 2
