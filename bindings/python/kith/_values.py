"""Dicts and lists that write their changes back, so that `ship["Health"]["value"] -= 10` means what it says.

Each is a copy, and knows its place in the value by keys, not by address. A change is made to the world's present value,
and then copied here. So it cannot undo another edit, and one that is refused changes neither.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._errors import TypeMismatchError

if TYPE_CHECKING:
    from ._entity import Entity, IdLike


class Place(NamedTuple):
    entity: Entity
    id: IdLike
    keys: tuple[Any, ...]

    def read(self) -> tuple[Any, Any]:
        """The whole value as it is now, and the part of it that is here."""
        whole = _core.get(self.entity.world, self.entity, self.id)
        return whole, functools.reduce(operator.getitem, self.keys, whole)


class LinkedDict(dict[Any, Any]):
    __slots__ = ("_place",)
    _place: Place

    def _refill(self, plain: dict[Any, Any]) -> None:
        dict.clear(self)
        dict.update(self, plain)
        for key, part in plain.items():
            if isinstance(part, (dict, list)):
                dict.__setitem__(self, key, _link(part, self._place, key))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class LinkedList(list[Any]):
    __slots__ = ("_place",)
    _place: Place

    def _refill(self, plain: list[Any]) -> None:
        parts = [_link(part, self._place, index) if isinstance(part, (dict, list)) else part
                 for index, part in enumerate(plain)]
        list.__setitem__(self, slice(None), parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def _link(plain: Any, outer: Place, *keys: Any) -> Any:
    container = LinkedDict() if isinstance(plain, dict) else LinkedList()
    container._place = Place(outer.entity, outer.id, outer.keys + keys)
    container._refill(plain)
    return container


def linked(value: Any, entity: Entity, id: IdLike) -> Any:
    """The value of an entity's id, with each dict and list in it linked to the world."""
    return _link(value, Place(entity, id, ())) if isinstance(value, (dict, list)) else value


def _writing_back(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def change(self: LinkedDict | LinkedList, /, *arguments: Any, **keywords: Any) -> Any:
        place = self._place
        with _core.Transaction(place.entity.world):
            whole, part = place.read()
            result = method(part, *arguments, **keywords)
            place.entity[place.id] = whole
            _, stored = place.read()
            if isinstance(part, dict) and len(stored) > len(part):
                raise TypeMismatchError("a struct cannot lose a field: for a plain copy, use dict(value)")
        self._refill(stored)
        return self if result is part else result

    return change


for _name in "__setitem__", "__delitem__", "__ior__", "clear", "pop", "popitem", "setdefault", "update":
    setattr(LinkedDict, _name, _writing_back(getattr(dict, _name)))
for _name in ("__setitem__", "__delitem__", "__iadd__", "__imul__", "append", "clear", "extend", "insert", "pop",
              "remove", "reverse", "sort"):
    setattr(LinkedList, _name, _writing_back(getattr(list, _name)))
