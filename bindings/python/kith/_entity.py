"""One entity, and many."""

from __future__ import annotations

import functools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._errors import DeadEntityError, TypeMismatchError, UnknownNameError
from ._reference import Reference
from ._values import linked

if TYPE_CHECKING:
    from ._world import World

CHILD_OF = "kith.ChildOf"  # by this path no entity of the user's hides it


@functools.total_ordering
class Entity(Reference):
    """A handle to an entity, which keeps its world alive. It maps the entity's ids to their values.

    Once the entity is destroyed, any use but `alive`, `repr`, `hash` and `==` raises `DeadEntityError`.
    """

    __slots__ = ("_world", "_handle")
    _world: World
    _handle: int
    __iter__: ClassVar[None] = None  # Python would otherwise try entity[0], entity[1] and so on

    def __init__(self) -> None:
        raise TypeError("a world makes entities: use world.entity(path) or world.spawn()")

    # ---- Identity ----

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Entity):
            return NotImplemented
        return self._handle == other._handle and self._world is other._world

    def __hash__(self) -> int:
        return hash(self._handle)

    def __lt__(self, other: Entity) -> bool:
        """By path, as a query sorts."""
        return self.path < other.path if isinstance(other, Entity) else NotImplemented

    def __str__(self) -> str:
        try:
            return self.path
        except DeadEntityError:
            return "(destroyed)"

    def __repr__(self) -> str:
        return f"<Entity {self}>"

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    @property
    def world(self) -> World:
        return self._world

    @property
    def alive(self) -> bool:
        return _core.lookup(self._world, self) is not None

    @property
    def name(self) -> str | None:
        """Its own name, without its parent's, if it has one."""
        return _core.name(self._world, self)

    @name.setter
    def name(self, name: str | None) -> None:
        _core.set_name(self._world, self, name)

    @property
    def path(self) -> str:
        """Text that `world[...]` turns back into the entity, such as `Sol.Earth` or `#9001`."""
        return _core.path(self._world, self)

    @property
    def definition(self) -> dict[str, Any] | None:
        """If it is a type: its `fields`, `constants` or `alias`, as in a world file."""
        definition: dict[str, Any] | None = json.loads(_core.definition(self._world, self))
        return definition

    # ---- Ids and their values ----

    def __getitem__(self, id: IdLike) -> Any:
        """Its own or inherited value, or `None` for a tag. A change to a dict or list of the value is written back."""
        return linked(_core.get(self._world, self, id), self, id)

    def __setitem__(self, id: IdLike, value: object) -> None:
        """Adds the id if need be. Fields that a dict leaves out keep their values."""
        _core.set_value(self._world, self, id, value)

    def __delitem__(self, id: IdLike) -> None:
        _core.remove(self._world, self, id, True)

    def __contains__(self, id: IdLike) -> bool:
        """Whether it owns or inherits the id. Either half of a pair may be `"*"`."""
        return self._has(id, inherited_too=True)

    def owns(self, id: IdLike) -> bool:
        """As `in`, without inheritance."""
        return self._has(id, inherited_too=False)

    def _has(self, id: IdLike, inherited_too: bool) -> bool:
        try:
            return _core.has(self._world, self, id, inherited_too)
        except UnknownNameError:
            return False

    def get(self, id: IdLike, default: Any = None) -> Any:
        try:
            return self[id]
        except UnknownNameError:
            return default

    @property
    def ids(self) -> list[Entity | tuple[Entity, Entity]]:
        """The components, tags and pairs that it owns."""
        return _core.ids(self._world, self)

    def add(self, /, *ids: Addition, **values: object) -> Entity:
        """Adds all of these or none, and returns the entity: `add("Ship", ("DockedTo", earth), Health={"max": 9})`."""
        plain, valued = split_additions(ids, values)
        with _core.Transaction(self._world):
            for id in plain:
                _core.add(self._world, self, id)
            for id, value in valued.items():
                self[id] = value
        return self

    def remove(self, *ids: IdLike) -> Entity:
        """Removes those that it owns, and returns the entity. Either half of a pair may be `"*"`."""
        with _core.Transaction(self._world):
            for id in ids:
                _core.remove(self._world, self, id, False)
        return self

    def toggle(self, id: EntityLike, on: bool) -> None:
        """Switches an id that has the trait `CanToggle`. Queries take one that is off as absent."""
        _core.toggle(self._world, self, id, bool(on))

    def enabled(self, id: EntityLike) -> bool:
        """Whether it owns the component or tag, and that is not switched off."""
        return _core.enabled(self._world, self, id)

    # ---- Relationships ----

    def relate(self, relation: EntityLike, target: EntityLike, value: object = None) -> Entity:
        """Adds the pair, with a value if one is given, and returns the entity."""
        if value is None:
            _core.add(self._world, self, (relation, target))
        else:
            self[relation, target] = value
        return self

    def target(self, relation: EntityLike) -> Entity | None:
        """One of its targets: the target, if the relation is exclusive."""
        return _core.target(self._world, self, relation)

    def targets(self, relation: EntityLike) -> list[Entity]:
        return _core.targets(self._world, self, relation)

    def sources(self, relation: EntityLike) -> list[Entity]:
        """The entities whose target it is."""
        return _core.sources(self._world, self, relation)

    def set_order(self, sources: Iterable[EntityLike], *, relation: EntityLike = CHILD_OF) -> None:
        """Puts its children, or its sources in another relation, in an order that is kept and saved."""
        _core.set_order(self._world, self, relation, list(sources))

    @property
    def parent(self) -> Entity | None:
        return self.target(CHILD_OF)

    @parent.setter
    def parent(self, parent: EntityLike | None) -> None:
        if parent is None:
            self.remove((CHILD_OF, "*"))
        else:
            self.relate(CHILD_OF, parent)

    @property
    def children(self) -> list[Entity]:
        return self.sources(CHILD_OF)

    def child(self, name: str) -> Entity | None:
        """The child with exactly this name, in which a dot is only a dot."""
        return _core.child(self._world, self, name)

    # ---- The whole ----

    def clone(self, *, children: bool = True) -> Entity:
        """Makes an unnamed sibling with copies of what it owns."""
        return _core.clone(self._world, self, bool(children))

    def destroy(self) -> None:
        """Deletes it, its children, and whatever else the cleanup traits say."""
        _core.destroy(self._world, self)


