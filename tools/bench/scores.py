"""The targets of targets.csv, and how a set of results stands against them."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from pathlib import Path

from compare import PLAIN, Result, ratio

KITH = "kith"


@dataclass(frozen=True)
class Target:
    """Upper limits for one workload on one of kith's storages. None is no limit."""

    workload: str
    library: str
    over_peer: float | None  # kith's time over the best peer's
    over_plain: float | None  # kith's time over that of plain arrays; it decides where over_peer cannot
    peak_mb: float | None  # at scale 1
    only_peer: str  # the one peer that counts, where the others' storage is of another kind
    group: str = "core"  # or "everyday"

    @property
    def label(self) -> str:
        variant = self.library.removeprefix(KITH).lstrip("-")
        return f"{self.workload} ({variant})" if variant else self.workload


def read_targets() -> list[Target]:
    with Path(__file__).with_name("targets.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))

    def limit(text: str) -> float | None:
        return float(text) if text else None

    return [
        Target(row["workload"], row["library"], limit(row["over_peer"]), limit(row["over_plain"]),
               limit(row["peak_mb"]), row["only_peer"], row["group"])
        for row in rows
    ]


def is_peer(library: str) -> bool:
    return library != PLAIN and not library.startswith(KITH)


def exceeds(value: float | None, limit: float | None) -> bool:
    return value is not None and limit is not None and value > limit


class Score:
    """One target beside the results of its workload, which are keyed by library."""

    def __init__(self, target: Target, results: dict[str, Result], scale: float) -> None:
        peers = [
            result for library, result in results.items()
            if is_peer(library) and result.ns_per_op and target.only_peer in ("", library)
        ]
        self.target = target
        self.results = results
        self.kith = results[target.library]
        self.peer = min(peers, key=lambda result: result.ns_per_op or 0, default=None)
        self.over_peer = ratio(self.kith, peers)
        self.over_plain = ratio(self.kith, [results[PLAIN]] if PLAIN in results else [])
        self.peak_limit = target.peak_mb if scale == 1 else None

    def misses(self) -> list[str]:
        """Why the target is not met; empty if it is."""
        if self.kith.failure:
            return [self.kith.failure]
        by_peer = self.over_peer is not None and self.target.over_peer is not None
        checks = {
            "checksum": len({checksum for result in self.results.values() for checksum in result.checksums}) > 1,
            "time": exceeds(self.over_peer, self.target.over_peer) if by_peer
            else exceeds(self.over_plain, self.target.over_plain),
            "memory": exceeds(self.kith.peak_mb, self.peak_limit),
        }
        return [name for name, failed in checks.items() if failed]

    def has_yardstick(self) -> bool:
        """Whether anything that its time is judged by was measured."""
        return bool(self.over_peer and self.target.over_peer or self.over_plain and self.target.over_plain)
