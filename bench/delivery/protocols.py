"""Claims over gRPC against claims over HTTP, taking turns, each run on a new database."""

import argparse
import json
import sys
from pathlib import Path
from statistics import median
from typing import Any

from contenders import USER_COUNT
from delivery.load import Load, http_load, packet_node, time_claims, token_file
from harness.laisee import Laisee
from harness.processes import HOST, free_port, go_program, run


def grpc_load(laisee: Laisee, address: str, options: argparse.Namespace) -> Load:
    key = laisee.call("POST", "/api/v1/admin/api-keys", name="bench", rights=["players"])["key"]["secret"]
    command = [go_program("delivery/grpc"), "-address", address, "-key", key, "-users", USER_COUNT,
               "-channels", options.channels, "-in-flight", options.connections, "-duration", f"{options.seconds}s"]
    return lambda packets, grabbers: json.loads(run([*command, "-packets", packets, "-grabbers", grabbers]))


def run_once(protocol: str, tokens: Path, options: argparse.Namespace) -> Any:
    address = f"{HOST}:{free_port()}"
    with packet_node(options.database, ["--grpc-listen", address]) as laisee:
        load = grpc_load(laisee, address, options) if protocol == "gRPC" else http_load(laisee, tokens, options)
        report = time_claims(laisee, load, options)
        print(f"  {protocol}: {report['answers_per_s']:,.0f} answers/s", file=sys.stderr)
        return {**report, "peak_mb": laisee.nodes[0].peak_memory_mb()}


def measure(options: argparse.Namespace) -> None:
    with token_file() as tokens:
        rounds = [{protocol: run_once(protocol, tokens, options) for protocol in ("HTTP", "gRPC")}
                  for _ in range(options.rounds)]

    def typical(protocol: str, figure: str) -> float:
        return float(median(reports[protocol][figure] for reports in rounds))

    for protocol in rounds[0]:
        print(f"{protocol}: {typical(protocol, 'answers_per_s'):,.0f} answers/s, "
              f"p50 {typical(protocol, 'p50_ms'):,.1f} ms, p99 {typical(protocol, 'p99_ms'):,.1f} ms, "
              f"peak {typical(protocol, 'peak_mb'):,.0f} MB")
    print(f"gRPC reaches {typical('gRPC', 'answers_per_s') / typical('HTTP', 'answers_per_s'):.0%} of HTTP's rate. "
          f"Its client used {typical('gRPC', 'client_cores'):.2f} of a core.")
    print(f"Workload: {options.workload}. Medians of {options.rounds} x {options.seconds} s, "
          f"with {options.connections} claims in flight.")
