"""Whether the person's rules are still recalled after three months of other sessions.

    python -m benchmarks.upkeep.silting FOLDER...

Repositories are taken a quarter at a time. Their conversations come first, and all the others
follow over 90 days. A rule counts if the start package holds it, or a prompt on its subject
brings it.
"""

import sys
from collections import Counter

from benchmarks.extraction import data
from benchmarks.processes import bench
from benchmarks.upkeep.replay import DAY, Replay
from tideover.api.dashboard.project import Dashboard
from tideover.embedding.status import status

FOLDS = 4
DAYS = 90


def rules_of(conversation):
    return [
        item
        for item in conversation.items
        if (item["kind"], item["need"], item.get("reversed_at")) == ("rule", "must", None)
        and any(conversation.turns[at].role == "user" for at in item["at"])
    ]


def run_fold(scratch, first, others, states):
    def holds(texts, rule):
        return any(states(text, rule["keys"]) for text in texts)

    def active():
        return replay.store.column(
            "SELECT text FROM memories WHERE status = 'active' AND scope != 'session'"
        )

    rules = [rule for conversation in first for rule in rules_of(conversation)]
    counts = Counter(rules=len(rules))
    with Replay(scratch.folder, DAYS + 1) as replay:
        for conversation in first:
            replay.session(conversation.turns, lasting=DAY / len(first))
        captured = [rule for rule in rules if holds(active(), rule)]
        for number, conversation in enumerate(others, 1):
            replay.session(conversation.turns, lasting=DAYS * DAY / len(others))
            if number % 15 == 0 or number == len(others):
                replay.chores()
        counts.update(captured=len(captured), active=sum(holds(active(), r) for r in captured))
    with Dashboard.at() as project:
        start = project.recall.context().text.splitlines()
        for rule in captured:
            subject = " and ".join(group[0] for group in rule["keys"])
            prompts = {"gist": rule["gist"], "keys": f"Next, let's look at {subject}."}
            counts["start"] += holds(start, rule)
            for name, prompt in prompts.items():
                recalled = project.for_prompt(prompt).text.splitlines()
                counts[name] += holds(start + recalled, rule)
    return counts


def main():
    conversations = data.load(sys.argv[1:])
    states, fold_of = data.load_scorer(sys.argv[1]).states, data.folds(conversations, FOLDS)
    counts = Counter()
    with bench() as scratch:
        print(f"Model: {status().model or 'none'}")
        for fold in range(FOLDS):
            scratch.repository(f"fold-{fold}")
            first = [each for each in conversations if fold_of[each.owner] == fold]
            others = [each for each in conversations if fold_of[each.owner] != fold]
            counts += run_fold(scratch, first, others, states)
    print(f"{counts['captured']} of {counts['rules']} must-keep rules were captured. Of those:")
    for name, label in (
        ("active", "still active"),
        ("start", "in the start package"),
        ("gist", "there, or recalled by the labeller's wording of the rule"),
        ("keys", "there, or recalled by two or three words of its subject"),
    ):
        print(f"  {counts[name] / counts['captured']:.0%} ({counts[name]}) {label}")


if __name__ == "__main__":
    main()
