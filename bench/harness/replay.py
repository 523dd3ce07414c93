"""Load from bench/replay, which sends requests that were encoded before the clock starts."""

import functools
import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import BinaryIO

from baseline.claims import token
from harness.contract import BACKEND, Call, rpcs
from harness.processes import go_program, run

PROTOCOLS = ("HTTP", "gRPC")
# Tokens last twice as long.
TOKEN_REUSE_SECONDS = 1800
LONGEST_RUN_SECONDS = 600


@dataclass(frozen=True)
class Stats:
    answers_per_s: float
    ok: int
    refused: int
    failed: int
    p50_ms: float
    p99_ms: float
    worst_ms: float

    @property
    def flaw(self) -> str:
        """For a run whose every request should succeed."""
        if self.failed or self.refused or not self.ok:
            return f"{self.ok:,} succeeded, {self.refused:,} were refused and {self.failed:,} failed"
        return ""


@dataclass(frozen=True)
class Report:
    all: Stats
    by_rpc: dict[str, Stats]

    def flawless(self) -> Stats:
        if self.all.flaw:
            raise SystemExit(f"Of the calls of {', '.join(self.by_rpc)}, {self.all.flaw}.")
        return self.all


@dataclass(frozen=True)
class Recording:
    command: list[object]
    # Each request is labelled with its RPC's place here.
    rpc_names: list[str]

    def play(self, seconds: float = LONGEST_RUN_SECONDS, rate: int = 0, repeat: bool = False) -> Report:
        """Ends when the time is up or the requests run out. With a rate, latency counts from when each was due."""
        report = json.loads(run([*self.command, "-duration", f"{seconds}s", "-rate", rate, f"-repeat={repeat}"]))
        return Report(Stats(**report["all"]),
                      {self.rpc_names[int(kind)]: Stats(**stats) for kind, stats in report["kinds"].items()})


@functools.cache
def player_token(secret: str, user: int, _era: int) -> str:
    return token(secret, user)


@dataclass(frozen=True)
class Client:
    """Over HTTP a player calls with their own token. Every other call has the API key."""

    protocol: str
    address: str
    connections: int
    api_key: str
    jwt_secret: str

    @contextmanager
    def record(self, calls: Iterable[Call]) -> Iterator[Recording]:
        # In memory, so that writing it out does not compete with the database's commits.
        with open(os.memfd_create("requests"), "wb") as file:
            rpc_names = self._write(file, calls)
            yield Recording([go_program("replay"), "-address", self.address, f"-grpc={self.protocol == 'gRPC'}",
                             "-connections", self.connections, "-requests", f"/proc/{os.getpid()}/fd/{file.fileno()}"],
                            rpc_names)

    def play(self, calls: Iterable[Call], seconds: float = LONGEST_RUN_SECONDS, rate: int = 0,
             repeat: bool = False) -> Report:
        with self.record(calls) as recording:
            return recording.play(seconds, rate, repeat)

    def _write(self, file: BinaryIO, calls: Iterable[Call]) -> list[str]:
        contract, era = rpcs(), int(time.time()) // TOKEN_REUSE_SECONDS
        kinds: dict[str, int] = {}
        for call in calls:
            rpc = contract[call.rpc]
            if self.protocol == "gRPC":
                payload = rpc.grpc(call, self.api_key)
            else:
                bearer = self.api_key if call.user == BACKEND else player_token(self.jwt_secret, call.user, era)
                payload = rpc.http(call, bearer)
            kind = kinds.setdefault(call.rpc, len(kinds))
            file.write((len(payload) + 1).to_bytes(4) + kind.to_bytes() + payload)
        file.flush()
        return list(kinds)
