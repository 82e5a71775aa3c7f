"""Queries, and their answers as rows or as columns."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, KeysView, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._entity import Entities, Entity, entity_at
from ._errors import Error, LimitError, TypeMismatchError, UnknownNameError
from ._reference import Reference
from ._tables import MOST_ROWS, Table

if TYPE_CHECKING:
    from ._core import _Column
    from ._world import World

_SECONDS_TO_COUNT = 1.0  # for the foot of a table


def _no_column(name: object, names: Iterable[str]) -> UnknownNameError:
    return UnknownNameError(f"no column {name!r}; the query has {list(names)}, and '|> select' gives others")


@functools.total_ordering
class Row:
    """A copy of one row. Take a value by name, as `row["at"]` or `row.at`, or by place.

    It unpacks, compares and sorts as the tuple of its values, but `in` looks among its names.
    """

    __slots__ = ("_places", "_values")

    def __init__(self, places: dict[str, int], values: tuple[Any, ...]) -> None:
        self._places = places
        self._values = values

    @property
    def this(self) -> Entity:
        """The entity that is `$this`."""
        entity: Entity = self.__getattr__("this")
        return entity

    def __getitem__(self, key: str | int | slice) -> Any:
        if not isinstance(key, str):
            return self._values[key]
        if key not in self._places:
            raise _no_column(key, self._places)
        return self._values[self._places[key]]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._places:
            raise AttributeError(str(_no_column(name, self._places)))
        return self._values[self._places[name]]

    def keys(self) -> KeysView[str]:
        """The names of its values, so that `dict(row)` works."""
        return self._places.keys()

    @property
    def _fields(self) -> tuple[str, ...]:
        """As on a named tuple, by which pandas knows the columns of a list of rows."""
        return tuple(self._places)

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[Any]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __eq__(self, other: object) -> bool:
        return self._values == tuple(other) if isinstance(other, (Row, tuple)) else NotImplemented

    def __lt__(self, other: Row | tuple[Any, ...]) -> bool:
        return self._values < tuple(other) if isinstance(other, (Row, tuple)) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._values)

    def __repr__(self) -> str:
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._places, self._values))})"


# As a base class it would hide the columns `count` and `index` behind its methods.
Sequence.register(Row)


class Query(Reference):
    """A query and its arguments. Each use runs it on the world as it is then, and gives a copy of the answer."""

    __slots__ = ("_world", "_text", "_arguments", "_warnings", "_text_to_read", "_sources")

    def __init__(self, world: World, text: str, /, **arguments: object) -> None:
        self._world = world
        self._text = text
        self._arguments = arguments
        printed, names, self._warnings = _core.describe(world, text, arguments)
        self._text_to_read, self._sources = self._picks(printed, names) or (text, dict(zip(names, names)))

    def _picks(self, printed: str, names: list[str]) -> tuple[str, dict[str, str]] | None:
        """If a last `select` only picks and renames columns: the query before it, and which column each one is there.

        Those are copied straight from the tables, which is many times faster than the stage.
        """
        before, found, keys = (printed + ", ").rpartition(" |> select ")
        if not found:
            return None
        try:
            _, columns, _ = _core.describe(self._world, before, self._arguments)
        except Error:  # an argument that only the stage takes
            return None
        by_key = {column if "." in column else "$" + column: column for column in columns}
        sources = {}
        for name in names:
            picks = [(text, column) for key, column in by_key.items() for text in (f"{key}, ", f"{key} as {name}, ")
                     if keys.startswith(text)]
            if not picks:
                return None
            text, sources[name] = picks[0]
            keys = keys.removeprefix(text)
        return None if keys else (before, sources)

    @property
    def text(self) -> str:
        return self._text

    @property
    def columns(self) -> list[str]:
        """What `select`, `distinct` or an aggregate leaves; or else the variables, and the fields of the terms."""
        return list(self._sources)

    @property
    def warnings(self) -> list[str]:
        """What is legal but probably a mistake, such as a cross product."""
        return list(self._warnings)

    def explain(self) -> str:
        """Runs the query, and gives its plan with the estimated and actual rows of each step."""
        return _core.explain(self._world, self._text, self._arguments)

    def _read(self, names: Sequence[str], limit: int | None = None) -> tuple[int, list[_Column]]:
        for name in names:
            if name not in self._sources:
                raise _no_column(name, self._sources)
        sources = [self._sources[name] for name in names]
        return _core.read(self._world, self._text_to_read, self._arguments, sources, limit)

    # ---- Rows ----

    def _rows(self, limit: int | None) -> Iterator[Row]:
        count, columns = self._read(self.columns, limit)
        places = {name: place for place, name in enumerate(self.columns)}
        rows = zip(*(_objects(self._world, column) for column in columns)) if columns else (() for _ in range(count))
        return (Row(places, values) for values in rows)

    def __iter__(self) -> Iterator[Row]:
        """All rows are found before the first is given, so the loop may edit the world."""
        return self._rows(None)

    def first(self) -> Row | None:
        return next(self._rows(1), None)

    def __len__(self) -> int:
        return _core.count(self._world, self._text, self._arguments, 0.0)

    def __bool__(self) -> bool:
        return self._read([], 1)[0] != 0

    # ---- Columns ----

    def to_columns(self, *names: str) -> dict[str, NDArray[Any]]:
        """NumPy arrays by name, as `pandas.DataFrame` takes them: of these columns, or of all. Entities are paths."""
        if not all(isinstance(name, str) for name in names):
            raise TypeMismatchError("expected the names of columns, each as a str of its own: to_columns(*names)")
        wanted = list(dict.fromkeys(names)) or self.columns
        return {name: _array(self._world, column) for name, column in zip(wanted, self._read(wanted)[1])}

    def column(self, name: str) -> NDArray[Any]:
        """One array of `to_columns`."""
        return self.to_columns(name)[name]

    def entities(self, name: str = "this") -> Entities:
        """A column of entities, in the form that the world's bulk edits take at once."""
        count, [(values, _, are_handles)] = self._read([name])
        if count != 0 and not (are_handles and np.all(values)):
            raise TypeMismatchError(f"the column {name!r} does not have an entity in every row")
        return Entities._of(self._world, np.asarray(values, dtype=np.uint64))

    # ---- For people ----

    def _table(self) -> Table:
        rows = [tuple(row) for row in self._rows(MOST_ROWS + 1)]
        total: int | None = len(rows)
        if len(rows) > MOST_ROWS:
            try:
                total = _core.count(self._world, self._text, self._arguments, _SECONDS_TO_COUNT)
            except LimitError:
                total = None
        return Table(self.columns, rows[:MOST_ROWS], total)

    def __repr__(self) -> str:
        try:
            return self._table().text()
        except Error as error:  # the world has changed under its text
            return f"<Query {self._text!r}: {error}>"

    def _repr_html_(self) -> str:
        return self._table().html()


def _objects(world: World, column: _Column) -> Iterable[Any]:
    values, missing, are_handles = column
    if isinstance(values, list):
        return values
    if are_handles:
        return (entity_at(world, handle) if handle else None for handle in values.tolist())
    objects: list[Any] = (values if missing is None else np.ma.array(values, mask=missing)).tolist()
    return objects


def _array(world: World, column: _Column) -> NDArray[Any]:
    values, missing, are_handles = column
    if isinstance(values, list):
        return np.fromiter(values, dtype=object, count=len(values))
    if are_handles:
        distinct, places = np.unique(values, return_inverse=True)
        return np.array(_core.paths(world, distinct), dtype=object)[places]
    if missing is None:
        return values
    # As in pandas, a missing number is NaN, unless a float would change the others.
    if values.dtype.kind == "f":
        return np.where(missing, values.dtype.type("nan"), values)
    if values.dtype.kind != "b" and max(-int(values.min()), int(values.max())) <= 2**53:
        return np.where(missing, np.nan, values.astype(np.float64))
    return np.fromiter(_objects(world, column), dtype=object, count=len(values))
