"""Building, running and watching the programs of a benchmark."""

import functools
import os
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOST = "127.0.0.1"
PATIENCE_SECONDS = 60

Command = Sequence[object]


def run(command: Command, env: Mapping[str, str] | None = None) -> str:
    """Returns what the command prints. If it fails, so does the benchmark."""
    result = subprocess.run([str(word) for word in command], env=env, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        raise SystemExit(f"{command[0]} ended with status {result.returncode}\n{result.stdout}")
    return result.stdout


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@functools.cache
def go_program(name: str) -> Path:
    """Builds bench/NAME against Debian's Go libraries."""
    program = ROOT / "build/bench" / name
    run(["go", "build", "-o", program, ROOT / "bench" / name / "main.go"],
        {**os.environ, "GO111MODULE": "off", "GOPATH": "/usr/share/gocode"})
    return program


@contextmanager
def scratch_folder() -> Iterator[Path]:
    # /tmp is often in memory, where a durable commit costs nothing.
    with tempfile.TemporaryDirectory(prefix="laisee-bench.", dir=os.environ.get("TMPDIR", "/var/tmp")) as folder:
        yield Path(folder)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass(frozen=True)
class Server:
    port: int
    process: subprocess.Popen[bytes]

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def peak_memory_mb(self) -> float:
        """The most that was ever resident; 0 once the process has ended."""
        return self._memory_mb("VmHWM")

    def resident_mb(self) -> float:
        return self._memory_mb("VmRSS")

    def _memory_mb(self, figure: str) -> float:
        found = re.search(rf"{figure}:\s*(\d+) kB", Path(f"/proc/{self.process.pid}/status").read_text())
        return int(found[1]) * 1024 / 1e6 if found else 0


@contextmanager
def serving(command: Command, port: int, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Runs a server from when it listens on the port to the end of the block. Shows its log if it ends sooner."""
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([str(word) for word in command], env=env, stdout=log, stderr=log)

        def failure(what: str) -> SystemExit:
            log.seek(0)
            return SystemExit(f"{command[0]} {what}:\n{log.read()[-4000:].decode(errors='replace')}")

        try:
            server = Server(port, process)
            deadline = time.monotonic() + PATIENCE_SECONDS
            while not server.listens():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise failure("did not start")
                time.sleep(0.02)
            yield server
            if process.poll() is not None:
                raise failure(f"ended with status {process.returncode}")
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
