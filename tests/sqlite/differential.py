"""Asks kith and SQLite the same random queries of the same random worlds, and fails if an answer differs."""
from __future__ import annotations

import argparse
import json
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any

from expressions import PARAMETERS
from stages import Query
from worlds import World

SKIPPED = 77  # as ctest is told
MOST_ROWS = 1500  # of a pattern; a query with more is passed over, to keep the test quick


def spelled(row: Any) -> str:
    """Numbers compare by value, to twelve digits. SQLite's true is 1."""
    return json.dumps([f"{cell + 0.0:.12g}" if isinstance(cell, (int, float)) else [cell] for cell in row],
                      ensure_ascii=False)


def difference(query: Query, wanted: list[str], reply: dict[str, Any]) -> str | None:
    if "error" in reply:
        return f"refused: {reply['error']}"
    if query.has_cells and reply["columns"] != query.names():
        return f"the columns are {reply['columns']}"
    found = [spelled(row["cells"] if query.has_cells else map(row["vars"].get, query.names())) for row in reply["rows"]]
    if not query.is_ordered:
        wanted, found = sorted(wanted), sorted(found)
    for number, (want, got) in enumerate(zip(wanted + ["no row"], found + ["no row"])):
        if want != got:
            return f"{len(found)} rows for SQLite's {len(wanted)}; row {number} is {got}, not {want}"
    return None


def ask_kith(kith: str, world: Path, queries: list[Query]) -> list[dict[str, Any]]:
    lines = [f"param {name} {json.dumps(value)}" for name, value in PARAMETERS.items()] + [q.text for q in queries]
    done = subprocess.run([kith, "shell", world, "--format", "json"], input="\n".join(lines).encode(),
                          capture_output=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    if len(replies) != len(lines):
        sys.exit(f"{done.stderr.decode()[-2000:]}\nkith ended with {done.returncode} at: {lines[len(replies)]}")
    return replies[len(PARAMETERS):]


def compare(kith: str, seed: int, folder: Path) -> tuple[int, int, int]:
    """Gives the numbers of queries, of those with rows, and of differences."""
    random = Random(seed)
    is_large = seed % 4 == 0  # more rows than fit a batch
    world = World(random, squads=30 if is_large else 3)
    file = folder / f"world-{seed}.json"
    file.write_text(json.dumps(world.file()))
    queries = [Query(random, random.randint(0, 2 if is_large else 4), random.randint(0, 3))
               for _ in range(40 if is_large else 120)]
    queries = [query for query in queries
               if not world.database.execute(f"{query.steps[0]} limit 1 offset {MOST_ROWS}").fetchone()]
    with_rows = differences = 0
    for query, reply in zip(queries, ask_kith(kith, file, queries)):
        wanted = [spelled(row) for row in world.database.execute(query.sql())]
        with_rows += bool(wanted)
        if problem := difference(query, wanted, reply):
            differences += 1
            print(f"{file.name}: {query.text}\n    {problem}")
    return len(queries), with_rows, differences


def sqlite_is_able() -> bool:
    try:
        sqlite3.connect(":memory:").execute("with t as materialized (select sqrt(floor(4.5))) select * from t")
    except sqlite3.OperationalError:
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kith", help="the program to test")
    parser.add_argument("--first", type=int, default=1, metavar="SEED")
    parser.add_argument("--worlds", type=int, default=4, metavar="N", help="each has a seed of its own")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the worlds' files here")
    options = parser.parse_args()
    if not sqlite_is_able():
        print("This needs SQLite 3.35 or later, with its mathematical functions")
        return SKIPPED
    with tempfile.TemporaryDirectory() as scratch:
        counts = [compare(options.kith, options.first + number, options.keep or Path(scratch))
                  for number in range(options.worlds)]
    queries, with_rows, differences = map(sum, zip(*counts))
    print(f"{queries} queries, {with_rows} with rows, {differences} different")
    return int(differences != 0 or with_rows < queries / 2)


if __name__ == "__main__":
    sys.exit(main())
