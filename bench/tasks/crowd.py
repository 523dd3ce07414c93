"""A node with many users, and their requests through wrk."""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from baseline.claims import token
from contenders import JWT_SECRET
from delivery.load import packet_node
from harness.laisee import ADMIN_KEY, Laisee
from harness.processes import scratch_folder
from harness.wrk import run_wrk

ADMIN = "/api/v1/admin/tasks"
STAR = 1
DAY_SECONDS = 86_400
LONGEST_RUN_SECONDS = 1800
PACED_CONNECTIONS = 100


def post(path: str, **body: object) -> str:
    """A request as requests.lua takes it. A value of "$USER" becomes each user's id."""
    return f"POST {path} " + json.dumps(body, separators=(",", ":")).replace('"$USER"', "$USER")


def report(event_type: str) -> str:
    return post("/api/tasks/report-event", event_type=event_type, star_id=STAR)


def claim(task_key: str) -> str:
    return post("/api/tasks/daily/claim", task_key=task_key, star_id=STAR)


def exhibition(start_time: int) -> str:
    """Earns one crystal."""
    return post("/api/v1/server/tasks/exhibitions", exhibition_id="$USER", occupier_uid="$USER", occupier_star_id=STAR,
                slot_owner_uid="$USER", crystal_amount=1, start_time=start_time, expire_at=start_time + 1)


@dataclass(frozen=True)
class Callers:
    file: Path
    count: int

    @staticmethod
    def write(file: Path, lines: list[str]) -> "Callers":
        file.write_text("\n".join(lines))
        return Callers(file, len(lines))


@dataclass(frozen=True)
class Crowd:
    laisee: Laisee
    folder: Path
    options: argparse.Namespace

    @property
    def player_ids(self) -> range:
        step = self.options.users // self.options.players
        return range(1, step * self.options.players + 1, step)

    def players(self, ids: range) -> Callers:
        return Callers.write(self.folder / "players", [f"{user} {token(JWT_SECRET, user)}" for user in ids])

    def backend(self, ids: range) -> Callers:
        return Callers.write(self.folder / "backend", [f"{ids[0]} {ADMIN_KEY}", *map(str, ids[1:])])

    def everyone(self) -> Callers:
        return self.backend(range(1, self.options.users + 1))

    def define(self, task_key: str, **fields: object) -> None:
        self.laisee.call("POST", f"{ADMIN}/definitions", task_key=task_key, task_type="daily", name=task_key,
                         crystal_reward=20, exp_reward=20, **fields)

    def turn_day_at(self, epoch_seconds: float) -> float:
        """Moves the reset time to the start of that minute, and returns the next turn."""
        answer = self.laisee.call("PUT", f"{ADMIN}/config", time_zone="UTC",
                                  reset_time=time.strftime("%H:%M", time.gmtime(epoch_seconds)))
        return float(answer["config"]["next_reset_at_ms"] / 1000)

    def statistics(self, query: str = "") -> Any:
        return self.laisee.call("GET", f"{ADMIN}/stats?{query}")

    def expect_claims(self, count: int, query: str = "") -> None:
        """A claim that pays nothing also succeeds, and costs less."""
        if (claimed := self.statistics(query)["daily"]["claimed"]) != count:
            raise SystemExit(f"{claimed:,} tasks were paid, not {count:,}")

    def each(self, callers: Callers, request: str) -> Any:
        """Makes the request once for each caller, at full speed."""
        result = self._run([callers.file, callers.count, 0, "-", request], self.options.connections, LONGEST_RUN_SECONDS)
        if result["answers"] != callers.count:
            raise SystemExit(f"Only {result['answers']:,} of {callers.count:,} requests were answered")
        return result

    def paced(self, callers: Callers, requests: list[str], seconds: int, stop_file: Path | str = "-") -> Any:
        """Makes the requests in turn at the options' rate, until the time is up or the file exists."""
        pause_ms = max(1, PACED_CONNECTIONS * 1000 // self.options.rate)
        return self._run([callers.file, sys.maxsize, pause_ms, stop_file, *requests], PACED_CONNECTIONS, seconds)

    def _run(self, arguments: list[object], connections: int, seconds: int) -> Any:
        result = run_wrk(Path(__file__).with_name("requests.lua"), arguments, self.laisee.nodes, connections, seconds)
        if result["failed"]:
            raise SystemExit(f"\n{result['failed']:,} requests failed")
        return result


@contextmanager
def new_crowd(options: argparse.Namespace) -> Iterator[Crowd]:
    """Every user has signed up, and the day will not turn for hours."""
    with packet_node(options.database) as laisee, scratch_folder() as folder:
        crowd = Crowd(laisee, folder, options)
        crowd.turn_day_at(time.time() + DAY_SECONDS / 2)
        signed_up = crowd.each(crowd.everyone(), post("/api/v1/server/tasks/init", user_id="$USER", star_id=STAR))
        print(f"  signed up {options.users:,} users, {signed_up['answers_per_s']:,.0f} a second", file=sys.stderr)
        yield crowd
