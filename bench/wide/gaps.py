"""From results to the table of how far each is from its target."""

import json
import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from harness.results import markdown
from wide.operations import OPERATIONS

LARGE_TO_SMALL = 0.7
ADMIN_PAGE_SECONDS = 1


@dataclass(frozen=True)
class Result:
    operation: str
    via: str
    database: str
    size: str
    per_second: float = 0
    p99_ms: float = 0
    # Of the claim rate in the same run, by the same protocol.
    share: float = 0
    # For what is timed as a whole.
    seconds: float = 0
    note: str = ""
    flawed: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        return self.operation, self.via, self.database, self.size


def merge_into(file: Path, results: list[Result]) -> list[Result]:
    """A new result replaces an earlier one of the same thing."""
    earlier = [Result(**fields) for fields in json.loads(file.read_text())] if file.exists() else []
    merged = list({result.key: result for result in earlier + results}.values())
    file.write_text(json.dumps([asdict(result) for result in merged], indent=1))
    return merged


def row(result: Result, small: Result | None) -> tuple[float, list[str]]:
    """With the share of its target that it reaches; of several targets, the furthest."""
    reached = [0.0] if result.flawed else []
    target = OPERATIONS[result.operation].target if result.operation in OPERATIONS else 0
    if target:
        reached.append(result.share / target)
    of_small = result.per_second / small.per_second if small and small.per_second else 0
    if of_small:
        reached.append(of_small / LARGE_TO_SMALL)
    if result.operation == "admin":
        reached.append(ADMIN_PAGE_SECONDS / result.seconds)
    figures = ((result.per_second, ",.0f"), (result.p99_ms, ",.1f"), (result.seconds, ",.2f"), (result.share, ".0%"),
               (of_small, ".0%"), (min(reached, default=0), ",.0%"))
    name = f"{result.operation} ({result.note})" if result.note else result.operation
    cells = [name, *result.key[1:], *(format(figure, form) if figure else "-" for figure, form in figures)]
    return min(reached, default=math.inf), cells


def table(results: Iterable[Result]) -> str:
    by_key = {result.key: result for result in results}
    rows = [row(result, by_key.get((*key[:-1], "small")) if result.size == "large" else None)
            for key, result in by_key.items()]
    heading = ["Operation", "Via", "Database", "Size", "Per second", "p99 ms", "Seconds", "Of claims", "Of small",
               "Of target"]
    return (markdown(heading, [cells for _, cells in sorted(rows)], text_columns=4)
            + f"\n\nTargets: writes half the claim rate, reads all of it, large {LARGE_TO_SMALL:.0%} of small, "
              f"admin pages {ADMIN_PAGE_SECONDS} s. Under 100% of target is a miss.")
