"""Small, seeded versions of the runs in `benchmarks/server.py`."""

from concurrent.futures import ThreadPoolExecutor

from tests.server import swarm


def test_clones_converge_while_the_server_is_killed_and_links_drop(database_url, tmp_path):
    with ThreadPoolExecutor(4) as pool:
        outcome = swarm.write_through_failures(
            database_url, tmp_path, pool, clients=4, writes=9, kills=1
        )
    assert (outcome["lost"], outcome["doubled"], outcome["distinct states"]) == (0, 0, 1)
    assert outcome["changes"] >= 36
    assert outcome["syncs"] >= 16
    assert outcome["failed syncs"]


def test_claimers_on_two_server_processes_take_each_task_once(database_url, tmp_path):
    with ThreadPoolExecutor(6) as pool:
        counts, shares = swarm.claim_all(
            database_url, tmp_path, pool, claimers=6, tasks=30, processes=2
        )
    assert list(counts.values()) == [1] * 30
    assert sum(map(bool, shares)) > 1
