"""Claim speed and memory with events piling up for a dead webhook, against a node with no destination."""

import argparse
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from delivery.load import http_load, packet_node, time_claims, token_file
from harness.laisee import Laisee
from harness.processes import HOST

# A node that was suspended takes its database for stalled until it hears from it again.
WAKING_SECONDS = 1.5


@contextmanager
def dead_webhook(laisee: Laisee) -> Iterator[str]:
    """Gives the destination's route. Its port is bound but does not listen, so connections are refused."""
    with socket.socket() as dead:
        dead.bind((HOST, 0))
        added = laisee.call("POST", "/api/v1/admin/destinations", kind="webhook",
                            url=f"http://{HOST}:{dead.getsockname()[1]}/")
        yield f"/api/v1/admin/destinations/{added['destination']['destination_id']}"


def claim_rate(laisee: Laisee, other: Laisee, tokens: Path, options: argparse.Namespace) -> float:
    """The other node is suspended meanwhile, so that its background work is not charged to this one."""
    other.nodes[0].process.send_signal(signal.SIGSTOP)
    try:
        return float(time_claims(laisee, http_load(laisee, tokens, options), options)["answers_per_s"])
    finally:
        other.nodes[0].process.send_signal(signal.SIGCONT)
        time.sleep(WAKING_SECONDS)


def measure(options: argparse.Namespace) -> None:
    # Both nodes take the same load, so that the size of the database favours neither.
    with (token_file() as tokens,
          packet_node(options.database) as plain,
          packet_node(options.database, ["--allow-private-destinations"]) as burdened,
          dead_webhook(burdened) as route):
        print("| Waiting before the run | Claims/s | With no destination | MB after the run | With no destination |")
        print("|---:|---:|---:|---:|---:|")
        ratios: list[float] = []
        while len(ratios) < options.rounds:
            destination = burdened.call("GET", route)["destination"]
            waiting = destination["lag"] + destination["failure_count"]
            rate = claim_rate(burdened, plain, tokens, options)
            plain_rate = claim_rate(plain, burdened, tokens, options)
            figures = (waiting, rate, plain_rate, burdened.nodes[0].resident_mb(), plain.nodes[0].resident_mb())
            print("|", " | ".join(f"{figure:,.0f}" for figure in figures), "|", flush=True)
            if waiting >= options.events:
                ratios.append(rate / plain_rate)
    print(f"\nWith {options.events:,} events or more waiting, claims run at {median(ratios):.0%} of the speed with "
          f"no destination (the median of {options.rounds} x {options.seconds} s).")
