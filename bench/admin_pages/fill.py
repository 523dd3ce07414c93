"""Fills a stopped SQLite installation from fill.sql."""

import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from string import Template

DAY_MS = 86_400_000
HISTORY_MS = 30 * DAY_MS
ID_EPOCH_MS = 1_577_836_800_000
FIRST_BATCH = 1 << 20 | 1
# By default a task day starts at 05:00 in Shanghai.
TASK_DAY_LEAD_MS = 3 * 3_600_000
# Stands in for any stored message: 300 bytes in a field that none has.
DESCRIPTION = f"x'fa7fac02{'00' * 300}'"


def fill_table(database: sqlite3.Connection, table: str) -> int:
    given = {column for column, in database.execute("SELECT name FROM pragma_table_info(?)", [f"fill_{table}"])}
    types = dict(database.execute("SELECT name, type FROM pragma_table_info(?)", [table]).fetchall())
    if unknown := given - set(types):
        raise SystemExit(f"fill.sql is out of date: {table} has no {', '.join(sorted(unknown))}")
    cells = [column if column in given else "1" if column == "version" else {"TEXT": "''", "BLOB": "x''"}.get(kind, "0")
             for column, kind in types.items()]
    # An index is built far sooner afterwards than row by row.
    indexes = database.execute("SELECT name, sql FROM sqlite_schema WHERE type = 'index' AND tbl_name = ? "
                               "AND sql IS NOT NULL", [table]).fetchall()
    for name, _ in indexes:
        database.execute(f"DROP INDEX {name}")
    count = database.execute(f"INSERT INTO {table} SELECT {', '.join(cells)} FROM fill_{table}").rowcount
    for _, creation in indexes:
        database.execute(creation)
    return count


def fill(file: Path, entries: int, rows: int, now_ms: int) -> None:
    start_ms = now_ms - HISTORY_MS
    script = Template(Path(__file__).with_name("fill.sql").read_text()).substitute(
        rows=rows, others=entries // 10, now_ms=now_ms, start_ms=start_ms, today=(now_ms + TASK_DAY_LEAD_MS) // DAY_MS,
        start_id=(start_ms - ID_EPOCH_MS) * 1000 * 4096, row_us=HISTORY_MS * 1000 // rows,
        entry_step=HISTORY_MS * 1000 // entries * 4096, first_batch=FIRST_BATCH, description=DESCRIPTION)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;"
                               f"PRAGMA temp_store = MEMORY; {script}")
        views = database.execute("SELECT name FROM sqlite_temp_schema WHERE name GLOB 'fill_*' ORDER BY rowid")
        for view, in views.fetchall():
            started, table = time.monotonic(), view.removeprefix("fill_")
            count = fill_table(database, table)
            print(f"  {table}: {count:,} rows in {time.monotonic() - started:,.1f} s", file=sys.stderr)
        # Its commit also syncs the file, so that no writing is left to compete with the measuring.
        database.executescript("PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL")
