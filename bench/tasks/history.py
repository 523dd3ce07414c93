"""The time for 30 days of statistics, after 30 days on which each player earned a task and some revenue."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from unittest import mock

from harness.laisee import binary
from harness.processes import PATIENCE_SECONDS, scratch_folder
from tasks.crowd import ADMIN, DAY_SECONDS, STAR, Crowd, claim, exhibition, new_crowd, report

DAYS = 30
REPEATS = 5


@contextmanager
def past_clock(days_ago: int) -> Iterator[tuple[dict[str, str], Callable[[int], None]]]:
    """Gives the environment for programs that live in the past, and a function that moves them to another day."""
    with scratch_folder() as folder:
        def move(days: int) -> None:
            (folder / "next").write_text(f"-{days}d\n")
            (folder / "next").replace(folder / "offset")

        move(days_ago)
        # The loader fills in $LIB.
        library = "/usr/$LIB/faketime/libfaketimeMT.so.1"
        yield {"LD_PRELOAD": library, "FAKETIME_TIMESTAMP_FILE": str(folder / "offset"),
               "FAKETIME_CACHE_DURATION": "1", "FAKETIME_DONT_FAKE_MONOTONIC": "1"}, move


def await_day(crowd: Crowd, days_ago: int) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while crowd.laisee.call("GET", f"{ADMIN}/config")["config"]["next_reset_at_ms"] / 1000 \
            < time.time() - days_ago * DAY_SECONDS:
        if time.monotonic() > deadline:
            raise SystemExit("The node did not follow the clock")
        time.sleep(0.1)


def measure(options: argparse.Namespace) -> None:
    # The build must not see the past.
    binary()
    with past_clock(DAYS - 1) as (variables, move), mock.patch.dict(os.environ, variables), new_crowd(options) as crowd:
        # The node has started. The load stays in the present.
        del os.environ["LD_PRELOAD"]
        crowd.define("login")
        for days_ago in reversed(range(DAYS)):
            print(f"  day {DAYS - days_ago} of {DAYS}", file=sys.stderr)
            move(days_ago)
            await_day(crowd, days_ago)
            # Other users play each day, until all have.
            ids = crowd.player_ids
            ids = range(ids.start + days_ago % ids.step, ids.stop, ids.step)
            players = crowd.players(ids)
            crowd.each(players, report("login"))
            crowd.each(players, claim("login"))
            crowd.each(crowd.backend(ids), exhibition(start_time=days_ago))

        now_ms = int(time.time() * 1000)
        month = f"start_ms={now_ms - (DAYS - 1) * DAY_SECONDS * 1000}&end_ms={now_ms}"
        print(f"| {DAYS} days of statistics | Median ms | Worst ms |\n|---|---:|---:|")
        for name, query in {"everything": month, "one star": f"{month}&star_id={STAR}"}.items():
            times = []
            for _ in range(REPEATS):
                started = time.perf_counter()
                crowd.expect_claims(DAYS * options.players, query)
                times.append((time.perf_counter() - started) * 1000)
            print(f"| {name} | {median(times):,.1f} | {max(times):,.1f} |")
    print(f"\nOver {DAYS * options.players:,} claimed tasks and as many revenue records, {REPEATS} times each.")
