"""Graph algorithms over any relation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._entity import Entity, EntityLike
from ._reference import Reference

if TYPE_CHECKING:
    from ._world import World


class Graph(Reference):
    """A relation seen as a directed graph. `World.graph` gives it. It holds no data."""

    __slots__ = ("_edges",)

    def __init__(self, world: World, relation: EntityLike, *, reverse: bool = False) -> None:
        self._edges = (world, world[relation], bool(reverse))

    def __repr__(self) -> str:
        _, relation, reverse = self._edges
        return f"<Graph of {relation}{', reversed' if reverse else ''}>"

    def breadth_first(self, start: EntityLike) -> list[tuple[Entity, int]]:
        """The start and all that it reaches, nearest first, each with its number of steps."""
        return _core.walk(*self._edges, start, False)

    def depth_first(self, start: EntityLike) -> list[tuple[Entity, int]]:
        """The same, with each entity followed by all that lies beyond it."""
        return _core.walk(*self._edges, start, True)

    def reachable(self, start: EntityLike) -> list[Entity]:
        """All that is one or more steps away, nearest first. That includes the start if it is on a cycle."""
        return _core.reachable(*self._edges, start)

    def shortest_path(self, start: EntityLike, end: EntityLike, *, weight: str | None = None) -> list[Entity]:
        """The path of the fewest steps, or the least sum of a field of the pairs, with both ends; or an empty list."""
        return _core.shortest_path(*self._edges, start, end, weight)[0]

    def distance(self, start: EntityLike, end: EntityLike, *, weight: str | None = None) -> float | None:
        """The length of `shortest_path`, or `None` if there is no path."""
        path, length = _core.shortest_path(*self._edges, start, end, weight)
        return length if path else None

    def roll_up(self, start: EntityLike, field: str) -> dict[Entity, float]:
        """A bill of materials: for all that the start reaches, a field's product along each path, summed over paths."""
        return dict(_core.roll_up(*self._edges, start, field))

    def topological_order(self) -> list[Entity]:
        """Every entity in a pair, each before all that it reaches. A cycle raises `CycleError`."""
        return _core.topological_order(*self._edges)

    def strongly_connected_components(self) -> list[list[Entity]]:
        """The entities in a pair, as sets whose members all reach each other. A set follows those that it reaches."""
        return _core.components(*self._edges, False)

    def cycles(self) -> list[list[Entity]]:
        """The components that hold a cycle."""
        return _core.components(*self._edges, True)

    def lowest_common_ancestor(self, a: EntityLike, b: EntityLike, /) -> Entity | None:
        """The nearest entity that both are or reach."""
        return _core.lowest_common_ancestor(*self._edges, a, b)
