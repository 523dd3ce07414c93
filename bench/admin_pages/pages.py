"""The admin routes behind the console's lists and charts."""

import time
from dataclasses import dataclass

from harness.laisee import Laisee
from harness.processes import seconds_of

ADMIN = "/api/v1/admin/"
PACKETS = "activity/red-packets"
REPEATS = 3


def first_pages() -> list[str]:
    """Each list and chart as it opens, with no filter."""
    return ["overview", "assets", PACKETS, "house-packets", "rooms", "users/1/wallet", "users/1/wallet/entries",
            "users/1/red-packets/won", "payouts", "grants", "budgets", "approvals", "alerts", "destinations",
            "operators", "audit-log", time.strftime("statement?month=%Y-%m", time.gmtime()),
            *(f"gift-codes/{page}" for page in ("batches", "redemptions", "blocks")),
            *(f"tasks/{page}" for page in ("definitions", "stages", "stats", "daily-progress", "onboarding-progress",
                                           "reset/preview", "reset-log", "revenue"))]


@dataclass(frozen=True, order=True)
class Timing:
    slowest: float
    fastest: float
    page: str
    # For a list, its rows over all pages.
    total: int | None


def time_page(laisee: Laisee, page: str) -> Timing:
    answers = []
    seconds = [seconds_of(lambda: answers.append(laisee.call("GET", ADMIN + page))) for _ in range(REPEATS)]
    return Timing(max(seconds), min(seconds), page, answers[0].get("total"))
