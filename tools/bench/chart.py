"""Draws kith's time over a baseline's as an SVG bar chart, on a log scale centred on a tie."""

from __future__ import annotations

import math
from dataclasses import dataclass
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 900, 310, 770, 100, 23
INK, MUTED, GRID, FASTER, SLOWER = "#1f2328", "#57606a", "#d8dee4", "#0072b2", "#d55e00"


def in_words(ratio: float) -> str:
    factor = max(ratio, 1 / ratio)
    if factor < 1.05:
        return "level"
    return f"{factor:.{0 if factor >= 10 else 1}f}× {'faster' if ratio < 1 else 'slower'}"


@dataclass(frozen=True)
class Bar:
    label: str
    ratio: float  # below 1, kith is faster
    target: float | None
    baseline: str

    @property
    def verdict(self) -> str:
        return in_words(self.ratio)


def text(x: float, y: float, words: str, anchor: str = "start", fill: str = INK, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{fill}" {style}>{escape(words)}</text>'


def line(x: float, top: float, bottom: float, stroke: str, width: float = 1) -> str:
    return f'<path d="M{x:.1f} {top}V{bottom}" stroke="{stroke}" stroke-width="{width}"/>'


class Axis:
    """Whole powers of two of the speed-up, wide enough for every bar and target. Faster is to the right."""

    def __init__(self, bars: list[Bar]) -> None:
        powers = [-math.log2(value) for bar in bars for value in (bar.ratio, bar.target) if value]
        self.low = min(-1, math.floor(min(powers)))
        self.high = max(1, math.ceil(max(powers)))

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (-math.log2(ratio) - self.low) / (self.high - self.low)

    def draw(self, bottom: float) -> list[str]:
        parts = []
        for power in range(self.low, self.high + 1):
            x = self.x(2.0**-power)
            name = f"{2**power}×" if power >= 0 else f"1/{2**-power}"
            parts += [line(x, TOP, bottom, GRID if power else MUTED), text(x, TOP - 8, name, "middle", MUTED)]
        return parts


def draw_bar(bar: Bar, top: float, axis: Axis) -> list[str]:
    start, end = sorted((axis.x(1), axis.x(bar.ratio)))
    colour = FASTER if bar.ratio <= 1 else SLOWER
    parts = [
        text(20, top + 16, bar.label),
        text(LEFT - 10, top + 16, bar.baseline, "end", MUTED, 'font-size="11"'),
        f'<rect x="{start:.1f}" y="{top + 5}" width="{max(end - start, 1):.1f}" height="13" fill="{colour}"/>',
        text(WIDTH - 20, top + 16, bar.verdict, "end"),
    ]
    if bar.target:
        parts.append(line(axis.x(bar.target), top + 2, top + 21, INK, 2))
    return parts


def draw(title: str, bars: list[Bar]) -> str:
    """The chart has its own white ground, so that it reads the same on a dark page. `bars` must not be empty."""
    axis = Axis(bars)
    bottom = TOP + ROW * len(bars)
    summary = "; ".join(f"{bar.label}: {bar.verdict} ({bar.baseline})" for bar in bars)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 20}" '
        f'viewBox="0 0 {WIDTH} {bottom + 20}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13">',
        f"<title>{escape(title)}</title>",
        f"<desc>{escape(summary)}</desc>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        text(20, 32, title, style='font-size="18" font-weight="bold"'),
        text(20, 54, "Log scale. Right of 1×, kith is faster. A black mark is the target.", fill=MUTED),
        text(20, TOP - 8, "workload", fill=MUTED),
        text(LEFT - 24, TOP - 8, "against", "end", MUTED),
        *axis.draw(bottom),
    ]
    for row, bar in enumerate(bars):
        parts += draw_bar(bar, TOP + ROW * row, axis)
    return "\n".join([*parts, "</svg>\n"])
