"""Many clones at once, for the tests in small and for the benchmark in full."""

import asyncio
import random
import threading
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import sqlalchemy as sa

import tideover
from tests.server import rig
from tideover.base.errors import SetupError
from tideover.server import tables
from tideover.server.database import Database


class FlakyLink:
    """A TCP relay that cuts connections at random, before or after the server has acted."""

    def __init__(self, port, seed):
        self.chance, self.cuts = 0.0, 0
        self._port, self._random, self._listener = port, random.Random(seed), rig.listener()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._over = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    async def _serve(self):
        server = await asyncio.start_server(self._relay, sock=self._listener)
        await asyncio.to_thread(self._over.wait)
        server.close()

    async def _relay(self, reader, writer):
        try:
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._copy(reader, far_writer), self._copy(far_reader, writer))
        except (OSError, asyncio.CancelledError):
            writer.close()

    async def _copy(self, reader, writer):
        try:
            while data := await reader.read(65536):
                if self._random.random() < self.chance:
                    self.cuts += 1
                    break
                writer.write(data)
                await writer.drain()
        finally:
            writer.close()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *exception):
        self._over.set()
        self._thread.join(10)


def write_through_failures(database_url, folder, pool, *, clients, writes, kills, seed=1):
    """Write from every clone while the server is killed and links drop. Return what came of it."""
    with (
        rig.ServerProcess(database_url, folder) as server,
        FlakyLink(server.port, seed) as relay,
    ):
        roots = _clones(folder, server.owners_link().replace(server.url, relay.url), clients)
        relay.chance = 0.05
        made, syncs = set(), Counter()
        # Every round has one kill, which comes while the clones are writing.
        for number in range(kills):
            done = _head(database_url)
            jobs = [
                pool.submit(_write, root, writes // kills, f"{seed} {number} {root.parent.name}")
                for root in roots
            ]
            rig.wait_until(lambda done=done: _head(database_url) > done, 300)
            server.kill()
            server.start()
            for stamps, tried in (job.result() for job in jobs):
                made |= stamps
                syncs += tried
        relay.chance = 0
        for _ in range(2):
            ends = list(pool.map(_settle, roots))
    stored = Counter(_column(database_url, tables.changes.c.id))
    return {
        "changes": len(made),
        "syncs": syncs["synced"],
        "failed syncs": syncs["failed"],
        "cut links": relay.cuts,
        "lost": sum(len(made - stamps) for stamps, _ in [*ends, (set(stored), None)]),
        "doubled": sum(stored.values()) - len(made & set(stored)),
        "distinct states": len({state for _, state in ends}),
    }


def claim_all(database_url, folder, pool, *, claimers, tasks, processes):
    """Empty one queue through several server processes. Return how often each task was claimed."""
    with ExitStack() as running:
        servers = [
            running.enter_context(rig.ServerProcess(database_url, folder)) for _ in range(processes)
        ]
        urls = [server.url for server in servers]
        roots = _clones(folder, servers[0].owners_link(), claimers, urls)
        with tideover.open(roots[0]) as project:
            with project.batch():
                ids = [project.tasks.add(f"Task number {n}").id for n in range(tasks)]
            project.team.sync()
        claimed = list(pool.map(_claim, roots, [tasks] * claimers))
    counts = Counter(dict.fromkeys(ids, 0))
    counts.update(task for own in claimed for task in own)
    return counts, [len(own) for own in claimed]


def _clones(folder, link, count, urls=()):
    """They share this process's `TIDEOVER_HOME`, but each has its own store and device id."""
    roots = [rig.Machine(Path(folder, f"client-{n}")).root for n in range(count)]
    person = {"email": "ada@example.com", "password": rig.PASSWORD}
    with tideover.open(roots[0]) as project:
        first = project.team.login(link, name="Ada", **person).server
        for url in urls[1:]:
            project.team.login(url, **person)
    for n, root in enumerate(roots):
        with tideover.open(root) as project:
            project.team.link(urls[n % len(urls)] if urls else first)
    return roots


def _write(root, writes, seed):
    chance, synced, failed = random.Random(seed), 0, 0
    with tideover.open(root) as project:
        for n in range(writes):
            known = project.memories.list(limit=5)
            text = f"Service {chance.randrange(10**6)} listens on port {chance.randrange(9999)}."
            if known and n % 3 == 2:
                project.memories.edit(chance.choice(known).id, text=text)
            else:
                project.memories.add(text)
            # Every other write waits for a sync to go through, so that writing outlasts an outage.
            for attempt in range(60 if n % 2 else 1):
                try:
                    project.team.sync()
                    synced += 1
                    break
                except SetupError:
                    failed += 1
                    time.sleep(min(0.02 * 2**attempt, 3))
        own = "SELECT stamp FROM changes WHERE actor != 'server'"
        return set(project._workspace.reading().column(own)), Counter(synced=synced, failed=failed)


def _settle(root):
    with tideover.open(root) as project:
        assert project.team.sync().queued == 0
        state = sorted((m.id, m.hash, m.rivals) for m in project.memories.list(status=None))
        return set(project._workspace.reading().column("SELECT stamp FROM changes")), tuple(state)


def _claim(root, most):
    claimed = []
    with tideover.open(root) as project:
        while len(claimed) <= most and (task := project.tasks.claim()):
            claimed.append(task.id)
            project.tasks.done(task.id)
    return claimed


def _head(database_url):
    return sum(_column(database_url, tables.projects.c.head))


def _column(database_url, column):
    database = Database(database_url)
    with database.reading() as db:
        values = list(db.scalars(sa.select(column)))
    database.close()
    return values
