"""Players' latency when the day turns, with or without revenue to pay."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from tasks.crowd import LONGEST_RUN_SECONDS, STAR, Callers, Crowd, claim, exhibition, new_crowd, post, report

WINDOW_SECONDS = 10
POLL_SECONDS = 0.25
# Every report writes, as "watch" is never finished. A claim pays only the first time in a day.
PLAY = [f"GET /api/tasks/daily?star_id={STAR}", report("login"), claim("login")]


def sleep_until(epoch_seconds: float) -> None:
    time.sleep(max(0, epoch_seconds - time.time()))


def start_playing(crowd: Crowd) -> tuple[Callers, Any]:
    """Returns the players for a later run, and the latency on an ordinary stretch of the day."""
    crowd.define("login")
    crowd.define("watch", event_type="login", target_count=10**9)
    ordinary = crowd.paced(crowd.players(crowd.player_ids), PLAY, WINDOW_SECONDS)
    # From the other end, so that the later run also starts with players who have a reward to claim.
    return crowd.players(crowd.player_ids[::-1]), ordinary


def print_latencies(windows: dict[str, Any]) -> None:
    print("| Players list, report and claim | Answers/s | p50 ms | p99 ms | Worst ms |\n|---|---:|---:|---:|---:|")
    for name, result in windows.items():
        print(f"| {name} | {result['answers_per_s']:,.0f} |",
              " | ".join(f"{result[figure]:,.1f}" for figure in ("p50_ms", "p99_ms", "worst_ms")), "|")
    print()


def measure_turn(options: argparse.Namespace) -> None:
    """Players' latency across the day's turn, when every user has progress to lapse."""
    started = time.time()
    with new_crowd(options) as crowd:
        # Progress keeps the end that it was made with, so the turn is set first. Signing up shows how long it needs.
        turn = crowd.turn_day_at(time.time() + 4 * (time.time() - started) + 2 * WINDOW_SECONDS + 60)
        players, ordinary = start_playing(crowd)
        crowd.each(crowd.everyone(), post("/api/v1/server/tasks/events", command_id="login-$USER", user_id="$USER",
                                          star_id=STAR, event_type="login"))
        if time.time() > turn - WINDOW_SECONDS / 2:
            raise SystemExit("The turn came before every user had progress")
        sleep_until(turn - WINDOW_SECONDS / 2)
        across = crowd.paced(players, PLAY, WINDOW_SECONDS)
        if crowd.statistics()["daily"]["completed"] <= options.users:
            raise SystemExit("No task was completed again, so the day did not turn")
    print_latencies({f"{WINDOW_SECONDS} ordinary seconds": ordinary, f"{WINDOW_SECONDS} s around the turn": across})


def measure_revenue(options: argparse.Namespace) -> None:
    """The time to pay a revenue record of every user at the day's turn, and players' latency meanwhile."""
    with new_crowd(options) as crowd, ThreadPoolExecutor(1) as thread:
        players, ordinary = start_playing(crowd)
        made = crowd.each(crowd.everyone(), exhibition(start_time=1))
        print(f"  made {options.users:,} records, {made['answers_per_s']:,.0f} a second", file=sys.stderr)
        turn = crowd.turn_day_at(time.time() + 5 + 60)
        sleep_until(turn)
        stop_file = crowd.folder / "stop"
        playing = thread.submit(crowd.paced, players, PLAY, LONGEST_RUN_SECONDS, stop_file)
        try:
            while (paid := crowd.statistics()["revenue_claimed"]) < options.users and not playing.done():
                time.sleep(POLL_SECONDS)
            seconds = time.time() - turn
        finally:
            stop_file.touch()
        meanwhile = playing.result()
    if paid != options.users:
        raise SystemExit(f"{paid:,} records were paid, not {options.users:,}")
    print_latencies({f"{WINDOW_SECONDS} ordinary seconds": ordinary, "while revenue is paid": meanwhile})
    print(f"{paid:,} records were paid {seconds:,.1f} s after the turn: {paid / seconds:,.0f} a second.")
