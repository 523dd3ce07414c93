"""Redemptions a second, of single-use codes and of one shared code, beside red-packet claims."""

import argparse
import random
import sys
from pathlib import Path
from statistics import median
from typing import Any

from delivery.load import http_load, packet_node, time_claims, token_file
from gift_codes.batches import export, generate
from harness.laisee import Laisee
from harness.processes import scratch_folder
from harness.wrk import run_wrk
from packets import RAN_OUT, find_flaw

CLAIMS = "claims on one packet"
SHARED_CODE = "NEWYEAR88"
GENEROUS_RATE = 50_000
# A fast run comes round to each player more than once.
PER_PLAYER_LIMIT = 100


def make_codes(laisee: Laisee, scheme: str, count: int) -> list[str]:
    """One for each request, shuffled, since players do not redeem in the order of generation."""
    terms = {"scheme": scheme, "per_player_limit": PER_PLAYER_LIMIT}
    if scheme == "shared":
        generate(laisee, code=SHARED_CODE, max_redemptions=count, **terms)
        return [SHARED_CODE] * count
    rows = b"".join(export(laisee, generate(laisee, count=count, **terms))).decode().splitlines()[1:]
    return random.sample([row.partition(",")[0] for row in rows], count)


def time_redemptions(laisee: Laisee, scheme: str, tokens: Path, options: argparse.Namespace) -> Any:
    codes = make_codes(laisee, scheme, options.count or GENEROUS_RATE * options.seconds)
    with scratch_folder() as folder:
        (folder / "codes").write_text("\n".join(codes))
        report = run_wrk(Path(__file__).with_name("redeem.lua"), [tokens, folder / "codes"],
                         laisee.nodes, options.connections, options.seconds)
    if flaw := find_flaw(report, 1, options.connections):
        raise SystemExit("The codes ran out: raise --count." if flaw == RAN_OUT else f"A run did not count: {flaw}")
    return report


def run_once(load: str, tokens: Path, options: argparse.Namespace) -> Any:
    with packet_node(options.database) as laisee:
        report = (time_claims(laisee, http_load(laisee, tokens, options), options) if load == CLAIMS
                  else time_redemptions(laisee, load, tokens, options))
    print(f"  {load}: {report['paid_per_s']:,.0f} paid/s", file=sys.stderr)
    return report


def measure(options: argparse.Namespace) -> None:
    loads = [CLAIMS, *options.schemes, "shared"]
    with token_file() as tokens:
        rounds = [{load: run_once(load, tokens, options) for load in loads} for _ in range(options.rounds)]
    rates = {load: median(reports[load]["paid_per_s"] for reports in rounds) for load in loads}
    print("| Load | Paid/s | Of the claim rate | p99 ms |\n|---|---:|---:|---:|")
    for load, rate in rates.items():
        p99 = median(reports[load]["p99_ms"] for reports in rounds)
        print(f"| {load} | {rate:,.0f} | {rate / rates[CLAIMS]:.0%} | {p99:,.1f} |")
    print(f"\nMedians of {options.rounds} x {options.seconds} s, with {options.connections} requests in flight.")