#: An entity, or its path.
EntityLike: TypeAlias = Entity | str
#: A component or tag, or a relation and its target.
IdLike: TypeAlias = EntityLike | tuple[EntityLike, EntityLike]
#: An id to add, or values by their ids.
Addition: TypeAlias = IdLike | Mapping[Any, Any]


def entity_at(world: World, handle: int) -> Entity:
    entity = object.__new__(Entity)
    entity._world = world
    entity._handle = handle
    return entity


def split_additions(ids: Iterable[Addition], values: Mapping[str, object]) -> tuple[list[IdLike], dict[IdLike, object]]:
    """The ids that come without a value, and those that come with one."""
    plain: list[IdLike] = []
    valued: dict[IdLike, object] = {}
    for id in ids:
        if isinstance(id, Mapping):
            valued.update(id)
        else:
            plain.append(id)
    valued.update(values.items())
    return plain, valued


class Entities(Reference, Sequence[Entity]):
    """Entities of one world, in eight bytes each. As a NumPy array does, it takes a slice, indexes or a mask."""

    __slots__ = ("_world", "_handles")
    _world: World
    _handles: NDArray[np.uint64]

    def __init__(self, world: World, entities: Iterable[EntityLike] = ()) -> None:
        if isinstance(entities, (str, Entity)):
            raise TypeMismatchError("expected many entities, but found one: put it in a list")
        self._world = world
        if isinstance(entities, Entities) and entities._world is world:
            self._handles = entities._handles
        else:
            self._handles = _core.handles(world, list(entities))

    @classmethod
    def _of(cls, world: World, handles: NDArray[np.uint64]) -> Entities:
        entities = cls.__new__(cls)
        entities._world = world
        entities._handles = np.ascontiguousarray(handles)
        return entities

    def __len__(self) -> int:
        return len(self._handles)

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Entity: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any] | list[int] | list[bool]) -> Entities: ...

    def __getitem__(self, index: Any) -> Entity | Entities:
        picked = self._handles[index]
        if picked.ndim > 1:
            raise IndexError("entities take an index of one dimension")
        return Entities._of(self._world, picked) if picked.ndim else entity_at(self._world, int(picked))

    def __iter__(self) -> Iterator[Entity]:
        return (entity_at(self._world, handle) for handle in self._handles.tolist())

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, (Entities, list)) else NotImplemented

    def __repr__(self) -> str:
        shown = [str(entity) for entity in self[:5]] + ([f"and {len(self) - 5:,} more"] if len(self) > 5 else [])
        return f"<Entities [{', '.join(shown)}]>"

    @property
    def paths(self) -> list[str | None]:
        """The path of each, or `None` if it has been destroyed."""
        return _core.paths(self._world, self._handles)
