"""Every operation against its target, worst gap first."""

import argparse
import functools
import sys
import time
from collections.abc import Callable, Iterator
from statistics import median

from admin_pages.pages import first_pages, time_page
from harness.laisee import Laisee
from harness.processes import scratch_folder, seconds_of
from harness.replay import Client, Stats
from wide.app import ADMIN, App, running_app, size_of
from wide.data import DataSet, data_set
from wide.gaps import Result, merge_into, table
from wide.operations import OPERATIONS

CHOICES = [*OPERATIONS, "admin", "export", "backup"]


def export_rate(laisee: Laisee, query: str, seconds: float) -> float:
    """Entries a second, over the whole export or as much of it as the time allows."""
    started, lines = time.monotonic(), 0
    for piece in laisee.download(f"{ADMIN}/wallet/entries.csv?{query}"):
        lines += piece.count(b"\n")
        if time.monotonic() - started > seconds:
            break
    return lines / (time.monotonic() - started)


def time_operations(app: App, client: Client, options: argparse.Namespace) -> dict[str, list[Stats]]:
    chosen = [name for name in OPERATIONS if name in options.only]
    runs: dict[str, list[Stats]] = {name: [] for name in ["claim", *chosen] if chosen}
    for _ in range(options.rounds):
        for name, earlier in runs.items():
            stats = OPERATIONS[name].time(app, client, app.enough_for(options.seconds), options.seconds)
            print(f"  {name} by {client.protocol}: {stats.answers_per_s:,.0f} a second", stats.flaw, file=sys.stderr)
            earlier.append(stats)
    return runs


def time_calls(app: App, result: Callable[..., Result], options: argparse.Namespace) -> Iterator[Result]:
    for protocol in options.protocol:
        runs = time_operations(app, app.clients[protocol], options)
        rates = {name: median(stats.answers_per_s for stats in rounds) for name, rounds in runs.items()}
        for name, rounds in runs.items():
            flaw = max(stats.flaw for stats in rounds)
            yield result(name, protocol, per_second=rates[name], p99_ms=median(stats.p99_ms for stats in rounds),
                         share=rates[name] / rates["claim"], note=flaw, flawed=bool(flaw))
    if "admin" in options.only:
        worst = max(time_page(app.laisee, page) for page in first_pages())
        yield result("admin", "HTTP", seconds=worst.slowest, note=f"slowest: {worst.page.partition('?')[0]}")
    if "export" in options.only:
        everything = f"start_ms=1&end_ms={time.time_ns() // 10**6}"
        yield result("export", "HTTP", per_second=export_rate(app.laisee, everything, options.seconds), note="entries")


def time_commands(data: DataSet, result: Callable[..., Result], options: argparse.Namespace) -> Iterator[Result]:
    stored = f"{data.stored_bytes() / 1e6:,.0f} MB"
    if "backup" in options.only and not data.server:
        with scratch_folder() as folder:
            seconds = seconds_of(lambda: data.installation.run("backup", folder))
        yield result("backup", "CLI", seconds=seconds, note=stored)
    if not options.skip_audit:
        yield result("audit", "CLI", seconds=seconds_of(lambda: data.installation.run("audit")), note=stored)


def survey(engine: str, size: str, options: argparse.Namespace) -> Iterator[Result]:
    print(f"{engine}, {size}", file=sys.stderr)
    result = functools.partial(Result, database=engine, size=size)
    with data_set(engine, size_of(size, options), options.keep) as data:
        with running_app(data, options.connections) as app:
            yield from time_calls(app, result, options)
            print(f"  peak memory: {app.laisee.nodes[0].peak_memory_mb():,.0f} MB", file=sys.stderr)
        yield from time_commands(data, result, options)


def measure(options: argparse.Namespace) -> None:
    results: list[Result] = []
    try:
        for engine in options.database:
            for size in options.size:
                for result in survey(engine, size, options):
                    results.append(result)
    finally:
        # What was measured before a failure still holds.
        if shown := merge_into(options.results, results) if options.results else results:
            print(table(shown))
    if any(result.flawed for result in results):
        sys.exit("Some runs did not count.")
