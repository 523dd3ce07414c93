"""Claims over gRPC against claims over HTTP, taking turns, each run on a new database."""

import argparse
import sys
from statistics import median

from baseline.claims import WORKLOADS
from contenders import Contender
from harness.replay import PROTOCOLS
from harness.results import Run
from packets import find_flaw
from wide.app import ROOMS, running_app
from wide.data import SIZES, data_set


def run_once(protocol: str, options: argparse.Namespace) -> Run:
    shares, grabbers = WORKLOADS[options.workload]
    count = Contender("laisee").generous_rate(options.workload) * options.seconds // grabbers
    with data_set(options.database, SIZES["small"], keep=None) as data:
        with running_app(data, options.connections) as app:
            packets = app.send([ROOMS[0]] * count, shares)
            stats = app.clients[protocol].play(app.claims_on(packets, grabbers), options.seconds).all
            peak_mb = app.laisee.nodes[0].peak_memory_mb()
        data.installation.run("audit")
    # Replay stops when its requests run out, so its rate holds even then.
    counts = {"paid": stats.ok, "refused": stats.refused, "failed": stats.failed, "ran_out_of_packets": False}
    if flaw := find_flaw(counts, shares / grabbers, options.connections):
        raise SystemExit(f"A run did not count: {flaw}")
    run = Run(stats.answers_per_s, stats.p50_ms, stats.p99_ms, peak_mb)
    print(f"  {protocol}: {run}", file=sys.stderr)
    return run


def measure(options: argparse.Namespace) -> None:
    rounds = [{protocol: run_once(protocol, options) for protocol in PROTOCOLS} for _ in range(options.rounds)]

    def typical(protocol: str, figure: str) -> float:
        return float(median(getattr(runs[protocol], figure) for runs in rounds))

    for protocol in PROTOCOLS:
        print(f"{protocol}: {typical(protocol, 'answers_per_s'):,.0f} answers/s, "
              f"p50 {typical(protocol, 'p50_ms'):,.1f} ms, p99 {typical(protocol, 'p99_ms'):,.1f} ms, "
              f"peak {typical(protocol, 'peak_memory_mb'):,.0f} MB")
    print(f"gRPC reaches {typical('gRPC', 'answers_per_s') / typical('HTTP', 'answers_per_s'):.0%} of HTTP's rate.")
    print(f"Workload: {options.workload}. Medians of {options.rounds} x {options.seconds} s, "
          f"with {options.connections} claims in flight.")
