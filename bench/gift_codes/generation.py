"""The time and memory to generate and export a batch, and how long red-packet claims take meanwhile."""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager

from delivery.load import packet_node
from gift_codes.batches import export, generate
from gift_codes.steady_claims import steady_claims
from harness.laisee import Laisee

IDLE_SECONDS = 3
# Bounds the load: each step gets a minute, and a second more for this many codes.
SLOWEST_CODES_PER_S = 5_000


@contextmanager
def step(name: str, laisee: Laisee, options: argparse.Namespace) -> Iterator[None]:
    """Runs the block among claims, and prints its row."""
    node = laisee.nodes[0]
    with steady_claims(node.port, options.claim_rate, 60 + options.count // SLOWEST_CODES_PER_S) as latencies:
        start = time.monotonic()
        yield
        seconds = time.monotonic() - start
    # Of fewer than 100 claims, this is the slowest.
    p99 = f"{sorted(latencies)[len(latencies) * 99 // 100]:,.1f}" if latencies else "-"
    print(f"| {name} | {seconds:,.2f} | {node.peak_memory_mb():,.0f} | {len(latencies):,} | {p99} |", flush=True)


def measure(options: argparse.Namespace) -> None:
    print("| Step | Seconds | Peak MB so far | Claims | Their p99 ms |\n|---|---:|---:|---:|---:|")
    for scheme in options.schemes:
        with packet_node(options.database) as laisee:
            with step("claims alone", laisee, options):
                time.sleep(IDLE_SECONDS)
            with step(f"generate {scheme}", laisee, options):
                route = generate(laisee, scheme=scheme, count=options.count)
            with step(f"export {scheme}", laisee, options):
                lines = sum(piece.count(b"\n") for piece in export(laisee, route))
        if lines != options.count + 1:
            raise SystemExit(f"The export has {lines - 1:,} codes, not {options.count:,}.")
    print(f"\n{options.count:,} codes, with {options.claim_rate:,} claims a second. Peak MB: the node alone.")
