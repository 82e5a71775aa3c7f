#!/usr/bin/env python3
"""Runs benchmark drivers side by side and compares the first with the rest (see docs/performance.md).

Exits with 1 if checksums differ or the first driver fails. Another driver's failure is shown as its result.
"""

from __future__ import annotations

import argparse
import json
import shlex
import subprocess
import sys
import time
from dataclasses import asdict, dataclass, field

PLAIN = "plain"


@dataclass
class Result:
    """One driver's best figures over its runs of one workload."""

    library: str = ""
    ns_per_op: float | None = None
    peak_mb: float | None = None
    checksums: list[int] = field(default_factory=list)
    failure: str | None = None
    runs: int = 0
    seconds: float = 0  # of all its runs, set-up included
    kept: bool = False  # whether it comes from an earlier measurement than the rest


def execute(driver: str, arguments: list[str], timeout: float) -> str:
    command = shlex.split(driver) + arguments
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=timeout, check=True).stdout


def measure(workload: str, drivers: list[str], args: argparse.Namespace) -> dict[str, Result]:
    """Drivers take turns, so that a slow spell of the machine does not fall on one of them alone."""
    results = {driver: Result() for driver in drivers}
    arguments = [workload, "--scale", str(args.scale), "--seed", str(args.seed)]
    for _ in range(args.runs):
        for driver, best in results.items():
            if best.failure or best.seconds > args.allowance:
                continue
            start = time.monotonic()
            try:
                line = json.loads(execute(driver, arguments, args.timeout))
            except subprocess.TimeoutExpired:
                best.failure = "timeout"
            except subprocess.CalledProcessError as error:
                best.failure = f"exit {error.returncode}"
            except json.JSONDecodeError:
                best.failure = "bad output"
            else:
                best.library = line["library"]
                best.ns_per_op = min(line["ns_per_op"], best.ns_per_op or line["ns_per_op"])
                best.peak_mb = min(line["peak_mb"], best.peak_mb or line["peak_mb"])
                best.checksums = sorted({*best.checksums, line["checksum"]})
            best.runs += 1
            best.seconds = round(best.seconds + time.monotonic() - start, 2)
    return results


def ratio(first: Result | None, others: list[Result]) -> float | None:
    """The first driver's time over the best of the others': below 1 is faster."""
    times = [other.ns_per_op for other in others if other.ns_per_op]
    return first.ns_per_op / min(times) if first and first.ns_per_op and times else None


def ratios(first: str, results: dict[str, Result]) -> dict[str, float | None]:
    others = [result for driver, result in results.items() if driver != first]
    return {
        "vs_best": ratio(results.get(first), [other for other in others if other.library != PLAIN]),
        "vs_plain": ratio(results.get(first), [other for other in others if other.library == PLAIN]),
    }


def number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cell(result: Result | None) -> str:
    return "-" if result is None else result.failure or f"{number(result.ns_per_op)} ({number(result.peak_mb)})"


def print_table(drivers: list[str], table: dict[str, dict[str, Result]]) -> None:
    names = {driver: result.library for row in table.values() for driver, result in row.items() if result.library}
    rows = [["ns/op (peak MB)", *(names.get(driver, driver) for driver in drivers), "vs best", "vs plain"]]
    for workload, results in table.items():
        cells = [cell(results.get(driver)) for driver in drivers]
        rows.append([workload, *cells, *map(number, ratios(drivers[0], results).values())])
    widths = [max(map(len, column)) for column in zip(*rows)]
    for name, *cells in rows:
        print(name.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), sep="  ")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_run_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", metavar="A,B", help="workloads to run (default: all that the first driver lists)")
    parser.add_argument("--scale", type=float, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--runs", type=positive, default=3)
    parser.add_argument("--timeout", type=float, default=60, help="seconds allowed for one run")
    parser.add_argument("--allowance", type=float, default=10, metavar="SECONDS",
                        help="a driver gets no more runs of a workload once it has spent this long on it")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="+", metavar="DRIVER", help="a command, with any arguments of its own")
    add_run_options(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON line per workload instead of the table")
    args = parser.parse_args()

    first = args.drivers[0]
    try:
        supported = {driver: execute(driver, ["--list"], args.timeout).split() for driver in args.drivers}
    except (OSError, subprocess.SubprocessError) as error:
        parser.error(f"cannot list a driver's workloads: {error}")
    workloads = args.only.split(",") if args.only else supported[first]
    if unknown := [workload for workload in workloads if workload not in supported[first]]:
        parser.error(f"the first driver has no workload {', '.join(unknown)}")

    table: dict[str, dict[str, Result]] = {}
    problems: list[str] = []
    for workload in workloads:
        results = measure(workload, [driver for driver in supported if workload in supported[driver]], args)
        table[workload] = results
        if results[first].failure:
            problems.append(f"{workload}: {first}: {results[first].failure}")
        checksums = {result.library: set(result.checksums) for result in results.values() if result.checksums}
        if len({checksum for result in results.values() for checksum in result.checksums}) > 1:
            problems.append(f"{workload}: checksums differ: {checksums}")
        if args.json:
            listed = [{"driver": driver, **asdict(result)} for driver, result in results.items()]
            print(json.dumps({"workload": workload, "results": listed, **ratios(first, results)}), flush=True)
    if not args.json:
        print_table(list(supported), table)
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
