"""Times the admin routes behind the console's lists and charts, on SQLite filled with synthetic rows.

TEST_BINARY names a laisee to use instead of building one. TMPDIR (default /var/tmp) chooses the disk.
"""

import argparse
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from harness.laisee import Laisee, binary
from harness.processes import HOST, free_port, scratch_folder, serving
from harness.stopping import stoppable
from packets import positive

ADMIN = "/api/v1/admin/"
PACKETS = "activity/red-packets"
DAY_MS = 86_400_000
HISTORY_MS = 30 * DAY_MS
ID_EPOCH_MS = 1_577_836_800_000
ACCOUNTS_MAX = 1_000_000
REPEATS = 3

# Their tables are not filled.
EMPTY_PAGES = ["gift-codes/batches", "gift-codes/redemptions", "gift-codes/blocks", "alerts", "destinations",
               "payouts", "rooms", "operators", "audit-log", "tasks/definitions", "tasks/stages", "tasks/stats",
               "tasks/daily-progress", "tasks/onboarding-progress", "tasks/reset-log", "tasks/revenue"]


@contextmanager
def laisee_in(folder: Path, admin_key: str) -> Iterator[Laisee]:
    env = {name: value for name, value in os.environ.items() if not name.startswith("LAISEE_")}
    port = free_port()
    command = [binary(), "serve", "--data", folder, "--listen", f"{HOST}:{port}"]
    with serving(command, port, {**env, "LAISEE_ADMIN_KEY": admin_key}) as node:
        yield Laisee([node], admin_key)


def fill(file: Path, entries: int, packets: int, start_ms: int) -> None:
    values = {"entries": entries, "packets": packets, "others": max(1, min(ACCOUNTS_MAX, entries // 10) - 1),
              "start_ms": start_ms, "start_id": (start_ms - ID_EPOCH_MS) * 1000 * 4096,
              "entry_us": HISTORY_MS * 1000 // entries, "packet_us": HISTORY_MS * 1000 // packets}
    with closing(sqlite3.connect(file)) as database:
        # Indexes that fit in the cache fill far sooner.
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        for statement in Path(__file__).with_name("fill.sql").read_text().split(";\n\n"):
            with database:
                database.execute(statement, values)
        counts = [f"{database.execute(f'SELECT count(*) FROM {table}').fetchone()[0]:,} {table}"
                  for table in ("entries", "accounts", "packets")]
    print(f"{', '.join(counts)}, over 30 days. The rows are synthetic, so the books are not audited.\n")


def full_pages(laisee: Laisee, start_ms: int) -> list[str]:
    packet = laisee.call("GET", ADMIN + PACKETS)["packets"][0]["packet_id"]
    transaction = laisee.call("GET", f"{ADMIN}users/2/wallet/entries")["items"][0]["transaction_id"]
    last_week = f"created_start_ms={start_ms + HISTORY_MS - 7 * DAY_MS}"
    filters = ["page=500", "sender_user_id=1", "sender_user_id=3", "room_id=room-0", "room_id=room-3", "region_id=3",
               "packet_type=delayed", "packet_type=lottery", "status=active", "status=finished", "status=expired",
               "status=refunded", last_week, f"created_start_ms={start_ms}&created_end_ms={start_ms + DAY_MS}",
               f"{last_week}&region_id=3&status=refunded", f"packet_id={packet}"]
    user_pages = ["wallet", "wallet/entries", "wallet/entries?asset=COIN", "wallet/entries?page=500", "red-packets/won"]
    return ["overview", "assets", PACKETS, *(f"{PACKETS}?{query}" for query in filters), f"{PACKETS}/{packet}",
            *(f"users/{user}/{page}" for user in (1, 2) for page in user_pages),
            f"wallet/entries?transaction_id={transaction}"]


def report(laisee: Laisee, title: str, pages: list[str]) -> None:
    print(f"| Slowest ms | Fastest ms | {title} |\n|---:|---:|---|")
    for page in pages:
        times = []
        for _ in range(REPEATS):
            started = time.perf_counter()
            laisee.call("GET", ADMIN + page)
            times.append((time.perf_counter() - started) * 1000)
        print(f"| {max(times):10,.1f} | {min(times):10,.1f} | {page} |", flush=True)
    print()


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run-console", description=__doc__)
    parser.add_argument("--entries", type=positive, default=10_000_000,
                        help="with an account for every ten, up to a million accounts (default: 10000000)")
    parser.add_argument("--packets", type=positive, default=1_000_000, help="default: 1000000")
    options = parser.parse_args()
    if options.entries < 2:
        parser.error("--entries must be 2 or more")

    admin_key = secrets.token_hex(32)
    start_ms = int(time.time() * 1000) - HISTORY_MS
    with stoppable(), scratch_folder() as folder:
        # The first start makes the tables and the app.
        with laisee_in(folder, admin_key) as laisee:
            laisee.call("GET", ADMIN + "app")
        fill(folder / "laisee.db", options.entries, options.packets, start_ms)
        with laisee_in(folder, admin_key) as laisee:
            report(laisee, "Over full tables (user 1 and room-0 have a tenth of the rows)", full_pages(laisee, start_ms))
            report(laisee, "Over empty tables", EMPTY_PAGES)


main()
