#!/usr/bin/env python3
"""Measures how kith's costs grow with the world, and the costs that no peer shares a workload for.

It rewrites the two tables under "Growth, and other costs" in performance.md.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import compare
from compare import number
from report import ROOT
from tables import markdown_table, replace_section

SCALES = (0.1, 1, 10)
SCALED = ("iterate", "iterate_tags", "create", "destroy", "add_remove", "get", "tree_build", "tree_transform",
          "tree_reparent", "tree_delete", "retarget", "graph_build", "join")


class Meter:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder = folder
        self.runs = runs

    def times(self, workload: str, scale: float, *drivers: str) -> list[float]:
        """The best nanoseconds of each driver, which is a program of the folder with its arguments."""
        commands = [f"{shlex.quote(str(self.folder))}/{driver}" for driver in drivers]
        options = argparse.Namespace(scale=scale, seed=1, runs=self.runs, allowance=600, timeout=300)
        results = compare.measure(workload, commands, options).values()
        if failures := [result.failure for result in results if result.failure]:
            sys.exit(f"{workload}: {failures[0]}")
        print(workload, scale, file=sys.stderr)
        return [result.ns_per_op or 0 for result in results]

    def kith(self, workload: str, scale: float = 1) -> float:
        return self.times(workload, scale, "kith-bench")[0]

    def compile_seconds(self, source: str, folders: list[Path]) -> float | None:
        """None if it does not compile, as when the peer is not installed."""
        best = None
        with tempfile.TemporaryDirectory() as scratch:
            command = [os.environ.get("CXX", "c++"), "-std=c++20", "-O0", *(f"-I{folder}" for folder in folders),
                       "-c", str(ROOT / "tools/bench/hello" / source), "-o", f"{scratch}/hello.o"]
            for _ in range(self.runs):
                start = time.monotonic()
                if subprocess.run(command, capture_output=True, check=False).returncode != 0:
                    return None
                seconds = time.monotonic() - start
                best = min(seconds, best or seconds)
        return best


def growth_table(meter: Meter) -> str:
    def cell(workload: str, scale: float) -> str:
        return " / ".join(map(number, meter.times(workload, scale, "kith-bench", "kith-bench-plain")))

    head = ["ns per operation, kith / plain", *(f"scale {scale:g}" for scale in SCALES)]
    rows = [[workload, *(cell(workload, scale) for scale in SCALES)] for workload in SCALED]
    return markdown_table(head, ["---", *["---:"] * len(SCALES)], rows)


def costs_table(meter: Meter) -> str:
    def ns(value: float) -> str:
        return f"{number(value)} ns"

    def us(value: float) -> str:
        return f"{number(value / 1000)} µs"

    def seconds(value: float | None) -> str:
        return f"{number(value)} s" if value else "-"

    two, one = meter.times("systems_parallel", 1, "kith-bench", "kith-bench --library kith-serial")
    modules = [ROOT / module / "include" for module in ("core", "relations", "query", "serialization")]
    peers = [Path(os.environ["KITH_PEERS"], "include")] if "KITH_PEERS" in os.environ else []
    rows = [
        ["`edit_among_queries`: an add or remove, with 1,000 cached queries alive",
         ns(meter.kith("edit_among_queries")), f"{ns(meter.kith('edit_among_queries', 0.001))} with one"],
        ["`query_among_tables`: a run over 100 rows, just after a 10,000th table is made",
         ns(meter.kith("query_among_tables")), f"{ns(meter.kith('query_among_tables', 0.01))} after a 100th"],
        ["`churn_worst_frame`: the slowest of 3,000 frames that each build and delete a tree of 1,000",
         us(meter.kith("churn_worst_frame")), f"{us(meter.kith('churn_mean_frame'))} for the mean frame"],
        ["`tree_transform_edited`: a node, in a pass that follows an edit of the tree",
         ns(meter.kith("tree_transform_edited")), f"{ns(meter.kith('tree_transform'))} with no edit"],
        ["`systems_parallel`: an entity of a heavy system, on two threads", ns(two), f"{ns(one)} on one"],
        ["`systems_empty`: a tick of 100 systems that match nothing", us(meter.kith("systems_empty")), ""],
        ["compiling `tools/bench/hello/kith.cpp` at `-O0`", seconds(meter.compile_seconds("kith.cpp", modules)),
         f"{seconds(meter.compile_seconds('flecs.cpp', peers))} for flecs"],
    ]
    return markdown_table(["what is timed", "kith", "beside"], ["---", "---:", "---"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/release/bin", help="the folder of the drivers")
    parser.add_argument("--out", type=Path, default=ROOT / "docs", help="the folder of performance.md")
    parser.add_argument("--runs", type=compare.positive, default=3)
    args = parser.parse_args()
    if not (args.bin / "kith-bench").exists():
        parser.error(f"{args.bin} has no kith-bench; `tools/dev flatness` builds it")
    meter = Meter(args.bin, args.runs)
    tables = f"{growth_table(meter)}\n{costs_table(meter)}"
    args.out.mkdir(parents=True, exist_ok=True)
    replace_section(args.out / "performance.md", "flatness", tables)
    print(tables)


if __name__ == "__main__":
    main()
