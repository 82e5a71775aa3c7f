"""An entity component system with first-class relationships and a query language.

    world = kith.load("fleet.json")
    for row in world.query("Ship, (DockedTo, $at), Health.value < @low", low=50):
        print(row.this.path, row["at"].name, row.this["Health"]["value"])
"""

from . import _core, _errors
from ._changes import Delta, Difference, History, diff
from ._core import Transaction
from ._entity import Entities, Entity
from ._errors import (
    ConstraintError,
    CycleError,
    DeadEntityError,
    Error,
    FileError,
    LimitError,
    LockedError,
    MissingFileError,
    NameClashError,
    ParseError,
    TypeMismatchError,
    UnknownNameError,
)
from ._graph import Graph
from ._query import Query, Row
from ._world import World, load, loads

__all__ = [
    "ConstraintError",
    "CycleError",
    "DeadEntityError",
    "Delta",
    "Difference",
    "Entities",
    "Entity",
    "Error",
    "FileError",
    "Graph",
    "History",
    "LimitError",
    "LockedError",
    "MissingFileError",
    "NameClashError",
    "ParseError",
    "Query",
    "Row",
    "Transaction",
    "TypeMismatchError",
    "UnknownNameError",
    "World",
    "diff",
    "load",
    "loads",
]
__version__: str = _core.version

_core.set_classes(Entity, _errors.BY_CODE)

# Help, tracebacks and pickles then use the public names.
for _name in __all__:
    globals()[_name].__module__ = __name__
