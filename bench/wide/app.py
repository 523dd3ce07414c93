"""A running app: its players, rooms, packets and tasks."""

import argparse
import itertools
import os
import random
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from baseline.claims import WORKLOADS
from contenders import JWT_SECRET, allow_packets
from harness.contract import Call
from harness.laisee import Laisee
from harness.processes import HOST, free_port
from harness.replay import PROTOCOLS, Client
from packets import SENDING_CONNECTIONS
from wide.data import SIZES, DataSet, Size, data_set

ADMIN = "/api/v1/admin"
PACKET_CONFIG = f"{ADMIN}/activity/red-packets/config"
ROOMS = [f"room-{number}" for number in range(1000)]
HOT_SHARES, _ = WORKLOADS["hot"]
TASK_COUNT = 10
WARM_UP_CLAIMS = 20_000
WARM_UP_SECONDS = 1
# A run gets this many times the requests that the claim rate would use.
HEADROOM = 1.3


def command_id() -> str:
    """As long and as random as a UUID, and quicker to make."""
    return os.urandom(18).hex()


class App:
    def __init__(self, laisee: Laisee, grpc_address: str, user_count: int, connections: int) -> None:
        self.laisee = laisee
        self.user_count = user_count
        # Everyone has a turn before anyone has another, so a large set's rows are seldom cached.
        self.users = itertools.cycle(random.sample(range(1, user_count + 1), user_count))
        # Completed tasks that have not been claimed, as (user, task key).
        self.completed: list[tuple[int, str]] = []
        self._task_ids: list[str] = []
        self._rough_claim_rate = 0.0

        allow_packets(laisee)
        laisee.call("PUT", PACKET_CONFIG, lottery_seconds=43_200)
        laisee.call("PUT", "/api/v1/server/rooms", rooms=[{"room_id": room, "region_id": 1} for room in ROOMS])
        # Players come round far oftener than real ones, and the day must not turn during a run.
        laisee.call("PUT", f"{ADMIN}/gift-codes/config", attempts_per_account=100_000)
        laisee.call("PUT", f"{ADMIN}/tasks/config", time_zone="UTC",
                    reset_time=time.strftime("%H:%M", time.gmtime(time.time() + 43_200)))
        key = laisee.call("POST", f"{ADMIN}/api-keys", name="bench", rights=["players", "wallet"])["key"]["secret"]
        self.clients = {protocol: Client(protocol, address, connections, key, JWT_SECRET)
                        for protocol, address in zip(PROTOCOLS, (f"{HOST}:{laisee.nodes[0].port}", grpc_address))}
        self.http = self.clients["HTTP"]

    def next_users(self, count: int) -> Iterator[int]:
        return itertools.islice(self.users, count)

    def warm_up(self) -> None:
        """Also finds roughly how fast claims go, which sizes the later runs."""
        if not self._rough_claim_rate:
            stats = self.http.play(self.claims(WARM_UP_CLAIMS), WARM_UP_SECONDS).flawless()
            self._rough_claim_rate = stats.answers_per_s

    def enough_for(self, seconds: float) -> int:
        self.warm_up()
        return int(HEADROOM * self._rough_claim_rate * seconds) + 1

    def send(self, rooms: Iterable[str], shares: int, **terms: object) -> list[str]:
        """Sends a packet to each room, and returns their ids."""
        def send_one(room: str, sender: int) -> str:
            fields = {"packet_type": "normal", "total_amount": 10 * shares, "packet_count": shares, **terms}
            return str(self.laisee.call("POST", "/api/v1/server/red-packets", command_id=command_id(), room_id=room,
                                        sender_user_id=sender, **fields)["packet_id"])

        with ThreadPoolExecutor(SENDING_CONNECTIONS) as threads:
            return list(threads.map(send_one, rooms, self.users))

    def crowds(self, packets: list[str], grabbers: int) -> Iterator[tuple[str, int]]:
        """Pairs each packet in turn with that many different users."""
        return ((packet, user) for packet in packets for user in self.next_users(grabbers))

    def hot_packets(self, claim_count: int, **terms: object) -> list[str]:
        return self.send([ROOMS[-1]] * (claim_count // HOT_SHARES + 1), HOT_SHARES, **terms)

    def claims_on(self, packets: list[str], grabbers: int, **fields: object) -> Iterator[Call]:
        return (Call("ClaimPacket", user, {"command_id": command_id(), "packet_id": packet, **fields})
                for packet, user in self.crowds(packets, grabbers))

    def claims(self, count: int, **conditions: object) -> Iterator[Call]:
        """The `hot` workload."""
        return itertools.islice(self.claims_on(self.hot_packets(count, **conditions), HOT_SHARES, **conditions), count)

    def new_tasks(self) -> list[str]:
        """Replaces the daily tasks, so that everyone can earn them again. Returns their keys."""
        route = f"{ADMIN}/tasks/definitions"
        for task_id in self._task_ids:
            self.laisee.call("DELETE", f"{route}/{task_id}")
        keys = [f"task_{os.urandom(4).hex()}" for _ in range(TASK_COUNT)]
        self._task_ids = [self.laisee.call("POST", route, task_key=key, task_type="daily", name=key, crystal_reward=20,
                                           exp_reward=20)["definition"]["definition_id"] for key in keys]
        self.completed = []
        return keys


@contextmanager
def running_app(data: DataSet, connections: int) -> Iterator[App]:
    address = f"{HOST}:{free_port()}"
    with data.installation.serve(flags=["--grpc-listen", address]) as laisee:
        yield App(laisee, address, data.size.users, connections)


def size_of(name: str, options: argparse.Namespace) -> Size:
    usual = SIZES[name]
    users = options.users or usual.users
    return Size(users, max(users, options.entries or users * usual.entries // usual.users))


@contextmanager
def chosen_app(options: argparse.Namespace) -> Iterator[tuple[App, DataSet]]:
    """For the commands that take one database and size. Ends with the audit."""
    size = size_of(options.size, options)
    with data_set(options.database, size, options.keep) as data:
        with running_app(data, options.connections) as app:
            yield app, data
        if not options.skip_audit:
            data.installation.run("audit")
    print(f"\nDatabase: {options.database}, from {size.users:,} users and {size.entries:,} entries.")
