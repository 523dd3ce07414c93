"""Throwaway PostgreSQL and MariaDB servers, near or far."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from urllib.parse import SplitResult, urlsplit

from harness.processes import HOST, ROOT, free_port, go_program, run, scratch_folder, serving

ENGINES = ("postgres", "mysql")


@dataclass(frozen=True)
class DatabaseServer:
    account: SplitResult
    # Where contenders connect: the server itself, or the delaying proxy.
    port: int

    @property
    def engine(self) -> str:
        return self.account.scheme

    def execute(self, sql: str) -> str:
        if self.engine == "postgres":
            return run(["psql", "--no-psqlrc", "--tuples-only", self.account.geturl(), "--command", sql])
        return run(["mariadb", "--no-defaults", f"--host={HOST}", f"--port={self.account.port}",
                    f"--user={self.account.username}", "--skip-column-names", "--execute", sql],
                   {**os.environ, "MYSQL_PWD": self.account.password or ""})

    def stored_bytes(self) -> int:
        """The size of the files of the database that `empty_database` made."""
        return int(self.execute(
            "SELECT pg_database_size('bench')" if self.engine == "postgres" else
            "SELECT SUM(file_size) FROM information_schema.innodb_sys_tablespaces WHERE name LIKE 'bench/%'"))

    @contextmanager
    def empty_database(self) -> Iterator[str]:
        """Gives its URL. Dropping it afterwards leaves the server no work that would slow the next run."""
        self.execute("CREATE DATABASE bench")
        yield f"{self.engine}://{self.account.username}:{self.account.password}@{HOST}:{self.port}/bench"
        self.execute("DROP DATABASE bench" + (" WITH (FORCE)" if self.engine == "postgres" else ""))


@contextmanager
def database_server(engine: str, latency_ms: float = 0) -> Iterator[DatabaseServer]:
    script = ROOT / "scripts/database"
    with scratch_folder() as folder, ExitStack() as stack:
        stack.callback(run, [script, "stop", folder])
        account = urlsplit(run([script, "start", engine, folder, "--max-connections=300"]).strip())
        port = account.port
        assert port
        if latency_ms:
            port = free_port()
            proxy = [go_program("delay"), "-listen", port, "-target", account.port, "-round-trip", f"{latency_ms}ms"]
            stack.enter_context(serving(proxy, port))
        yield DatabaseServer(account, port)


def server_for(engine: str) -> AbstractContextManager[DatabaseServer | None]:
    """SQLite needs none."""
    return database_server(engine) if engine in ENGINES else nullcontext()
