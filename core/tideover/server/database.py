"""Connecting to SQLite or PostgreSQL, and bringing the tables up to date."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from tideover.base import files
from tideover.base.errors import InvalidInputError, SetupError
from tideover.base.home import home
from tideover.server import tables
from tideover.server.errors import UnavailableError

_POOL_SIZE = 10
_WAIT_SECONDS = 20
_MIGRATION_LOCK = 0x7469_6465


class Database:
    def __init__(self, url: str = "") -> None:
        """Without a URL, the database is one file under `TIDEOVER_HOME`."""
        self.url = _parsed(url)
        self.is_embedded = self.url.get_backend_name() == "sqlite"
        self._writer = _sqlite_engine(self.url) if self.is_embedded else _postgres_engine(self.url)
        self._reader = self._writer.execution_options(isolation_level="AUTOCOMMIT")

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """Each statement stands alone. Never open one block inside another."""
        with _explained(), self._reader.connect() as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with _explained(), self._writer.begin() as db:
            if self.is_embedded:
                db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def upgrade(self) -> None:
        """Migrate in one transaction. Of several processes that start at once, one does it."""
        config = Config()
        config.set_main_option("script_location", "tideover.server:migrations")
        where = self.url.set(query={}).render_as_string(hide_password=True)
        try:
            with self.writing() as db:
                if not self.is_embedded:
                    db.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
                config.attributes["connection"] = db
                command.upgrade(config, "head")
                key = {"name": "cookie_key", "value": secrets.token_hex(32)}
                db.execute(upsert(db, tables.settings).values(key).on_conflict_do_nothing())
        except CommandError:
            raise SetupError(
                f"{where} was last used by a later release. It was not changed.",
                remedy="Upgrade Tideover, or restore a backup from before that release.",
            ) from None
        except (UnavailableError, sa.exc.DBAPIError) as error:
            reason = str(getattr(error.__cause__, "orig", None) or error.__cause__).splitlines()[0]
            raise SetupError(
                f"{where} cannot be used: {reason}",
                remedy="Check that the database is running, is empty or Tideover's own, and lets "
                "this user create tables.",
            ) from None

    def setting(self, name: str) -> str:
        with self.reading() as db:
            return str(db.scalar(sa.select(tables.settings.c.value).filter_by(name=name)))

    def close(self) -> None:
        self._writer.dispose()


def upsert(db: sa.Connection, table: sa.Table) -> postgresql.Insert | sqlite.Insert:
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def among(db: sa.Connection, column: sa.Column[Any], values: list[str]) -> sa.ColumnElement[bool]:
    """PostgreSQL takes the list as one value, which spares parsing a statement of each length."""
    if db.dialect.name == "sqlite":
        return column.in_(values)
    return column == sa.func.any(sa.func.string_to_array(",".join(values), ","))


def new_id() -> str:
    return secrets.token_hex(8)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
        raise UnavailableError(
            "The server's database does not answer.", remedy="Try again, or tell its operator."
        ) from error


def _parsed(url: str) -> sa.URL:
    if not url:
        return sa.URL.create("sqlite", database=home("server", "server.db"))
    try:
        parsed = sa.make_url(url)
        if parsed.get_backend_name() in ("postgresql", "postgres"):
            return parsed.set(drivername="postgresql+psycopg")
        if parsed.drivername == "sqlite" and parsed.database not in (None, "", ":memory:"):
            return parsed
    except (sa.exc.ArgumentError, ValueError):
        pass
    raise InvalidInputError(
        "The database URL is not one for PostgreSQL or for an SQLite file.",
        remedy="Give postgresql://USER:PASSWORD@HOST:PORT/DATABASE or sqlite:///PATH.",
    )


def _postgres_engine(url: sa.URL) -> sa.Engine:
    return sa.create_engine(
        url,
        pool_size=_POOL_SIZE,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        hide_parameters=True,
        isolation_level="READ COMMITTED",
        # A prepared statement keeps the plan that suited a table while it was small.
        connect_args={"connect_timeout": 10, "client_encoding": "utf8", "prepare_threshold": None},
    )


def _sqlite_engine(url: sa.URL) -> sa.Engine:
    """One connection and no write-ahead log: requests take turns, and what is erased is gone."""
    os.close(files.open_private(os.path.abspath(str(url.database)), os.O_RDWR))
    engine = sa.create_engine(
        url,
        pool_size=1,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        hide_parameters=True,
        connect_args={"timeout": _WAIT_SECONDS},
    )

    @sa.event.listens_for(engine, "connect")
    def prepare(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")

    return engine
