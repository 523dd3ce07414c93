"""Times the admin routes behind the console's lists and charts, on SQLite filled with synthetic rows.

TEST_BINARY names a laisee to use instead of building one. TMPDIR (default /var/tmp) chooses the disk.
"""

import argparse
import secrets
import time

from admin_pages.fill import DAY_MS, FIRST_BATCH, HISTORY_MS, fill
from admin_pages.pages import ADMIN, PACKETS, first_pages, time_page
from harness.laisee import Laisee, new_installation
from harness.results import markdown
from harness.stopping import stoppable
from packets import positive

ENTRIES_MIN = 100


def configure(laisee: Laisee) -> None:
    """Makes the few rows that hold an operator's settings."""
    laisee.call("PUT", f"{ADMIN}assets/GEM", paid_out=True)
    laisee.call("POST", f"{ADMIN}tasks/stages", stage=1, name="Welcome", crystal_reward=20)
    for number in range(10):
        laisee.call("POST", f"{ADMIN}tasks/definitions", task_key=f"task_{number}", task_type="daily", name="Watch",
                    crystal_reward=20, exp_reward=20)
    for source in ("codes", "tasks", "house_packets", "grants"):
        laisee.call("POST", f"{ADMIN}budgets", asset="COIN", source=source, period="daily", limit=10**9)


def filtered_pages(laisee: Laisee, now_ms: int) -> list[str]:
    packet = laisee.call("GET", ADMIN + PACKETS)["packets"][0]["packet_id"]
    transaction = laisee.call("GET", f"{ADMIN}users/2/wallet/entries")["items"][0]["transaction_id"]
    big_batch, small_batch = (f"gcb_{FIRST_BATCH + place:016x}" for place in (0, 1))
    start_ms = now_ms - HISTORY_MS
    last_week = f"created_start_ms={now_ms - 7 * DAY_MS}"
    searches = ["page=500", last_week, f"created_start_ms={start_ms}&created_end_ms={start_ms + DAY_MS}"]
    whole_range = f"start_ms={start_ms}&end_ms={now_ms}"
    filters = {
        PACKETS: [*searches, "sender_user_id=1", "sender_user_id=3", "room_id=room-0", "room_id=room-3", "region_id=3",
                  "packet_type=delayed", "packet_type=lottery", "funding=house", "status=active", "status=finished",
                  "status=expired", "status=refunded", f"{last_week}&region_id=3&status=refunded",
                  f"packet_id={packet}"],
        "users/1/wallet/entries": ["asset=COIN", "page=500", "page=20000"],
        "users/1/red-packets/won": ["page=500", "page=20000"],
        "wallet/entries": [f"transaction_id={transaction}"],
        "statement": [whole_range, time.strftime("month=%Y-%m&time_zone=Asia/Shanghai", time.gmtime(start_ms / 1000))],
        "payouts": ["page=500", "status=pending", "status=delivered", "status=failed", "user_id=1", "user_id=3",
                    "asset=GEM"],
        "gift-codes/batches": ["status=disabled", "scheme=sequence"],
        "gift-codes/redemptions": [*searches, f"batch_id={big_batch}", f"batch_id={small_batch}", "user_id=1",
                                   "user_id=3", "channel=channel-3", "address=10.0.3.1", "device_id=device-3"],
        "tasks/daily-progress": ["page=500", "user_id=3", "star_id=3", "task_key=task_3", "status=claimed"],
        "tasks/onboarding-progress": ["page=500", "user_id=3", "current_stage=1", "status=completed"],
        "tasks/stats": [whole_range, f"{whole_range}&star_id=3"],
        "tasks/revenue": [*searches, "user_id=1", "user_id=3", "star_id=3", "status=claimable", "status=claimed",
                          "status=failed"],
        "audit-log": [*searches, "actor=operator-10", "operation=Adjust", "request_id=request-10"],
        "approvals": ["status=pending"],
        "grants": ["kind=users"],
        "alerts": ["kind=budget_low"],
    }
    return [f"{PACKETS}/{packet}", "users/2/wallet", "users/2/wallet/entries", "users/2/red-packets/won",
            *(f"gift-codes/batches/{batch}/statistics" for batch in (big_batch, small_batch)),
            *(f"{page}?{query}" for page, queries in filters.items() for query in queries)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run-console", description=__doc__)
    parser.add_argument("--entries", type=positive, default=10_000_000,
                        help="with an account for every ten (default: 10000000)")
    parser.add_argument("--rows", type=positive, default=1_000_000,
                        help="of packets, redemptions, payouts, and each of the tasks' tables (default: 1000000)")
    options = parser.parse_args()
    if options.entries < ENTRIES_MIN:
        parser.error(f"--entries must be {ENTRIES_MIN} or more")

    now_ms = time.time_ns() // 10**6
    with stoppable(), new_installation(None, secrets.token_hex(32)) as installation:
        with installation.serve() as laisee:
            configure(laisee)
        fill(installation.folder / "laisee.db", options.entries, options.rows, now_ms)
        with installation.serve() as laisee:
            timings = [time_page(laisee, page) for page in first_pages() + filtered_pages(laisee, now_ms)]
    print(markdown(["Page", "Slowest ms", "Fastest ms", "Rows found"],
                   [[each.page, f"{each.slowest * 1000:,.1f}", f"{each.fastest * 1000:,.1f}",
                     "-" if each.total is None else f"{each.total:,}"] for each in sorted(timings, reverse=True)]))
    print("\nUser 1 and room-0 have a tenth of the rows, and the first batch half the redemptions. "
          "The rows are synthetic, so the books are not audited.")


main()
