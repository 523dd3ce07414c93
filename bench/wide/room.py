"""A mixed live-room workload, flat out and then at a fixed rate."""

import argparse
import itertools
import random
from collections.abc import Iterator

from harness.contract import Call
from wide.app import ROOMS, App, chosen_app
from wide.data import STAR
from wide.latency import latency_table
from wide.operations import open_tasks, report_call, send_call, task_claim_call, transfer_call

SHARES, GRABBERS = 100, 200
# What a room's viewers do around each packet, besides grabbing it.
LISTS, DETAILS, BALANCES, HISTORIES, TASK_LISTS, GIFTS, TASKS = 40, 50, 30, 5, 10, 20, 5
CALLS_PER_PACKET = 1 + GRABBERS + LISTS + DETAILS + BALANCES + HISTORIES + TASK_LISTS + GIFTS + 2 * TASKS
ROOMS_AT_ONCE = 8


def around_packet(app: App, room: str, packet: str) -> Iterator[Call]:
    claims = list(app.claims_on([packet], GRABBERS))
    host, *viewers = (claim.user for claim in claims)
    yield from claims
    # Requests are made before the run, so the packet that is grabbed was sent then, and this one stands in for it.
    yield send_call(host, room, SHARES)
    yield from (transfer_call(viewer, host) for viewer in random.sample(viewers, GIFTS))
    reads: list[tuple[int, str, dict[str, object]]] = [
        (LISTS, "ListRoomPackets", {"room_id": room}), (DETAILS, "ViewPacket", {"packet_id": packet}),
        (BALANCES, "GetWallet", {}), (HISTORIES, "ListEntries", {}), (TASK_LISTS, "ListDailyTasks", {"star_id": STAR})]
    for count, rpc, fields in reads:
        yield from (Call(rpc, viewer, fields) for viewer in random.sample(viewers, count))


def mixed_calls(app: App, count: int) -> Iterator[Call]:
    rooms = random.choices(ROOMS, k=count // CALLS_PER_PACKET + 1)
    scenes = zip(rooms, app.send(rooms, SHARES))
    tasks = itertools.cycle(open_tasks(app, TASKS * len(rooms)))
    reported: list[tuple[int, str]] = []
    while together := list(itertools.islice(scenes, ROOMS_AT_ONCE)):
        calls = [call for room, packet in together for call in around_packet(app, room, packet)]
        calls += itertools.starmap(task_claim_call, reported)
        reported = list(itertools.islice(tasks, TASKS * len(together)))
        calls += itertools.starmap(report_call, reported)
        yield from random.sample(calls, len(calls))


def measure(options: argparse.Namespace) -> None:
    with chosen_app(options) as (app, _):
        for protocol, rate in itertools.product(options.protocol, (0, options.rate)):
            count = int(rate * options.seconds) or app.enough_for(options.seconds)
            report = app.clients[protocol].play(mixed_calls(app, count), options.seconds, rate)
            print(latency_table(f"{protocol}, {f'{rate:,} a second' if rate else 'flat out'}",
                                {"all": report.all, **dict(sorted(report.by_rpc.items()))}), end="\n\n")
            # Only latecomers may be refused.
            if report.all.failed or report.all.refused > report.by_rpc["ClaimPacket"].refused:
                raise SystemExit(f"The run did not count: {report.all.flaw}.")
        print(f"Peak memory: {app.laisee.nodes[0].peak_memory_mb():,.0f} MB.")
