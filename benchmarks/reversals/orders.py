"""How many passing orders become rules when each is given once, in a session of its own.

python -m benchmarks.reversals.orders
"""

from pathlib import Path

import tideover
from benchmarks.processes import bench
from tests.rigs.transcripts import BUILDERS

ORDERS = Path(__file__).parents[1] / "extraction" / "orders.txt"


def main():
    lines = ORDERS.read_text(encoding="utf-8").splitlines()
    orders = [line for line in lines if line and not line.startswith("#")]
    with bench() as scratch, tideover.open(scratch.repository("orders")) as project:
        logs = [
            BUILDERS["claude"](scratch.folder / f"{n}.jsonl", session=f"s{n}").exchange(
                order, "OK."
            )
            for n, order in enumerate(orders)
        ]
        project.capture.ingest(logs)
        leaked = project.memories.list(scope="repository")
    for memory in leaked:
        print(memory.text)
    print(f"{len(leaked)} of {len(orders)} passing orders reach the next session")


if __name__ == "__main__":
    main()
