"""From single runs to the table."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median


@dataclass(frozen=True)
class Run:
    answers_per_s: float
    p50_ms: float
    p99_ms: float
    peak_memory_mb: float
    # Why the run does not count, if it does not.
    flaw: str = ""

    def __str__(self) -> str:
        return f"{self.answers_per_s:,.0f} answers/s" + (f", not counted: {self.flaw}" if self.flaw else "")


@dataclass
class Series:
    """One contender's runs on one workload."""

    workload: str
    name: str
    # Of series that differ only in this, the table keeps the fastest.
    tuning: str
    is_durable_baseline: bool
    runs: list[Run] = field(default_factory=list)

    @property
    def counted(self) -> list[Run]:
        return [run for run in self.runs if not run.flaw]

    @property
    def answers_per_s(self) -> float:
        return median(run.answers_per_s for run in self.counted) if self.counted else 0


def best_tunings(results: Sequence[Series]) -> list[Series]:
    groups: dict[tuple[str, str], list[Series]] = {}
    for series in results:
        groups.setdefault((series.workload, series.name), []).append(series)
    return [max(group, key=lambda series: series.answers_per_s) for group in groups.values()]


def row(series: Series, results: Sequence[Series]) -> list[str]:
    runs = series.counted
    baseline = max((other.answers_per_s for other in results
                    if other.workload == series.workload and other.is_durable_baseline), default=0)
    figures = ["-"] * 5 if not runs else [
        f"{series.answers_per_s:,.0f}",
        f"{series.answers_per_s / baseline:.2f}x" if baseline else "-",
        f"{median(run.p50_ms for run in runs):,.1f}",
        f"{median(run.p99_ms for run in runs):,.1f}",
        f"{max(run.peak_memory_mb for run in runs):,.0f}",
    ]
    name = f"{series.name}, {series.tuning}" if series.tuning else series.name
    return [series.workload, name, *figures, f"{len(runs)} of {len(series.runs)}"]


def table(results: Sequence[Series]) -> str:
    heading = ["Workload", "Design", "Answers/s", "Ratio", "p50 ms", "p99 ms", "Peak MB", "Runs counted"]
    return markdown(heading, [row(series, results) for series in best_tunings(results)], text_columns=2)


def markdown(heading: list[str], body: list[list[str]], text_columns: int = 1) -> str:
    """A table that also reads well in a terminal."""
    rows = [heading, *body]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * (width - 1) + ("-" if i < text_columns else ":") for i, width in enumerate(widths)])
    return "\n".join(
        "| " + " | ".join(cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i])
                          for i, cell in enumerate(cells)) + " |"
        for cells in rows)
