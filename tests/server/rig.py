"""Real parts on loopback: a PostgreSQL cluster, server processes, and machines with clones."""

import glob
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from operator import attrgetter
from pathlib import Path

import httpx2
import psycopg
import uvicorn

import tideover
from tideover.server import invitations
from tideover.server.app import create_app
from tideover.server.config import Config
from tideover.server.database import Database

PASSWORD = "correct horse battery"
REMOTE = "git@example.com:Acme/Billing.git"
API = "/api/v1"


def listener(port=0):
    opened = socket.create_server(("127.0.0.1", port))
    opened.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return opened


def free_port():
    with listener() as opened:
        return opened.getsockname()[1]


def postgres_programs():
    """Return the folder of PostgreSQL's programs, or None."""
    found = sorted(glob.glob("/usr/lib/postgresql/*/bin/initdb")) or [shutil.which("initdb")]
    return Path(found[-1]).resolve().parent if found[-1] else None


class Cluster:
    """A PostgreSQL of our own. It refuses to run as root, so then it runs as `postgres`."""

    def __init__(self, *, durable=False):
        self.programs, self.port = postgres_programs(), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="tideover-postgres-"))
        self._user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        self._password = secrets.token_hex(8)
        (self.folder / "password").write_text(self._password)
        if self._user:
            shutil.chown(self.folder, self._user)
            shutil.chown(self.folder / "password", self._user)
        options = "-U tideover -A password --pwfile password -E UTF8 --no-locale --no-sync"
        self.run("initdb", "-D", "data", *options.split())
        with (self.folder / "data" / "postgresql.conf").open("a") as settings:
            print(f"port = {self.port}\nlisten_addresses = '127.0.0.1'", file=settings)
            print(f"unix_socket_directories = ''\nfsync = {durable}", file=settings)
        self.control("start")

    def run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        subprocess.run(
            command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )

    def control(self, action):
        self.run("pg_ctl", action, "-D", "data", "-l", "log", "-m", "fast", "-w")

    def url(self, name):
        return f"postgresql://tideover:{self._password}@127.0.0.1:{self.port}/{name}"

    def new_database(self):
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as db:
            db.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.control("stop")
        shutil.rmtree(self.folder)


@contextmanager
def serving(app, opened):
    """Run an application on a thread."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    thread = threading.Thread(target=server.run, args=([opened],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join(30)
        opened.close()


class Server:
    """A server in this process, which can stop and come back on the same port."""

    def __init__(self, database_url, **settings):
        self.database_url, self.port = database_url, 0
        self.start(**settings)
        self.http = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)

    def start(self, wrap=lambda app: app, **settings):
        self.database = Database(self.database_url)
        self.database.upgrade()
        opened = listener(self.port)
        self.port = opened.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.app = create_app(self.database, Config(**{"rate": 100_000} | settings))
        self._running = serving(wrap(self.app), opened)
        self._running.__enter__()

    def stop(self):
        self._running.__exit__(None, None, None)
        self.database.close()

    def restart(self, **settings):
        self.stop()
        self.start(**settings)

    def owners_link(self):
        with self.database.writing() as db:
            return invitations.issue(db, self.url, "organisation", "owner").url

    def call(self, token, method, path, body=None, **options):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        headers |= options.pop("headers", {})
        return self.http.request(method, API + path, json=body, headers=headers, **options)

    def ok(self, token, method, path, body=None, **options):
        response = self.call(token, method, path, body, **options)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def join(self, link, name, organisation="Acme"):
        """Return a new member's token."""
        person = {"name": name, "email": email_of(name), "password": PASSWORD}
        asked = person | {"code": link.rpartition("/")[2], "organisation": organisation}
        return self.ok("", "POST", "/join", asked)["secret"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.http.close()
        self.stop()


class ServerProcess:
    """`tideover serve`, as a process that can be killed."""

    def __init__(self, database_url, home):
        self.database_url, self.port = database_url, 0
        self._environment = os.environ | {"TIDEOVER_HOME": str(home), "TMPDIR": str(home)}
        self.start()

    def start(self):
        command = [sys.executable, "-m", "tideover", "serve", "--port", str(self.port)]
        command += ["--database-url", self.database_url, "--rate-limit", "100000"]
        self.process = subprocess.Popen(
            command, env=self._environment, stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().split()[2].rstrip(".")
        self.port = int(self.url.rpartition(":")[2])

    def owners_link(self):
        self.process.stdout.readline()
        return self.process.stdout.readline().strip()

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()


class Machine:
    """A person's machine: its own `TIDEOVER_HOME`, and one clone."""

    def __init__(self, folder, remote=REMOTE):
        self.home, self.root = Path(folder, "home"), Path(folder, "clone")
        if not self.root.exists():
            subprocess.run(["git", "init", "--quiet", "-b", "main", self.root], check=True)
            if remote:
                git = ["git", "-C", self.root, "remote", "add", "origin", remote]
                subprocess.run(git, check=True)

    def enter(self):
        os.environ["TIDEOVER_HOME"] = str(self.home)
        os.chdir(self.root)

    @contextmanager
    def open(self):
        self.enter()
        with tideover.open(self.root) as project:
            yield project

    def do(self, method, *arguments, **options):
        """Make one call of the API, such as "tasks.claim"."""
        with self.open() as project:
            return attrgetter(method)(project)(*arguments, **options)

    def join(self, link, name):
        person = {"name": name, "email": email_of(name), "password": PASSWORD}
        return self.do("team.login", link, organisation="Acme", **person)

    def add(self, text, **options):
        return self.do("memories.add", text, **options)

    def sync(self):
        return self.do("team.sync")

    def texts(self):
        return sorted(memory.text for memory in self.do("memories.list"))

    def file(self, *parts):
        return self.root.joinpath(".git", "tideover", *parts)


def email_of(name):
    return f"{name.lower().replace(' ', '.')}@example.com"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
