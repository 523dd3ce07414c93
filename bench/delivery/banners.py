"""The time until every WebSocket viewer of a region has a packet's banner."""

import argparse
import json
from statistics import median

from delivery.load import packet_node, token_file
from harness.processes import HOST, go_program, run


def measure(options: argparse.Namespace) -> None:
    with token_file(options.viewers) as tokens, packet_node(options.database) as laisee:
        node = laisee.nodes[0]
        banners = json.loads(run([go_program("delivery/viewers"), "-address", f"{HOST}:{node.port}",
                                  "-tokens", tokens, "-banners", options.banners]))
        peak_mb = node.peak_memory_mb()
    print(f"{options.viewers:,} viewers each got all {options.banners} banners. From before the send request:")
    for viewer in ("first", "middle", "last"):
        times = [banner[f"{viewer}_ms"] for banner in banners]
        print(f"  to the {viewer} viewer: median {median(times):,.0f} ms, worst {max(times):,.0f} ms")
    print(f"The server's peak memory: {peak_mb:,.0f} MB.")
