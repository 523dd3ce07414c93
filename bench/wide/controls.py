"""What passphrases, daily caps and budgets cost, and the time to send a rain to 1,000 rooms."""

import argparse
from collections.abc import Iterator
from statistics import median

from harness.contract import Call
from harness.processes import seconds_of
from harness.replay import Stats
from harness.results import markdown
from wide.app import ADMIN, PACKET_CONFIG, ROOMS, App, chosen_app, command_id
from wide.operations import redemptions

OUT_OF_REACH = 10**9
RAIN_SHARES = 100


def one_round(app: App, seconds: float) -> Iterator[tuple[str, str, Stats]]:
    def timed(calls: Iterator[Call]) -> Stats:
        return app.http.play(calls, seconds).flawless()

    def cap_claims(limit: int) -> None:
        app.laisee.call("PUT", PACKET_CONFIG, daily_claim_limit=limit, daily_device_claim_limit=limit)

    count = app.enough_for(seconds)
    yield "claim", "none", timed(app.claims(count))
    yield "claim", "passphrase", timed(app.claims(count, passphrase="恭喜发财"))
    cap_claims(OUT_OF_REACH)
    yield "claim", "player and device caps", timed(
        call._replace(device=f"device-{call.user}") for call in app.claims(count))
    cap_claims(0)

    yield "redeem", "none", timed(redemptions(app, count))
    budget = app.laisee.call("POST", f"{ADMIN}/budgets", asset="COIN", source="codes", period="daily",
                             limit=OUT_OF_REACH)["budget"]
    yield "redeem", "budget", timed(redemptions(app, count))
    app.laisee.call("DELETE", f"{ADMIN}/budgets/{budget['budget_id']}")


def rain(app: App) -> None:
    app.laisee.call("POST", f"{ADMIN}/house-packets", command_id=command_id(), room_ids=ROOMS,
                    total_amount=10 * RAIN_SHARES, packet_count=RAIN_SHARES)


def measure(options: argparse.Namespace) -> None:
    with chosen_app(options) as (app, _):
        runs: dict[tuple[str, str], list[Stats]] = {}
        for _round in range(options.rounds):
            for operation, control, stats in one_round(app, options.seconds):
                runs.setdefault((operation, control), []).append(stats)
        rates = {key: median(stats.answers_per_s for stats in rounds) for key, rounds in runs.items()}
        print(markdown(["Operation", "Control", "Answers/s", "Of none", "p99 ms"],
                       [[*key, f"{rate:,.0f}", f"{rate / rates[key[0], 'none']:.0%}",
                         f"{median(stats.p99_ms for stats in runs[key]):,.1f}"] for key, rate in rates.items()],
                       text_columns=2))
        seconds = median(seconds_of(lambda: rain(app)) for _round in range(options.rounds))
        print(f"\nA rain of {RAIN_SHARES} shares in each of {len(ROOMS):,} rooms takes {seconds * 1000:,.0f} ms. "
              f"Medians of {options.rounds} x {options.seconds:g} s.")
