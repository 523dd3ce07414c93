"""Load from wrk."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.processes import HOST, Server, run


def run_wrk(script: Path, arguments: Sequence[object], nodes: Sequence[Server], connections: int, seconds: int) -> Any:
    """Runs a thread for each node. The script gets the arguments, then the ports, and prints a line of JSON last."""
    ports = [node.port for node in nodes]
    # Under libfaketime, the signal that should end wrk early does not wake it.
    env = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    output = run(["wrk", f"-t{len(ports)}", f"-c{connections}", f"-d{seconds}s", "--timeout", "10s",
                  "-s", script, f"http://{HOST}:{ports[0]}", "--", *arguments, *ports], env)
    return json.loads(output.splitlines()[-1])
