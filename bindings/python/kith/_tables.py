"""Rows as a table for people: in text for a prompt, and in HTML for a notebook."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

#: The most rows that a table shows.
MOST_ROWS = 20
_MOST_CHARACTERS = 60


def _cell(value: object) -> str:
    text = "" if value is None else f"{value:.7g}" if isinstance(value, float) else str(value)
    if len(text) > _MOST_CHARACTERS:
        text = text[:_MOST_CHARACTERS - 3] + "..."
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]
    #: The first `MOST_ROWS`.
    rows: Sequence[Sequence[object]]
    #: Of all the rows, or `None` if it would take too long to count them.
    total: int | None

    def _footer(self) -> str:
        if self.total == len(self.rows):
            return "1 row" if self.total == 1 else f"{self.total} rows"
        return f"the first {len(self.rows)} of {'many' if self.total is None else format(self.total, ',')} rows"

    def text(self) -> str:
        lines = [[_cell(value) for value in row] for row in (self.headings, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines)]
        aligned = ["  ".join(cell.ljust(width) for cell, width in zip(line, widths)).rstrip() for line in lines]
        return "\n".join([*(aligned if widths else []), f"({self._footer()})"])

    def html(self) -> str:
        def line(tag: str, row: Sequence[object]) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(_cell(value))}</{tag}>" for value in row) + "</tr>"

        head, body = line("th", self.headings), "".join(line("td", row) for row in self.rows)
        # Without these classes a notebook would take the text between two `$` for a formula.
        return (f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{head}</thead><tbody>{body}</tbody></table>'
                f"<p>{self._footer()}</p></div>")
