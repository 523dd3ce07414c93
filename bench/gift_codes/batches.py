"""An operator's calls on a batch."""

import time
import uuid
from collections.abc import Iterator

from harness.laisee import Laisee
from harness.processes import PATIENCE_SECONDS

BATCHES = "/api/v1/admin/gift-codes/batches"


def generate(laisee: Laisee, **terms: object) -> str:
    """Makes a batch, and returns its route once it is generated."""
    batch = laisee.call("POST", BATCHES, command_id=str(uuid.uuid4()), name="Benchmark",
                        rewards=[{"asset": "COIN", "amount": 10}], **terms)["batch"]
    route = f"{BATCHES}/{batch['batch_id']}"
    progress_at = time.monotonic()
    while batch["status"] != "generated":
        time.sleep(0.05)
        generated, batch = batch["generated"], laisee.call("GET", route)["batch"]
        if batch["generated"] > generated:
            progress_at = time.monotonic()
        elif time.monotonic() - progress_at > PATIENCE_SECONDS:
            raise SystemExit(f"Generation stalled at {generated:,} codes.")
    return route


def export(laisee: Laisee, route: str) -> Iterator[bytes]:
    """The batch's CSV file, in pieces."""
    return laisee.download(f"{route}/codes.csv")
