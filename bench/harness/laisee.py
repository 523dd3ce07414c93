"""A new installation of laisee with default settings, audited when it has stopped."""

import functools
import http.client
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.databases import DatabaseServer
from harness.processes import HOST, ROOT, Command, Server, free_port, run, scratch_folder, serving


@functools.cache
def binary() -> Path:
    if given := os.environ.get("TEST_BINARY"):
        return Path(given).resolve()
    run([ROOT / "scripts/build"])
    return ROOT / "build/release/laisee"


@dataclass(frozen=True)
class Laisee:
    nodes: list[Server]
    admin_key: str

    def call(self, method: str, path: str, **body: object) -> Any:
        """Calls a server or admin route on the first node, and returns the answer's data."""
        with closing(http.client.HTTPConnection(HOST, self.nodes[0].port)) as connection:
            connection.request(method, path, json.dumps(body).encode() if body else None,
                               {"Authorization": f"Bearer {self.admin_key}", "Content-Type": "application/json"})
            answer = json.load(connection.getresponse())
        if answer["code"] != "OK":
            raise SystemExit(f"{method} {path} failed: {answer}")
        return answer["data"]


@contextmanager
def audited_laisee(database: DatabaseServer | None, node_count: int, jwt_secret: str,
                   flags: Command = ()) -> Iterator[Laisee]:
    """Without a database server it uses SQLite. Books that do not balance end the benchmark."""
    admin_key = secrets.token_hex(32)
    env = {name: value for name, value in os.environ.items() if not name.startswith("LAISEE_")}
    env.update(LAISEE_ADMIN_KEY=admin_key, LAISEE_JWT_SECRET=jwt_secret, LAISEE_MASTER_KEY=secrets.token_hex(32))
    with scratch_folder() as folder, ExitStack() as storage:
        if database:
            env["LAISEE_DATABASE"] = storage.enter_context(database.empty_database())
        with ExitStack() as running:
            nodes = []
            for index in range(node_count):
                port = free_port()
                command = [binary(), "serve", "--data", folder / str(index), "--listen", f"{HOST}:{port}", *flags]
                nodes.append(running.enter_context(serving(command, port, env)))
            yield Laisee(nodes, admin_key)
        run([binary(), "audit", "--data", folder / "0"], env)
