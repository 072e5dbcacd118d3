"""Kills at random moments. The next run must end where an undisturbed one does."""

import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from random import Random

from benchmarks.stress import processes, victims
from benchmarks.stress.tally import Tally
from benchmarks.stress.world import world

#: Each entry is a process of its own.
_SHARES = (
    *[(victims.Capturing, 100)] * 3,
    *[(victims.SyncingTheVault, 100)] * 2,
    *[(victims.Installing, 100)] * 2,
    (victims.Migrating, 150),
    (victims.Recovering, 75),
    (victims.Forgetting, 75),
)


def run(tally, random, quick):
    shares = dict.fromkeys((kind, 4) for kind, _ in _SHARES) if quick else _SHARES
    with ProcessPoolExecutor(1 if quick else len(shares), get_context("fork")) as pool:
        for share in [pool.submit(_do, *share, random.random()) for share in shares]:
            tally.add(*share.result())


def _do(kind, kills, seed):
    tally, random = Tally(), Random(seed)
    with world() as here:
        _kill_often(here, kind(here, tally, random), tally, random, kills)
    return tally.contents()


def _kill_often(here, victim, tally, random, kills):
    template = here.folder.with_name("template")
    shutil.copytree(here.folder, template, symlinks=True)

    def reset():
        shutil.rmtree(here.folder)
        shutil.copytree(template, here.folder, symlinks=True)

    victim.act()  # so that each fork finds everything imported
    reset()
    whole = processes.forked(victim.act)
    expected = processes.forked(victim.finish).result
    done = 0
    while done < kills:
        reset()
        moment = {"at_step": random.randint(1, whole.steps)}
        if done % 2:
            moment = {"after_seconds": round(random.uniform(1e-4, whole.seconds), 4)}
        if not processes.forked(victim.act, **moment).killed:
            continue
        done += 1
        tally.count(f"kills during {victim.name}")
        where = f"{victim.name}, {moment}"
        tally.unless(victim.is_whole(), "kills that left a file broken", where)
        for draft in here.drafts():  # a recent one may be a live process's, and is left alone
            os.utime(draft, (0, 0))
        ended = processes.forked(victim.finish).result
        differences = sorted(map(str, ended ^ expected))
        tally.unless(not differences, "next runs that ended otherwise", (where, differences))
        tally.none("drafts left behind", [(where, path.name) for path in here.drafts()])
        tally.none("faults logged", [(where, f) for f in here.faults() if victim.minds(f)])
