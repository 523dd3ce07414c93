"""Data sets: users with stars, balances and histories, all paid in by bulk grants."""

import os
import shutil
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from contenders import JWT_SECRET
from harness.databases import DatabaseServer, server_for
from harness.laisee import Installation, Laisee, new_installation

GRANTS = "/api/v1/admin/grants"
GRANT_ROWS_MAX = 1_000_000
GRANTED_COINS = 1_000_000
STAR = 1


@dataclass(frozen=True)
class Size:
    users: int
    entries: int


SIZES = {"small": Size(10_000, 100_000), "large": Size(1_000_000, 10_000_000)}


@dataclass(frozen=True)
class DataSet:
    installation: Installation
    server: DatabaseServer | None
    size: Size

    def stored_bytes(self) -> int:
        if self.server:
            return self.server.stored_bytes()
        with closing(sqlite3.connect(self.installation.folder / "laisee.db")) as database:
            return int(database.execute("SELECT (page_count - freelist_count) * page_size "
                                        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size").fetchone()[0])


def pay_grant(laisee: Laisee, kind: str, repeat_key: int, heading: str, rows: list[str]) -> None:
    csv = "\n".join([heading, *rows]).encode()
    started = time.monotonic()
    grant = laisee.upload(f"{GRANTS}?kind={kind}&repeat_key={repeat_key}", csv)["grant"]
    uploaded = time.monotonic()
    route = f"{GRANTS}/{grant['grant_id']}"
    grant = laisee.call("POST", f"{route}/run", command_id=grant["grant_id"])["grant"]
    grant = laisee.follow(route, "grant", grant, until="done", counter="processed_rows", every_seconds=0.1)
    if grant["processed_rows"] - grant["skipped_count"] != len(rows):
        raise SystemExit(f"A grant did not pay all its {len(rows):,} rows: {grant}")
    print(f"  a grant of {len(rows):,} {kind}: upload {uploaded - started:,.1f} s, "
          f"run {time.monotonic() - uploaded:,.1f} s, peak so far {laisee.nodes[0].peak_memory_mb():,.0f} MB",
          file=sys.stderr)


def build(installation: Installation, size: Size) -> None:
    with installation.serve() as laisee:
        for kind, heading, values, total in (("rewards", "user_id,asset,amount", f"COIN,{GRANTED_COINS}", size.entries),
                                             ("users", "user_id,star_id", STAR, size.users)):
            for first in range(0, total, GRANT_ROWS_MAX):
                numbers = range(first, min(total, first + GRANT_ROWS_MAX))
                pay_grant(laisee, kind, first, heading, [f"{number % size.users + 1},{values}" for number in numbers])


def kept(folder: Path, size: Size) -> Installation:
    """Builds it on SQLite, unless an earlier run has."""
    whole = folder / f"{size.users}-users-{size.entries}-entries"
    if not whole.exists():
        draft = whole.with_suffix(".unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        build(Installation(draft, JWT_SECRET), size)
        draft.rename(whole)
    return Installation(whole, JWT_SECRET)


@contextmanager
def data_set(engine: str, size: Size, keep: Path | None) -> Iterator[DataSet]:
    with server_for(engine) as server, new_installation(server, JWT_SECRET) as installation:
        if not keep:
            build(installation, size)
        elif server:
            source = kept(keep, size)
            source.run("copy", "--to-database", installation.database_url)
            installation = replace(installation, master_key=(source.folder / "master.key").read_text().strip())
        else:
            shutil.copytree(kept(keep, size).folder, installation.folder, dirs_exist_ok=True)
            # Otherwise the first commits would wait for the copy to reach the disk.
            with (installation.folder / "laisee.db").open() as copy:
                os.fsync(copy)
        yield DataSet(installation, server, size)
