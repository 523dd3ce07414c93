"""The servers that take turns at the red-packet workloads, each started afresh for every run."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit

from baseline.claims import WORKLOADS
from harness.databases import DatabaseServer
from harness.laisee import Laisee, audited_laisee
from harness.processes import HOST, Server, free_port, go_program, scratch_folder, serving

DURABLE_BASELINES = ("rowlock", "redis-sql")
DESIGNS = ("laisee", *DURABLE_BASELINES, "redis-only")
USER_COUNT = 100_000
JWT_SECRET = secrets.token_hex(32)


@dataclass(frozen=True)
class Deployment:
    nodes: list[Server]
    redis: Server | None = None

    def peak_memory_mb(self) -> float:
        return sum(server.peak_memory_mb() for server in [*self.nodes, self.redis] if server)


@dataclass(frozen=True)
class Contender:
    design: str
    database: DatabaseServer | None = None
    # A baseline's database connections, over all its nodes.
    pool: int = 0

    @property
    def name(self) -> str:
        if self.design == "redis-only":
            return "redis-only (not durable)"
        return f"{self.design} on {self.database.engine if self.database else 'sqlite'}"

    @property
    def tuning(self) -> str:
        return f"pool {self.pool}" if self.pool else ""

    def generous_rate(self, workload: str) -> int:
        """Answers a second to send packets for."""
        if self.design in DURABLE_BASELINES:
            return 40_000 if workload == "storm" else 8_000
        return 120_000 if workload == "storm" else 50_000

    def start(self, node_count: int) -> AbstractContextManager[Deployment]:
        return self._start_laisee(node_count) if self.design == "laisee" else self._start_baseline(node_count)

    @contextmanager
    def _start_laisee(self, node_count: int) -> Iterator[Deployment]:
        with audited_laisee(self.database, node_count, JWT_SECRET) as laisee:
            allow_packets(laisee)
            yield Deployment(laisee.nodes)

    @contextmanager
    def _start_baseline(self, node_count: int) -> Iterator[Deployment]:
        command = [go_program("baseline"), "-design", self.design, "-jwt-secret", JWT_SECRET, "-users", USER_COUNT]
        with ExitStack() as stack:
            if self.database:
                url = stack.enter_context(self.database.empty_database())
                command += ["-driver", self.database.engine, "-dsn", go_dsn(url),
                            "-pool", max(1, self.pool // node_count)]
            redis = None
            if self.design != "rowlock":
                redis = stack.enter_context(redis_server())
                command += ["-redis", f"{HOST}:{redis.port}"]
            nodes = []
            for _ in range(node_count):
                port = free_port()
                nodes.append(stack.enter_context(serving([*command, "-listen", f"{HOST}:{port}"], port)))
            yield Deployment(nodes, redis)


def allow_packets(laisee: Laisee) -> None:
    """Sets up what `send_packets` expects: its sender, room and tiers."""
    counts = sorted({shares for shares, _ in WORKLOADS.values()})
    laisee.call("PUT", "/api/v1/admin/activity/red-packets/config", enabled=True, count_tiers=counts,
                amount_tiers=[10 * count for count in counts], expire_seconds=86_400, daily_send_limit=10**9)
    laisee.call("PUT", "/api/v1/server/rooms/100001", region_id=1)
    laisee.call("POST", "/api/v1/server/wallet/credit", command_id="funds", user_id=1, asset="COIN", amount=10**12)


def go_dsn(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme == "postgres":
        return f"{url}?sslmode=disable"
    return f"{parts.username}:{parts.password}@tcp({parts.hostname}:{parts.port}){parts.path}"


@contextmanager
def redis_server() -> Iterator[Server]:
    """Saves nothing, which is its fastest."""
    port = free_port()
    with scratch_folder() as folder:
        with serving(["redis-server", "--bind", HOST, "--port", port, "--dir", folder, "--save", ""], port) as server:
            yield server
