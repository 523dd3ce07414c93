"""Red-packet claims at a fixed rate, for as long as some other work takes."""

import http.client
import itertools
import threading
import time
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

from baseline.claims import WORKLOADS, token
from contenders import JWT_SECRET
from harness.processes import HOST
from packets import send_in_parallel

CONNECTIONS = 32
SHARES, _ = WORKLOADS["hot"]


@contextmanager
def steady_claims(port: int, rate: int, most_seconds: int) -> Iterator[list[float]]:
    """Gives a list that gains each claim's milliseconds, counted from when it was due, so a stall shows in full."""
    tokens = [token(JWT_SECRET, user) for user in range(1, SHARES + 1)]
    packets = send_in_parallel(port, tokens[0], SHARES, rate * most_seconds // SHARES + 1)
    latencies: list[float] = []
    numbers = itertools.count()
    ended = threading.Event()
    # Leaves the threads time to start, which would otherwise count against the first claims.
    start = time.monotonic() + 0.3

    def claim_in_turn() -> None:
        with closing(http.client.HTTPConnection(HOST, port)) as connection:
            for number in numbers:
                due = start + number / rate
                if ended.wait(due - time.monotonic()):
                    return
                if due - start > most_seconds:
                    raise SystemExit(f"The work outlasted {most_seconds} s of claims.")
                packet, user = divmod(number, SHARES)
                connection.request("POST", f"/api/v1/red-packets/{packets[packet]}/claim",
                                   f'{{"command_id":"{uuid.uuid4()}"}}'.encode(),
                                   {"Authorization": f"Bearer {tokens[user]}", "Content-Type": "application/json"})
                response = connection.getresponse()
                answer = response.read()
                if response.status != 200:
                    raise SystemExit(f"A claim failed: {answer.decode()}")
                latencies.append(1000 * (time.monotonic() - due))

    with ThreadPoolExecutor(CONNECTIONS) as threads:
        claimers = [threads.submit(claim_in_turn) for _ in range(CONNECTIONS)]
        try:
            time.sleep(max(0, start - time.monotonic()))
            yield latencies
        finally:
            ended.set()
    for claimer in claimers:
        claimer.result()
