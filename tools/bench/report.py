#!/usr/bin/env python3
"""Measures kith beside plain arrays and the installed peers, and checks the targets of targets.csv.

It rewrites the tables in performance.md and the README, redraws performance.svg and keeps the raw figures in
performance.json. Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import re
import shlex
import sys
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import chart
import compare
import tables
from compare import PLAIN, Result
from scores import Score, Target, is_peer, read_targets

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PEER_PROGRAMS = {
    "flecs": "kith-bench-flecs",
    "flecs-nofrag": "kith-bench-flecs",
    "entt": "kith-bench-entt",
    "gaia": "kith-bench-gaia",
    "gaia-nofrag": "kith-bench-gaia",
}


@dataclass
class Run:
    """Raw figures by workload and library, and the conditions that they share."""

    machine: str
    scale: float
    seed: int
    results: dict[str, dict[str, Result]] = field(default_factory=dict)

    @staticmethod
    def load(path: Path) -> Run:
        saved = json.loads(path.read_text(encoding="utf-8"))
        run = Run(saved["machine"], saved["scale"], saved["seed"])
        for row in saved["results"]:
            workload = row.pop("workload")
            run.results.setdefault(workload, {})[row["library"]] = Result(**row)
        return run

    def save(self, path: Path) -> None:
        """One line for each result, so that a change reads well in a diff."""
        conditions = json.dumps({"machine": self.machine, "scale": self.scale, "seed": self.seed})
        rows = ",\n".join(
            json.dumps({"workload": workload, **asdict(result)})
            for workload, results in self.results.items() for result in results.values()
        )
        path.write_text(f'{conditions[:-1]}, "results": [\n{rows}\n]}}\n', encoding="utf-8")


def this_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}"


def measure(workload: str, libraries: list[str], peers: list[str], args: argparse.Namespace) -> dict[str, Result]:
    """Runs the given storages of kith, plain arrays, and each of the peers that is installed and has the workload."""
    programs = {library: "kith-bench" for library in libraries} | {PLAIN: "kith-bench-plain"}
    programs |= {peer: PEER_PROGRAMS[peer] for peer in peers if (args.bin / PEER_PROGRAMS[peer]).exists()}
    drivers = {shlex.join([str(args.bin / program), "--library", name]): name for name, program in programs.items()}
    able = [
        driver for driver, name in drivers.items()
        if name in libraries or workload in compare.execute(driver, ["--list"], args.timeout).split()
    ]
    results = {drivers[driver]: result for driver, result in compare.measure(workload, able, args).items()}
    for library, result in results.items():
        result.library = library  # a driver that failed gave no name
    return results


def update(run: Run, targets: list[Target], args: argparse.Namespace) -> None:
    for workload in args.only.split(",") if args.only else dict.fromkeys(target.workload for target in targets):
        kept = {
            name: replace(result, kept=True) for name, result in run.results.get(workload, {}).items()
            if is_peer(name) and args.reuse_peers is not None and result.seconds >= args.reuse_peers * result.runs
        }
        storages = [target.library for target in targets if target.workload == workload]
        results = measure(workload, storages, [peer for peer in PEER_PROGRAMS if peer not in kept], args) | kept
        run.results[workload] = results
        print(f"{workload}:", ", ".join(f"{name} {compare.cell(result)}" for name, result in results.items()),
              file=sys.stderr)


def report(run: Run, scores: list[Score]) -> str:
    text = (f"Times are in ns per operation, at scale {run.scale:g} and seed {run.seed}, on {run.machine}.\n"
            "Limits are in brackets, and a figure over its limit is in bold.\n")
    if any(result.kept for score in scores for result in score.results.values()):
        text += "A figure marked † is from an earlier run than kith's.\n"
    for group in dict.fromkeys(score.target.group for score in scores):
        members = [score for score in scores if score.target.group == group]
        text += f"\n### {group.capitalize()} workloads\n\n{tables.results_table(members, [PLAIN, *PEER_PROGRAMS])}"
    return f"{text}\n{tables.losses(scores)}"


def picture(scores: list[Score]) -> str | None:
    bars = [
        chart.Bar(score.target.label, score.over_peer, score.target.over_peer, score.peer.library)
        for score in scores if score.over_peer and score.peer
    ]
    if bars:
        return chart.draw("Speed of kith against the best peer", bars)
    bars = [
        chart.Bar(score.target.label, score.over_plain, score.target.over_plain, PLAIN)
        for score in scores if score.over_plain
    ]
    return chart.draw("Speed of kith against plain arrays", bars) if bars else None


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    compare.add_run_options(parser)
    parser.set_defaults(timeout=90, runs=7)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/release/bin", help="the folder of the drivers")
    parser.add_argument("--out", type=Path, default=ROOT / "docs", help="the folder of the three files")
    parser.add_argument("--reuse-peers", type=float, nargs="?", const=0, metavar="SECONDS",
                        help="keep the peers' saved figures: all, or those whose one run takes this long")
    parser.add_argument("--redraw", action="store_true", help="measure nothing: report the saved results")
    return parser


def starting_run(saved: Path, args: argparse.Namespace) -> Run:
    """The saved results if any are to be kept, which must then come from the same conditions."""
    if args.redraw:
        return Run.load(saved)
    fresh = Run(this_machine(), args.scale, args.seed)
    if args.reuse_peers is None and not (args.only and saved.exists()):
        return fresh
    run = Run.load(saved)
    if (run.machine, run.scale, run.seed) != (fresh.machine, fresh.scale, fresh.seed):
        raise ValueError("its machine, scale or seed is another; measure everything, or choose another --out")
    return run


def main() -> int:
    parser = make_parser()
    args = parser.parse_args()
    targets = read_targets()
    saved = args.out / "performance.json"
    if args.only and (unknown := set(args.only.split(",")) - {target.workload for target in targets}):
        parser.error(f"no workload {', '.join(sorted(unknown))}")
    try:
        run = starting_run(saved, args)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot use {saved}: {error}")
    if not args.redraw:
        if not (args.bin / "kith-bench").exists():
            parser.error(f"{args.bin} has no kith-bench; `tools/dev bench` builds it")
        args.out.mkdir(parents=True, exist_ok=True)
        update(run, targets, args)
        run.save(saved)

    scores = [
        Score(target, run.results[target.workload], run.scale)
        for target in targets if target.library in run.results.get(target.workload, {})
    ]
    results, headlines = report(run, scores), f"{tables.headline_table(scores)}\n{tables.losses(scores)}"
    tables.replace_section(args.out / "performance.md", "results", results)
    if args.out.resolve() == ROOT / "docs" and "<!-- speed:begin -->" in README.read_text(encoding="utf-8"):
        tables.replace_section(README, "speed", headlines)
    if svg := picture(scores):
        (args.out / "performance.svg").write_text(svg, encoding="utf-8")
    missed = [score.target.label for score in scores if score.misses()]
    print(f"{results}\nFor the README:\n\n{headlines}\nMissed: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
