"""Reports that complete a task and claims that pay it, taking turns with red-packet claims."""

import argparse
import sys
from statistics import median

from baseline.claims import token
from contenders import JWT_SECRET
from delivery.load import http_load, time_claims
from tasks.crowd import claim, new_crowd, report


def measure(options: argparse.Namespace) -> None:
    with new_crowd(options) as crowd:
        players = crowd.players(crowd.player_ids)
        tokens = crowd.folder / "tokens"
        tokens.write_text("\n".join(token(JWT_SECRET, user) for user in crowd.player_ids))
        rounds = []
        for number in range(1, options.rounds + 1):
            print(f"  round {number} of {options.rounds}", file=sys.stderr)
            crowd.define(key := f"task_{number}")
            rounds.append({
                "packet claim": time_claims(crowd.laisee, http_load(crowd.laisee, tokens, options), options),
                "task report": crowd.each(players, report(key)),
                "task claim": crowd.each(players, claim(key)),
            })
            crowd.expect_claims(number * players.count)

    def typical(request: str, figure: str) -> float:
        return float(median(results[request][figure] for results in rounds))

    print("| Request | Answers/s | Of the packet rate | p50 ms | p99 ms |\n|---|---:|---:|---:|---:|")
    for request in rounds[0]:
        rate = typical(request, "answers_per_s")
        print(f"| {request} | {rate:,.0f} | {rate / typical('packet claim', 'answers_per_s'):.0%} "
              f"| {typical(request, 'p50_ms'):,.1f} | {typical(request, 'p99_ms'):,.1f} |")
    print(f"\nMedians of {options.rounds} rounds, with {options.connections} connections. A task pays two assets.")
