"""Whether the person's rules are still recalled after three months of other sessions.

    python -m benchmarks.upkeep.silting FOLDER...

Repositories are taken a quarter at a time. Their conversations come first, and all the others
follow over 90 days. A rule counts if the start package holds it, or a prompt on its subject
brings it. Asking before the 90 days as well tells silting from what capture and recall miss anyway.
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
WAYS = {
    "start": "In the start package",
    "gist": "There, or recalled by the labeller's wording of the rule",
    "keys": "There, or recalled by two or three words of its subject",
}


def rules_of(conversation):
    return [
        item
        for item in conversation.items
        if (item["kind"], item["need"], item.get("reversed_at")) == ("rule", "must", None)
        and any(conversation.turns[at].role == "user" for at in item["at"])
    ]


def reached(rules, holds):
    """Return the numbers of the rules that reach a new session, for each of `WAYS`."""
    found = {way: set() for way in WAYS}
    with Dashboard.at() as project:
        start = project.recall.context().text.splitlines()
        for number, rule in enumerate(rules):
            subject = " and ".join(group[0] for group in rule["keys"])
            prompts = {"start": "", "gist": rule["gist"], "keys": f"Next, let's look at {subject}."}
            for way, prompt in prompts.items():
                recalled = project.for_prompt(prompt).text.splitlines() if prompt else []
                if holds(start + recalled, rule):
                    found[way].add(number)
    return found


def run_fold(scratch, first, others, states):
    def holds(texts, rule):
        return any(states(text, rule["keys"]) for text in texts)

    def stored(rules):
        sql = "SELECT text FROM memories WHERE status = 'active' AND scope != 'session'"
        texts = replay.store.column(sql)
        return [rule for rule in rules if holds(texts, rule)]

    rules = [rule for conversation in first for rule in rules_of(conversation)]
    with Replay(scratch.folder, DAYS + 1) as replay:
        for conversation in first:
            replay.session(conversation.turns, lasting=DAY / len(first))
        captured = stored(rules)
        replay.chores()
        before = reached(captured, holds)
        for number, conversation in enumerate(others, 1):
            replay.session(conversation.turns, lasting=DAYS * DAY / len(others))
            if number % 15 == 0 or number == len(others):
                replay.chores()
        after = reached(captured, holds)
        counts = Counter(rules=len(rules), captured=len(captured), active=len(stored(captured)))
    for way in WAYS:
        counts[way, "before"] = len(before[way])
        counts[way, "after"] = len(after[way])
        counts[way, "both"] = len(before[way] & after[way])
    return counts


def main():
    conversations = data.load(sys.argv[1:])
    states, fold_of = data.load_scorer(sys.argv[1]).states, data.folds(conversations, FOLDS)
    counts = Counter()
    with bench() as scratch:
        for fold in range(FOLDS):
            scratch.repository(f"fold-{fold}")
            first = [each for each in conversations if fold_of[each.owner] == fold]
            others = [each for each in conversations if fold_of[each.owner] != fold]
            counts += run_fold(scratch, first, others, states)
        print(f"Model: {status().model or 'none'}")
    print(
        f"Of {counts['rules']} must-keep rules, {counts['captured']} were captured, "
        f"and {counts['active']} are active after {DAYS} days."
    )
    for way, label in WAYS.items():
        before, after, both = (counts[way, when] for when in ("before", "after", "both"))
        print(
            f"{label}: {before} at first, and {after} after {DAYS} days. That is "
            f"{after / counts['rules']:.0%} of all and {after / counts['captured']:.0%} of those "
            f"captured; {both / max(before, 1):.0%} of the first {before} are still there."
        )


if __name__ == "__main__":
    main()
