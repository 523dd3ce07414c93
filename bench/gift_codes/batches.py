"""An operator's calls on a batch."""

import http.client
import time
import uuid
from collections.abc import Iterator
from contextlib import closing

from harness.laisee import Laisee
from harness.processes import HOST, PATIENCE_SECONDS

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
    with closing(http.client.HTTPConnection(HOST, laisee.nodes[0].port)) as connection:
        connection.request("GET", f"{route}/codes.csv", headers={"Authorization": f"Bearer {laisee.admin_key}"})
        response = connection.getresponse()
        if response.status != 200:
            raise SystemExit(f"The export failed: {response.read().decode()}")
        while piece := response.read(1 << 16):
            yield piece
