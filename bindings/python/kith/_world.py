"""The world, and its files."""

from __future__ import annotations

import copyreg
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar, overload

import numpy as np

from . import _core
from ._bulk import columns_of
from ._changes import History, as_count
from ._entity import CHILD_OF, Addition, Entities, Entity, EntityLike, IdLike, split_additions
from ._errors import FileError, MissingFileError, NameClashError, TypeMismatchError
from ._graph import Graph
from ._query import Query
from ._types import type_text

FilePath: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
_Default = TypeVar("_Default")


class World(_core.Session):
    """Entities, their components and their relationships. It maps paths to entities.

    Wherever it takes an entity it also takes a path. An edit that raises has changed nothing.
    """

    def __repr__(self) -> str:
        return f"<World of {len(self):,} entities>"

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle holds what a save does, and keeps the class and its attributes."""
        return copyreg.__newobj__, (type(self),), (self.to_binary(), vars(self))  # type: ignore[attr-defined]

    def __setstate__(self, state: tuple[bytes, dict[str, Any]]) -> None:
        _core.Session.__init__(self)
        World.loads(self, state[0])
        vars(self).update(state[1])

    # ---- Entities ----

    def __getitem__(self, path: EntityLike) -> Entity:
        return _core.find(self, path)

    def __delitem__(self, path: EntityLike) -> None:
        _core.destroy(self, path)

    def __contains__(self, path: EntityLike) -> bool:
        return self.get(path) is not None

    def __iter__(self) -> Iterator[Entity]:
        """Those that it has now, types and relations included, but not the built-in ones."""
        return iter(_core.all_entities(self))

    def __len__(self) -> int:
        return _core.count_entities(self)

    @overload
    def get(self, path: EntityLike) -> Entity | None: ...
    @overload
    def get(self, path: EntityLike, default: _Default) -> Entity | _Default: ...

    def get(self, path: EntityLike, default: object = None) -> object:
        """The entity at a path, or else the default."""
        found = None if isinstance(path, Entity) and path.world is not self else _core.lookup(self, path)
        return default if found is None else found

    def entity(self, path: str, /, *ids: Addition, **values: object) -> Entity:
        """The entity at a path, made with its ancestors if need be. It is given the rest, as by `Entity.add`."""
        with self.transaction():
            return _core.find_or_create(self, path).add(*ids, **values)

    def spawn(self, /, *ids: Addition, **values: object) -> Entity:
        """Makes an unnamed entity, and gives it these, as `Entity.add` does."""
        with self.transaction():
            return _core.spawn(self).add(*ids, **values)

    # ---- Types ----

    def define(self, path: str, fields: object = None, /, **more_fields: object) -> Entity:
        """Makes a struct, from the types of its fields: `define("Health", value="i32", max=int)`.

        The fields may also come as a dict. With one type in their place, as in `define("Mass", float)`, the component
        is just a value of that type. With neither, it is a tag.
        """
        if fields is None and not more_fields:
            return self.entity(path)
        if fields is None or isinstance(fields, Mapping):
            named = {**(fields or {}), **more_fields}
            return _core.define_struct(self, path, {name: type_text(kind) for name, kind in named.items()})
        if more_fields:
            raise TypeMismatchError("a type has fields, or is another type's alias, but not both")
        return _core.define_alias(self, path, type_text(fields))

    def define_enum(self, path: str, constants: Iterable[str] | Mapping[str, int], *, flags: bool = False,
                    underlying: object = "i32") -> Entity:
        """Makes an enum, whose values are the names of its constants; or with `flags`, lists of them."""
        if isinstance(constants, str):
            raise TypeMismatchError("expected a list of names, but found str")
        if not isinstance(constants, Mapping):
            names = list(constants)
            constants = {name: 1 << place if flags else place for place, name in enumerate(names)}
            if len(constants) != len(names):
                raise NameClashError("two constants have the same name")
        return _core.define_enum(self, path, dict(constants), bool(flags), type_text(underlying))

    # ---- Many entities at once ----

    def spawn_many(self, count_or_names: int | Iterable[str], /, *ids: Addition, parent: EntityLike | None = None,
                   **values: object) -> Entities:
        """Makes so many entities, or one for each name. Each gets the ids, and values as in `set_many`."""
        if isinstance(count_or_names, str):
            raise TypeMismatchError("expected a count or a list of names, but found str")
        names = tuple(count_or_names) if isinstance(count_or_names, Iterable) else as_count(count_or_names)
        plain, valued = split_additions(ids, values)
        if parent is not None:
            plain.append((CHILD_OF, parent))
        with self.transaction():
            handles = _core.spawn_many(self, names if isinstance(names, int) else len(names), plain, list(valued))
            if not isinstance(names, int):
                _core.name_many(self, handles, names)
            made = Entities._of(self, handles)
            for id, columns in valued.items():
                self.set_many(made, id, columns)
        return made

    def set_many(self, entities: Iterable[EntityLike], id: IdLike, values: object = None) -> None:
        """Gives each entity the id, and its row of the values, if there are any.

        They are columns by field, in a dict, a data frame or a structured array; or an array with a column for each
        field; or whole values in a list. In the place of a column, one number, string or entity serves every row.
        """
        handles = Entities(self, entities)._handles
        columns = columns_of(self, id, values, len(handles))
        with self.transaction():
            _core.set_many(self, handles, id, columns)

    def relate_many(self, sources: Iterable[EntityLike] | EntityLike, relation: EntityLike,
                    targets: Iterable[EntityLike] | EntityLike, values: object = None) -> None:
        """Relates each source to the target in its row, with values as in `set_many`. One end may be one entity."""
        ends = [Entities(self, [end] if isinstance(end, (str, Entity)) else end)._handles for end in (sources, targets)]
        if isinstance(sources, (str, Entity)):
            ends[0] = np.repeat(ends[0], len(ends[1]))
        elif isinstance(targets, (str, Entity)):
            ends[1] = np.repeat(ends[1], len(ends[0]))
        columns = columns_of(self, relation, values, len(ends[0]))
        with self.transaction():
            _core.relate_many(self, ends[0], relation, ends[1], columns)

    def destroy_many(self, entities: Iterable[EntityLike]) -> None:
        _core.destroy_many(self, Entities(self, entities)._handles)

    # ---- Queries and graphs ----

    def query(self, text: str, /, **arguments: object) -> Query:
        """Checks a query. Each argument is the value of a `@parameter`, or else the entity that a `$variable` is."""
        return Query(self, text, **arguments)

    def edit(self, text: str, /, **arguments: object) -> int:
        """Runs a query that ends in `set`, `add`, `remove` or `delete`, and returns the number of its rows."""
        return _core.edit(self, text, arguments)

    def graph(self, relation: EntityLike, *, reverse: bool = False) -> Graph:
        """The relation as a graph, whose edges lead from source to target, or with `reverse` the other way."""
        return Graph(self, relation, reverse=reverse)

    # ---- Taking edits back ----

    def transaction(self) -> _core.Transaction:
        """For a `with` block, whose edits are all taken back if it raises. Transactions nest."""
        return _core.Transaction(self)

    def history(self, *, max_steps: int | None = None, max_bytes: int | None = None) -> History:
        """The world's one history, which the first call starts.

        Past either limit it forgets its oldest steps. By default it keeps any number of them, in 256 MiB. A later call
        cannot change the limits.
        """
        _core.start_history(self, *(None if limit is None else as_count(limit) for limit in (max_steps, max_bytes)))
        return History(self)

    # ---- Files ----

    def load(self, path: FilePath) -> None:
        """Merges a file of any format into the world: named entities are updated, and unnamed ones are new."""
        _warn_of(_load_file(self, path))

    def loads(self, data: str | bytes) -> None:
        """As `load`, from what `to_json` or `to_binary` gave."""
        _warn_of(_load_data(self, data))

    def save(self, path: FilePath, *, indent: bool = False) -> None:
        """Writes the binary format if the path ends in `.kith`, and else JSON. A failure leaves the old file whole."""
        _core.save(self, _encoded(path), bool(indent))

    def to_json(self, *, indent: bool = False) -> str:
        return _core.to_json(self, bool(indent))

    def to_binary(self) -> bytes:
        return _core.to_binary(self)

    def validate(self) -> None:
        """Checks every invariant and trait, and raises at the first breach. It is slow: use it in tests."""
        _core.validate(self)


def _encoded(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise FileError("a path cannot hold a null character")
    return encoded


def _load_file(world: World, path: FilePath) -> list[str]:
    try:
        return _core.load(world, _encoded(path), True)
    except FileError as error:
        raise error if os.path.exists(path) else MissingFileError(*error.args) from None


def _load_data(world: World, data: str | bytes) -> list[str]:
    return _core.load(world, data.encode() if isinstance(data, str) else memoryview(data).tobytes(), False)


def _warn_of(dropped: list[str]) -> None:
    """Warns at the user's line, which called the caller."""
    if dropped:
        warnings.warn("the load dropped " + "; ".join(dropped), stacklevel=3)


def load(path: FilePath) -> World:
    """The world in a file: kith's JSON, its binary format, or the JSON of flecs."""
    world = World()
    _warn_of(_load_file(world, path))
    return world


def loads(data: str | bytes) -> World:
    """The world in what `World.to_json` or `World.to_binary` gave."""
    world = World()
    _warn_of(_load_data(world, data))
    return world
