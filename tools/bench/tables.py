"""The Markdown tables of docs/performance.md and of the README."""

from __future__ import annotations

from pathlib import Path

from chart import in_words
from compare import PLAIN, Result, number
from scores import Score, exceeds, is_peer

PEER_NAMES = {"flecs": "flecs", "entt": "EnTT", "gaia": "gaia-ecs"}

# The README's rows, by the label of their target.
HEADLINES = {
    "scene_frame": "a frame of a changing scene: replace objects, then pass transforms down",
    "iterate": "iterating over a million entities",
    "iterate_inherited": "a loop that reads a value from a prefab, between edits",
    "get_hot": "reading one entity's component",
    "create": "creating entities",
    "destroy": "destroying entities",
    "prefab_spawn": "making instances of a prefab with parts",
    "tree_reparent": "re-parenting in a tree of a million",
    "graph_build": "adding a million edges",
    "join": "a join of six terms",
    "json_load": "loading JSON",
}


def markdown_table(head: list[str], alignments: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, alignments, *rows])


def replace_section(page: Path, name: str, text: str) -> None:
    """Puts text between a page's markers of that name. A page that lacks them gets them at its end."""
    begin, end = f"<!-- {name}:begin -->", f"<!-- {name}:end -->"
    before, _, rest = (page.read_text(encoding="utf-8") if page.exists() else "").partition(begin)
    after = rest.partition(end)[2] or "\n"
    page.write_text(f"{before}{begin}\n{text}{end}{after}", encoding="utf-8")


def against(value: float | None, limit: float | None) -> str:
    """A figure and its limit; in bold if it is over."""
    if value is None or limit is None:
        return number(value)
    return f"**{number(value)}** ({limit:g})" if exceeds(value, limit) else f"{number(value)} ({limit:g})"


def time_of(result: Result | None) -> str:
    if result is None:
        return "-"
    return (result.failure or number(result.ns_per_op)) + ("†" if result.kept else "")


def verdict(score: Score) -> str:
    if misses := score.misses():
        return f"**no**: {', '.join(misses)}"
    return "yes" if score.has_yardstick() else "not judged"


def results_table(scores: list[Score], libraries: list[str]) -> str:
    """It has a column for each of the libraries that any row has."""
    others = [name for name in libraries if any(name in score.results for score in scores)]
    over_plain = ["over plain"] if PLAIN in others else []
    head = ["workload", "kith", *others, "over best peer", *over_plain, "peak MB", "met"]
    rows = []
    for score in scores:
        target = score.target
        rows.append([
            target.label,
            time_of(score.kith),
            *(time_of(score.results.get(name)) for name in others),
            against(score.over_peer, target.over_peer) + (f" of {target.only_peer}" if target.only_peer else ""),
            *(against(score.over_plain, target.over_plain) for _ in over_plain),
            against(score.kith.peak_mb, score.peak_limit),
            verdict(score),
        ])
    return markdown_table(head, ["---", *["---:"] * (len(head) - 2), "---"], rows)


def peer_name(library: str) -> str:
    return PEER_NAMES[library.partition("-")[0]]


def losses(scores: list[Score]) -> str:
    """Every workload on which any peer is more than 5% faster, the worst first."""
    lost = []
    for score in scores:
        times = {name: result.ns_per_op for name, result in score.results.items() if is_peer(name) and result.ns_per_op}
        best = min(times, key=times.__getitem__, default=None)
        if best and score.kith.ns_per_op and score.kith.ns_per_op > 1.05 * times[best]:
            lost.append((score.kith.ns_per_op / times[best], score.target.label, peer_name(best)))
    listed = ", ".join(f"`{label}` ({ratio:.1f}× {peer}'s time)" for ratio, label, peer in sorted(lost, reverse=True))
    judged = sum(score.over_peer is not None for score in scores)
    return f"Of {judged} workloads that a peer has, kith is slower on {len(lost)}{': ' if lost else ''}{listed}.\n"


def headline_table(scores: list[Score]) -> str:
    """Each row names the peers that finished its workload, the fastest first."""
    by_label = {score.target.label: score for score in scores}
    rows = []
    for label, work in HEADLINES.items():
        score = by_label.get(label)
        if not score or not score.over_peer:
            continue
        finished = [result for name, result in score.results.items() if is_peer(name) and result.ns_per_op]
        finished.sort(key=lambda result: result.ns_per_op or 0)
        peers = ", ".join(dict.fromkeys(peer_name(result.library) for result in finished))
        rows.append([work, in_words(score.over_peer) + (" (target missed)" if score.misses() else ""), peers])
    return markdown_table(["work", "kith is", "beside the fastest of"], ["---"] * 3, rows)
