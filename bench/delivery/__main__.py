"""Measures WebSocket viewers, claims over gRPC, or the cost of a dead destination, on one node.

TEST_BINARY names a laisee to use instead of building one. TMPDIR (default /var/tmp) chooses the disk.
"""

import argparse
import os

from baseline.claims import WORKLOADS
from delivery import backlog, banners, protocols
from harness.databases import ENGINES
from harness.stopping import stoppable
from packets import positive


def parse_options() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--database", choices=("sqlite", *ENGINES), default="sqlite", help="default: sqlite")
    claims = argparse.ArgumentParser(add_help=False, parents=[common])
    claims.add_argument("--rounds", type=positive, default=3, help="runs to take the median of (default: 3)")
    claims.add_argument("--seconds", type=positive, default=5, help="length of a run (default: 5)")
    claims.add_argument("--connections", type=positive, default=256, help="claims in flight (default: 256)")

    parser = argparse.ArgumentParser(prog="bench/run-delivery", description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")

    viewers = commands.add_parser("viewers", parents=[common], help=banners.__doc__)
    viewers.add_argument("--viewers", type=positive, default=10_000, help="default: 10000")
    viewers.add_argument("--banners", type=positive, default=20, help="packets to send (default: 20)")
    viewers.set_defaults(measure=banners.measure)

    grpc = commands.add_parser("grpc", parents=[claims], help=protocols.__doc__)
    grpc.add_argument("--workload", choices=WORKLOADS, default="hot", help="default: hot")
    grpc.set_defaults(measure=protocols.measure)

    dead = commands.add_parser("backlog", parents=[claims], help=backlog.__doc__)
    dead.add_argument("--events", type=positive, default=1_000_000, help="how many must wait (default: 1000000)")
    dead.set_defaults(measure=backlog.measure, workload="hot")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with stoppable():
        options.measure(options)
    print(f"Database: {options.database}. Cores, shared with the load: {len(os.sched_getaffinity(0))}. "
          "The books passed the audit.")


main()
