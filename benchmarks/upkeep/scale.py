"""What a round of upkeep costs as the store grows.

    python -m benchmarks.upkeep.scale [SIZE...]

Each memory is compared with its neighbours once, when it is new or reworded.
"""

import sys
import time

from benchmarks import made_up
from benchmarks.processes import bench
from tideover.base.repository import find
from tideover.store import memory_writes, opening
from tideover.upkeep import pairing, run

SAMPLE = 300


def cost_of(work):
    began = time.process_time()
    work()
    return time.process_time() - began


def measure(size):
    repository = find(".")
    with opening.open_for_writing(repository.folder) as store:
        with store.writing():
            added = [
                memory_writes.add(store, kind=kind, text=text)
                for kind, text in made_up.memories(size)
            ]
        sample = added[:: max(1, size // SAMPLE)]
        each = cost_of(lambda: [list(pairing.with_neighbours(store, m)) for m in sample])
        latest = store.value("SELECT max(seq) FROM changes")
        store.set_meta("upkeep_compared", f"[{latest}]")
        rest = cost_of(lambda: run.run(store, repository, float("inf"), dry_run=True))
        idle = cost_of(lambda: [run.is_due(store, repository) for _ in range(1000)])
    print(
        f"{size:,} memories: {1000 * each / len(sample):.1f} ms to compare a new one, "
        f"{rest:.1f} s for the rest of a round, {idle:.3f} ms to see whether one is due"
    )


def main():
    with bench() as scratch:
        for size in map(int, sys.argv[1:] or (10_000, 100_000)):
            scratch.repository(f"with-{size}")
            measure(size)


if __name__ == "__main__":
    main()
