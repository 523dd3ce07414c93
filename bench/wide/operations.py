"""What players and backends call. Each function prepares what its calls need, and gives at most `count` of them."""

import functools
import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from gift_codes.batches import export, generate
from harness.contract import BACKEND, Call
from harness.replay import Client, Stats
from wide.app import ADMIN, HOT_SHARES, ROOMS, App, command_id
from wide.data import STAR

SHOWN_ROOMS, OTHER_ROOMS = ROOMS[:50], ROOMS[50:-1]
PACKETS_PER_SHOWN_ROOM = 10
CLAIMS_PER_SHOWN_PACKET = 20


def send_call(user: int, room: str, shares: int) -> Call:
    return Call("SendPacket", user, {"command_id": command_id(), "room_id": room, "packet_type": "normal",
                                     "total_amount": 10 * shares, "packet_count": shares, "greeting": "恭喜发财"})


def transfer_call(payer: int, payee: int) -> Call:
    return Call("Transfer", BACKEND, {"command_id": command_id(), "from_user_id": payer, "to_user_id": payee,
                                      "asset": "COIN", "amount": 10, "label": "gift"})


def report_call(user: int, task_key: str) -> Call:
    return Call("ReportEvent", user, {"event_type": task_key, "star_id": STAR})


def task_claim_call(user: int, task_key: str) -> Call:
    return Call("ClaimTask", user, {"task_key": task_key, "star_id": STAR})


def open_tasks(app: App, count: int) -> list[tuple[int, str]]:
    """Pairs of a user and a new task, none twice."""
    chances = ((user, key) for key in app.new_tasks() for user in app.next_users(app.user_count))
    return list(itertools.islice(chances, count))


@functools.cache
def shown_packets(app: App) -> list[str]:
    """Open packets with a page of claims each, for players to look at."""
    packets = app.send(SHOWN_ROOMS * PACKETS_PER_SHOWN_ROOM, 100)
    app.http.play(app.claims_on(packets, CLAIMS_PER_SHOWN_PACKET)).flawless()
    return packets


def room_lists(app: App, count: int) -> Iterator[Call]:
    shown_packets(app)
    return (Call("ListRoomPackets", user, {"room_id": random.choice(SHOWN_ROOMS)}) for user in app.next_users(count))


def details(app: App, count: int) -> Iterator[Call]:
    packets = shown_packets(app)
    return (Call("ViewPacket", user, {"packet_id": random.choice(packets)}) for user in app.next_users(count))


def balances(app: App, count: int) -> Iterator[Call]:
    return (Call("GetWallet", user) for user in app.next_users(count))


def histories(app: App, count: int) -> Iterator[Call]:
    return (Call("ListEntries", user) for user in app.next_users(count))


def task_lists(app: App, count: int) -> Iterator[Call]:
    app.new_tasks()
    return (Call("ListDailyTasks", user, {"star_id": STAR}) for user in app.next_users(count))


def sends(app: App, count: int) -> Iterator[Call]:
    return (send_call(user, random.choice(OTHER_ROOMS), 10) for user in app.next_users(count))


def joins(app: App, count: int) -> Iterator[Call]:
    lotteries = app.send([ROOMS[-1]] * (count // HOT_SHARES + 1), 10, packet_type="lottery")
    return (Call("JoinLottery", user, {"packet_id": lottery})
            for lottery, user in itertools.islice(app.crowds(lotteries, HOT_SHARES), count))


def credits(app: App, count: int) -> Iterator[Call]:
    return (Call("Credit", BACKEND, {"command_id": command_id(), "user_id": user, "asset": "COIN", "amount": 10})
            for user in app.next_users(count))


def transfers(app: App, count: int) -> Iterator[Call]:
    return (transfer_call(next(app.users), next(app.users)) for _ in range(count))


def redemptions_of(app: App, codes: Iterable[str]) -> Iterator[Call]:
    return (Call("RedeemCode", user, {"command_id": command_id(), "code": code}) for code, user in zip(codes, app.users))


def redemptions(app: App, count: int) -> Iterator[Call]:
    batch = generate(app.laisee, scheme="random", count=count, per_player_limit=count // app.user_count + 1)
    rows = b"".join(export(app.laisee, batch)).decode().splitlines()[1:]
    # Players do not redeem in the order of generation.
    return redemptions_of(app, (row.partition(",")[0] for row in random.sample(rows, count)))


def shared_redemptions(app: App, count: int) -> Iterator[Call]:
    code = f"SPRING{random.randrange(10**8)}"
    generate(app.laisee, scheme="shared", code=code, max_redemptions=count,
             per_player_limit=count // app.user_count + 1)
    return redemptions_of(app, [code] * count)


def time_reports(app: App, client: Client, count: int, seconds: float) -> Stats:
    """Each completes a task."""
    tasks = open_tasks(app, count)
    stats = client.play(itertools.starmap(report_call, tasks), seconds).all
    app.completed = tasks[:stats.ok]
    return stats


def time_task_claims(app: App, client: Client, count: int, seconds: float) -> Stats:
    """Claims what the last run of reports completed."""
    def paid() -> int:
        return int(app.laisee.call("GET", f"{ADMIN}/tasks/stats")["daily"]["claimed"])

    if not app.completed:
        time_reports(app, client, count, seconds)
    tasks, app.completed = app.completed, []
    paid_before = paid()
    stats = client.play(itertools.starmap(task_claim_call, tasks), seconds).all
    # A claim that pays nothing also succeeds, and costs less.
    if (paid_now := paid() - paid_before) < stats.ok:
        raise SystemExit(f"Of {stats.ok:,} task claims, only {paid_now:,} paid.")
    return stats


@dataclass(frozen=True)
class Operation:
    # The share of the claim rate that it should reach.
    target: float
    # Takes the most requests to send, and the most seconds.
    time: Callable[[App, Client, int, float], Stats]


def write(calls: Callable[[App, int], Iterator[Call]], target: float = 0.5) -> Operation:
    return Operation(target, lambda app, client, count, seconds: client.play(calls(app, count), seconds).all)


def read(calls: Callable[[App, int], Iterator[Call]]) -> Operation:
    return Operation(1, lambda app, client, count, seconds:
                     client.play(calls(app, min(count, app.user_count)), seconds, repeat=True).all)


# Reads come first, while the data set is still near its stated size.
OPERATIONS = {
    "claim": write(App.claims, target=0),
    "room-list": read(room_lists),
    "detail": read(details),
    "balance": read(balances),
    "history": read(histories),
    "task-list": read(task_lists),
    "send": write(sends),
    "join": write(joins),
    "credit": write(credits),
    "transfer": write(transfers),
    "redeem": write(redemptions),
    "redeem-shared": write(shared_redemptions),
    "report": Operation(0.5, time_reports),
    "task-claim": Operation(0.5, time_task_claims),
}
