"""A full disk, a read-only one, a damaged store and a deleted model, in the middle of a session."""

import errno
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.stress import processes
from benchmarks.stress.world import Session, fact, world
from tideover.base.home import home

_PAGE = 4096


def run(tally, random, quick):
    spare = [0] if quick else [0, 4, 8, 16, 32, 48, 64, 96, 128, 192, 256, 384, 512]
    mishaps = [*(FullDisk(kilobytes) for kilobytes in spare), ReadOnlyDisk()]
    for kind in (CutOff, Overwritten, PagesOverwritten):
        mishaps += [kind() for _ in range(1 if quick else 10)]
    if Path(os.environ.get("TIDEOVER_MODEL", ""), "tokens.db").exists():
        mishaps += [DeletedModel(), CutOffModel()]
    for mishap in mishaps:
        with world(megabytes=mishap.megabytes) as here:
            _live_through(here, mishap, tally, random)
        tally.count(mishap.name)


def _live_through(here, mishap, tally, random):
    names = []

    def say(session):
        name, text = fact(random)
        names.append(name)
        session.turn(text)
        processes.all_ended()

    mishap.prepare(here)
    first = Session(here, tally, "first")
    first.start()
    say(first)
    mishap.strike(here, random)
    second = Session(here, tally, "second", "codex")
    recalled = second.start()
    where = f"{mishap.name} {vars(mishap).get('detail', '')}"
    tally.unless(names[0] in recalled.lower(), "sessions that began without their memory", where)
    say(second)
    second.compact()
    processes.all_ended()
    mishap.end(here)
    say(second)
    here.check_facts(tally, names)
    last = Session(here, tally, "last").start().lower()
    tally.none("memories not recalled afterwards", [where for n in names if n not in last])
    processes.all_ended()
    tally.unless(mishap.is_kept(here), "damaged files lost", where)
    tally.none("drafts left behind", here.drafts())


class Mishap:
    megabytes = 0

    def prepare(self, here):
        pass

    def end(self, here):
        pass

    def is_kept(self, here):
        return True


class FullDisk(Mishap):
    name = "full disks"
    megabytes = 8

    def __init__(self, spare_kilobytes):
        self.detail = spare_kilobytes

    def strike(self, here, random):
        with open(here.folder / "ballast", "wb", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(_PAGE))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            ballast.truncate(ballast.tell() - self.detail * 1024)

    def end(self, here):
        (here.folder / "ballast").unlink()


class ReadOnlyDisk(Mishap):
    name = "read-only disks"
    megabytes = 8

    def strike(self, here, random):
        subprocess.run(["mount", "-o", "remount,bind,ro", here.folder], check=True)

    def end(self, here):
        subprocess.run(["mount", "-o", "remount,bind,rw", here.folder], check=True)


class CutOff(Mishap):
    name = "stores cut off"

    def strike(self, here, random):
        self.ruin = self.ruined(here.store.read_bytes(), random)
        here.store.write_bytes(self.ruin)

    def ruined(self, data, random):
        self.detail = random.randrange(len(data) - _PAGE)
        return data[: self.detail]

    def is_kept(self, here):
        return any(path.read_bytes() == self.ruin for path in here.store.parent.glob("*damaged*"))


class Overwritten(CutOff):
    name = "stores overwritten"

    def ruined(self, data, random):
        return random.randbytes(random.randrange(2 * len(data)))


class PagesOverwritten(CutOff):
    """The file still opens, so the damage shows only when one of these pages is read."""

    name = "stores with a few pages overwritten"

    def ruined(self, data, random):
        self.detail = random.sample(range(20, len(data) // _PAGE), 3)
        pages = [data[start : start + _PAGE] for start in range(0, len(data), _PAGE)]
        for number in self.detail:
            pages[number] = self.page = random.randbytes(_PAGE)
        return b"".join(pages)

    def is_kept(self, here):
        return any(self.page in path.read_bytes() for path in here.store.parent.glob("*damaged*"))


class DeletedModel(Mishap):
    name = "models deleted"

    def prepare(self, here):
        shutil.copytree(os.environ.pop("TIDEOVER_MODEL"), home("model"))

    def strike(self, here, random):
        shutil.rmtree(home("model"))


class CutOffModel(DeletedModel):
    name = "models cut off"

    def strike(self, here, random):
        for path in filter(Path.is_file, Path(home("model")).iterdir()):
            os.truncate(path, path.stat().st_size // 2)
