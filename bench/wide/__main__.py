"""Times every operation that users call, on one node, on data that passes the audit.

TEST_BINARY names a laisee to use instead of building one. TMPDIR (default /var/tmp) chooses the disk.
"""

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from harness.databases import ENGINES
from harness.replay import PROTOCOLS
from harness.stopping import stoppable
from packets import positive
from wide import controls, latency, room, survey
from wide.app import HOT_SHARES
from wide.data import SIZES

DEFAULT_COMMAND = "table"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run-wide", description=__doc__,
                                     epilog=f"The default command is {DEFAULT_COMMAND}. Each has --help.")
    commands = parser.add_subparsers(required=True, dest="command")

    def command(name: str, measure: Callable[[argparse.Namespace], None], seconds: int, size: str = "small",
                rate: int = 0, rounds: int = 0, protocols: bool = False) -> argparse.ArgumentParser:
        about = measure.__doc__ or sys.modules[measure.__module__].__doc__
        chosen = commands.add_parser(name, help=about, description=about,
                                     formatter_class=argparse.ArgumentDefaultsHelpFormatter)
        chosen.set_defaults(measure=measure)
        add, several = chosen.add_argument, name == DEFAULT_COMMAND
        if several:
            add("--database", nargs="+", choices=("sqlite", *ENGINES), default=["sqlite"], help="one or more")
            add("--size", nargs="+", choices=SIZES, default=[size], help="10,000 users, a million, or both")
        else:
            add("--database", choices=("sqlite", *ENGINES), default="sqlite", help="it starts its own server")
            add("--size", choices=SIZES, default=size, help="10,000 users, or a million")
        add("--users", type=positive, help=f"instead of the size's; at least {HOT_SHARES}")
        add("--entries", type=positive, help="instead of ten for each user")
        add("--keep", type=Path, metavar="DIR", help="build each data set there once, and run on copies of it")
        add("--skip-audit", action="store_true", help="leave out the audit that ends the run")
        add("--seconds", type=positive, default=seconds, help="length of a run")
        add("--connections", type=positive, default=256, help="requests in flight")
        if rate:
            add("--rate", type=positive, default=rate, help="requests a second")
        if rounds:
            add("--rounds", type=positive, default=rounds, help="runs to take the median of")
        if protocols:
            add("--protocol", nargs="+", choices=PROTOCOLS, default=PROTOCOLS, help="one or both")
        return chosen

    table = command(DEFAULT_COMMAND, survey.measure, seconds=2, rounds=1, protocols=True)
    table.add_argument("--only", nargs="+", choices=survey.CHOICES, default=survey.CHOICES, metavar="OPERATION",
                       help="rates come with the claim rate")
    table.add_argument("--results", type=Path, metavar="FILE",
                       help="add the results to this JSON file, and print all that it holds")
    command("steady", latency.steady, seconds=10, rate=3000, protocols=True)
    command("room", room.measure, seconds=5, rate=3000, protocols=True)
    soak = command("soak", latency.soak, seconds=60, rate=5000)
    soak.add_argument("--minutes", type=positive, default=10, help="runs, each of --seconds")
    command("statement", latency.statement, seconds=10, size="large", rate=3000)
    command("controls", controls.measure, seconds=2, rounds=3)

    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in ("-h", "--help")):
        arguments.insert(0, DEFAULT_COMMAND)
    options = parser.parse_args(arguments)
    if options.users and options.users < HOT_SHARES:
        parser.error(f"--users must be {HOT_SHARES} or more, as that many grab each packet")
    return options


def main() -> None:
    options = parse_options()
    with stoppable():
        options.measure(options)
    print(f"Cores, shared with the load: {len(os.sched_getaffinity(0))}. Requests in flight: at most "
          f"{options.connections}. The books {'were not audited' if options.skip_audit else 'passed the audit'}.")


main()
