"""An operator's calls on a batch."""

import uuid
from collections.abc import Iterator

from harness.laisee import Laisee

BATCHES = "/api/v1/admin/gift-codes/batches"


def generate(laisee: Laisee, **terms: object) -> str:
    """Makes a batch, and returns its route once it is generated."""
    batch = laisee.call("POST", BATCHES, command_id=str(uuid.uuid4()), name="Benchmark",
                        rewards=[{"asset": "COIN", "amount": 10}], **terms)["batch"]
    route = f"{BATCHES}/{batch['batch_id']}"
    laisee.follow(route, "batch", batch, until="generated", counter="generated", every_seconds=0.05)
    return route


def export(laisee: Laisee, route: str) -> Iterator[bytes]:
    """The batch's CSV file, in pieces."""
    return laisee.download(f"{route}/codes.csv")
