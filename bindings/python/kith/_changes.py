"""Undo and redo, and the differences between worlds."""

from __future__ import annotations

import contextlib
import operator
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._errors import TypeMismatchError
from ._reference import Reference
from ._tables import MOST_ROWS, Table

if TYPE_CHECKING:
    from ._world import World


def as_count(number: int) -> int:
    """A whole number that is not negative. One too large for the core is as good as the largest."""
    if operator.index(number) < 0:
        raise TypeMismatchError(f"expected a count, but found {number}")
    return min(operator.index(number), sys.maxsize)


class History(Reference):
    """A world's edits, as named steps. `World.history` gives it. As a context manager, it closes at the end."""

    __slots__ = ("_world",)

    def __init__(self, world: World) -> None:
        self._world = world

    def commit(self, name: str = "") -> None:
        """Makes one step of the edits since the last. The steps that were undone are forgotten."""
        _core.commit(self._world, name)

    @contextlib.contextmanager
    def step(self, name: str = "") -> Iterator[None]:
        """Commits after a `with` block. If that raises, its edits are taken back instead."""
        with _core.Transaction(self._world):
            yield
        self.commit(name)

    def undo(self, steps: int = 1) -> None:
        """Takes back the last steps, and any edits that are not committed. Destroyed entities come alive again."""
        _core.travel(self._world, as_count(steps), True)

    def redo(self, steps: int = 1) -> None:
        """Takes back any edits that are not committed, and makes again the steps that were undone last."""
        _core.travel(self._world, as_count(steps), False)

    @property
    def undo_steps(self) -> list[str]:
        """The names of the steps that `undo` would take, the next one first."""
        return _core.step_names(self._world, True)

    @property
    def redo_steps(self) -> list[str]:
        return _core.step_names(self._world, False)

    def close(self) -> None:
        """Stops recording, and forgets every step."""
        _core.close_history(self._world)

    def __enter__(self) -> History:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<History of {self._world!r}>"


class Difference(NamedTuple):
    """One line of a delta."""

    #: The entity's path.
    path: str
    #: An id or a field of one, such as `Health.value`; or empty, for the entity itself.
    subject: str
    #: What was there and what is, as JSON or a word. Empty if there is nothing.
    before: str
    after: str


class Delta:
    """What `diff` found: a collection of `Difference`s, which needs neither world and never changes."""

    __slots__ = ("_delta",)

    def __init__(self, delta: _core.Delta) -> None:
        self._delta = delta

    def __reduce__(self) -> tuple[Any, ...]:
        return Delta.from_json, (self.to_json(),)

    def __iter__(self) -> Iterator[Difference]:
        return map(Difference._make, _core.differences(self._delta))

    def __len__(self) -> int:
        return len(_core.differences(self._delta))

    def apply(self, world: World) -> None:
        """Makes all the changes. It refuses a world that is not in the old state, and names the first difference."""
        _core.apply(world, self._delta)

    def inverted(self) -> Delta:
        """The delta that takes this one back."""
        return Delta(_core.inverted(self._delta))

    def then(self, next: Delta, /) -> Delta:
        """One delta that does this and then the next."""
        if not isinstance(next, Delta):
            raise TypeMismatchError(f"expected a Delta, but found {type(next).__name__}")
        return Delta(_core.joined(self._delta, next._delta))

    def to_json(self) -> str:
        """The text that `kith patch` and `from_json` read."""
        return _core.delta_to_json(self._delta)

    @classmethod
    def from_json(cls, text: str) -> Delta:
        """The delta in what `to_json` or `kith diff --format json` gave."""
        return cls(_core.delta_from_json(text))

    def _table(self) -> Table:
        lines = _core.differences(self._delta)
        return Table(Difference._fields, lines[:MOST_ROWS], len(lines))

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def diff(before: World, after: World) -> Delta:
    """The change between what two worlds would save. Named entities match by path, and unnamed ones by id."""
    return Delta(_core.diff(before, after))
