"""Measures tasks and exhibition revenue on one node, each command on a new database.

TEST_BINARY names a laisee to use instead of building one. TMPDIR (default /var/tmp) chooses the disk.
"""

import argparse
import os

from harness.databases import ENGINES
from harness.stopping import stoppable
from packets import positive
from tasks import history, turn


def parse_options() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--users", type=positive, default=1_000_000, help="default: 1000000")
    common.add_argument("--players", type=positive, default=100_000,
                        help="those who play, spread evenly among the users (default: 100000)")
    common.add_argument("--connections", type=positive, default=256, help="for loads at full speed (default: 256)")
    anywhere = argparse.ArgumentParser(add_help=False, parents=[common])
    anywhere.add_argument("--database", choices=("sqlite", *ENGINES), default="sqlite", help="default: sqlite")
    paced = argparse.ArgumentParser(add_help=False, parents=[anywhere])
    paced.add_argument("--rate", type=positive, default=2000, help="players' requests a second (default: 2000)")

    parser = argparse.ArgumentParser(prog="bench/run-tasks", description=__doc__)
    commands = parser.add_subparsers(required=True, dest="command")

    command = commands.add_parser("turn", parents=[paced], help=turn.measure_turn.__doc__)
    command.set_defaults(measure=turn.measure_turn)

    command = commands.add_parser("revenue", parents=[paced], help=turn.measure_revenue.__doc__)
    command.set_defaults(measure=turn.measure_revenue)

    command = commands.add_parser("statistics", parents=[common], help=history.__doc__)
    # With a database server, laisee follows that server's clock and not its own.
    command.set_defaults(measure=history.measure, database="sqlite")

    options = parser.parse_args()
    options.players = min(options.players, options.users)
    return options


def main() -> None:
    options = parse_options()
    with stoppable():
        options.measure(options)
    print(f"Users: {options.users:,}, of whom {options.players:,} play. Database: {options.database}. "
          f"Cores, shared with the load: {len(os.sched_getaffinity(0))}. The books passed the audit.")


main()
