"""An installation of laisee with default settings, and calls to it."""

import functools
import http.client
import json
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.databases import DatabaseServer
from harness.processes import HOST, PATIENCE_SECONDS, ROOT, Command, Server, free_port, run, scratch_folder, serving

ADMIN_KEY = secrets.token_hex(32)


@functools.cache
def binary() -> Path:
    if given := os.environ.get("TEST_BINARY"):
        return Path(given).resolve()
    run([ROOT / "scripts/build"])
    return ROOT / "build/release/laisee"


@dataclass(frozen=True)
class Laisee:
    """Its calls go to server and admin routes on the first node."""

    nodes: list[Server]

    def call(self, method: str, path: str, **body: object) -> Any:
        """Returns the answer's data."""
        with self._answer(method, path, json.dumps(body).encode() if body else None) as answer:
            return json.load(answer)["data"]

    def follow(self, route: str, kind: str, job: Any, *, until: str, counter: str, every_seconds: float) -> Any:
        """Polls a background job until it has that status, and returns it. Exits if its counter stalls."""
        progress_at = time.monotonic()
        while job["status"] != until:
            time.sleep(every_seconds)
            count, job = job[counter], self.call("GET", route)[kind]
            if job[counter] > count:
                progress_at = time.monotonic()
            elif time.monotonic() - progress_at > PATIENCE_SECONDS:
                raise SystemExit(f"A {kind} stalled with {counter} at {count:,}.")
        return job

    def upload(self, path: str, csv: bytes) -> Any:
        with self._answer("POST", path, csv, "text/csv") as answer:
            return json.load(answer)["data"]

    def download(self, path: str) -> Iterator[bytes]:
        with self._answer("GET", path, None) as answer:
            while piece := answer.read(1 << 16):
                yield piece

    @contextmanager
    def _answer(self, method: str, path: str, body: bytes | None,
                content_type: str = "application/json") -> Iterator[http.client.HTTPResponse]:
        with closing(http.client.HTTPConnection(HOST, self.nodes[0].port)) as connection:
            connection.request(method, path, body,
                               {"Authorization": f"Bearer {ADMIN_KEY}", "Content-Type": content_type})
            answer = connection.getresponse()
            if answer.status != 200:
                raise SystemExit(f"{method} {path} failed: {answer.read().decode()}")
            yield answer


@dataclass(frozen=True)
class Installation:
    folder: Path
    jwt_secret: str
    # Without one it uses SQLite, and keeps its master key in the folder.
    database_url: str = ""
    master_key: str = ""

    @property
    def env(self) -> dict[str, str]:
        settings = {"LAISEE_ADMIN_KEY": ADMIN_KEY, "LAISEE_JWT_SECRET": self.jwt_secret,
                    "LAISEE_DATABASE": self.database_url, "LAISEE_MASTER_KEY": self.master_key}
        return ({name: value for name, value in os.environ.items() if not name.startswith("LAISEE_")}
                | {name: value for name, value in settings.items() if value})

    def run(self, *arguments: object) -> None:
        """Runs one of laisee's commands. An audit that fails ends the benchmark."""
        run([binary(), *arguments, "--data", self.folder], self.env)

    @contextmanager
    def serve(self, node_count: int = 1, flags: Command = ()) -> Iterator[Laisee]:
        with ExitStack() as running:
            nodes = []
            for _ in range(node_count):
                port = free_port()
                command = [binary(), "serve", "--data", self.folder, "--listen", f"{HOST}:{port}", *flags]
                nodes.append(running.enter_context(serving(command, port, self.env)))
            yield Laisee(nodes)


@contextmanager
def new_installation(database: DatabaseServer | None, jwt_secret: str) -> Iterator[Installation]:
    with scratch_folder() as folder:
        if database:
            with database.empty_database() as url:
                yield Installation(folder, jwt_secret, url, secrets.token_hex(32))
        else:
            yield Installation(folder, jwt_secret)


@contextmanager
def audited_laisee(database: DatabaseServer | None, node_count: int, jwt_secret: str,
                   flags: Command = ()) -> Iterator[Laisee]:
    """A new installation, audited when it has stopped."""
    with new_installation(database, jwt_secret) as installation:
        with installation.serve(node_count, flags) as laisee:
            yield laisee
        installation.run("audit")
