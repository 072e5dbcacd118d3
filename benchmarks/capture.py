"""What capture costs on a large transcript: the first reading, and one new turn before compaction.

    python -m benchmarks.capture CONVERSATIONS.jsonl [MEGABYTES...]

The prose is real: the messages of those conversations, used again from the start when they run
out. Tool output is the other 98%. Set TIDEOVER_MODEL to a model's folder to include embedding.
"""

import itertools
import json
import sys
from pathlib import Path

from benchmarks.processes import bench, measure
from tests.rigs.transcripts import BUILDERS
from tideover.base import faults

PROSE_SHARE = 0.02
ROUNDS = 11
TIDEOVER = (sys.executable, "-m", "tideover")
_OUTPUT = "".join(f'{n:>6}\t    total += row["amount"] * rate  # line {n}\n' for n in range(40))
_ORJSON_PASS = "import orjson, sys\nfor line in open(sys.argv[1], 'rb'): orjson.loads(line)"


def write_transcript(path, repository, messages, megabytes):
    log = BUILDERS["claude"](path, session="long", cwd=repository, at=1.7e9)
    prose = 0
    for message in itertools.cycle(messages):
        (log.user if message["role"] == "user" else log.assistant)(message["text"])
        prose += len(message["text"].encode())
        while path.stat().st_size < prose / PROSE_SHARE:
            log.shell("cat ledger.py", _OUTPUT)
        if path.stat().st_size >= megabytes * 1e6:
            break
    return log


def run(scratch, messages, megabytes):
    repository = scratch.repository(f"with-{megabytes}")
    log = write_transcript(scratch.folder / "long.jsonl", repository, messages, megabytes)
    parsing = min(measure([sys.executable, "-c", _ORJSON_PASS, log]).seconds for _ in range(3))
    first = measure([*TIDEOVER, "ingest", log])
    print(
        f"{f'first capture of {megabytes:,} MB':<44} {first.seconds / parsing:4.1f} x (goal 30)",
        f" {first.megabytes:3.0f} MB  {first.seconds:.1f} s beside {parsing:.2f} for orjson",
        f"\n  {first.output.strip()}",
        flush=True,
    )

    def before_compaction(round_):
        measure(scratch.hook, scratch.payload("UserPromptSubmit", "long"))
        decision = f"We'll keep exports{round_} in S3, not on disk, because the pods restart."
        log.exchange(decision, "Understood. I changed the worker, and the tests pass.")
        cost = measure(scratch.hook, scratch.payload("PreCompact", "long", log))
        scratch.wait_for_worker()
        assert f"exports{round_} " in measure([*TIDEOVER, "list", "--limit", 3]).output
        return cost

    if megabytes <= 100:
        scratch.report("before compaction, one new turn", 6, before_compaction, ROUNDS)


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").strip().split("\n")
    messages = [message for line in lines for message in json.loads(line)["messages"]]
    with bench() as scratch:
        for megabytes in map(int, sys.argv[2:] or (100, 1000)):
            run(scratch, messages, megabytes)
        assert not faults.recent(), faults.recent()[0].cause


if __name__ == "__main__":
    main()
