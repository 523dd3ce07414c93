"""A node that takes packets, and runs of claims against it."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from baseline.claims import WORKLOADS, token
from contenders import JWT_SECRET, USER_COUNT, Contender, allow_packets
from harness.databases import server_for
from harness.laisee import Laisee, audited_laisee
from harness.processes import ROOT, Command, scratch_folder
from harness.wrk import run_wrk
from packets import RAN_OUT, find_flaw, send_in_parallel

# Takes the file of packet ids and the grabbers for each, and returns a report like claims.lua's.
Load = Callable[[Path, int], Any]


@contextmanager
def packet_node(engine: str, flags: Command = ()) -> Iterator[Laisee]:
    with server_for(engine) as database, audited_laisee(database, 1, JWT_SECRET, flags) as laisee:
        allow_packets(laisee)
        yield laisee


@contextmanager
def token_file(count: int = USER_COUNT) -> Iterator[Path]:
    """A line for each user, from user 1."""
    with scratch_folder() as folder:
        (folder / "tokens").write_text("\n".join(token(JWT_SECRET, user) for user in range(1, count + 1)))
        yield folder / "tokens"


def http_load(laisee: Laisee, tokens: Path, options: argparse.Namespace) -> Load:
    return lambda packets, grabbers: run_wrk(ROOT / "bench/baseline/claims.lua", [tokens, packets, grabbers],
                                             laisee.nodes, options.connections, options.seconds)


def time_claims(laisee: Laisee, load: Load, options: argparse.Namespace) -> Any:
    """Sends packets and has them claimed. A run that does not count ends the benchmark."""
    shares, grabbers = WORKLOADS[options.workload]
    count = Contender("laisee").generous_rate(options.workload) * options.seconds // grabbers
    with scratch_folder() as folder:
        for headroom in (1, 3, 9):
            packets = send_in_parallel(laisee.nodes[0].port, token(JWT_SECRET, 1), shares, headroom * count)
            (folder / "packets").write_text("\n".join(packets))
            report = load(folder / "packets", grabbers)
            flaw = find_flaw(report, shares / grabbers, options.connections)
            if flaw != RAN_OUT:
                break
    if flaw:
        raise SystemExit(f"A run did not count: {flaw}")
    return report
