"""Spells Python's and NumPy's types as kith does."""

import types
import typing
from typing import Any

import numpy as np

from ._entity import Entity
from ._errors import TypeMismatchError

_PRIMITIVES: dict[type, str] = {bool: "bool", int: "i64", float: "f64", str: "string", Entity: "entity"}


def type_text(kind: Any) -> str:
    """`dict[str, list[float]]` is `map<string, list<f64>>`. Text stays as it is."""
    if isinstance(kind, (str, Entity)):
        return kind if isinstance(kind, str) else kind.path
    if isinstance(kind, typing.ForwardRef):  # what `Optional["Position"]` makes of the text
        return kind.__forward_arg__
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is list and len(parts) == 1:
        return f"list<{type_text(parts[0])}>"
    if origin is dict and len(parts) == 2:
        return f"map<{type_text(parts[0])}, {type_text(parts[1])}>"
    if origin in (typing.Union, types.UnionType) and len(parts) == 2 and types.NoneType in parts:
        return f"optional<{type_text(parts[1] if parts[0] is types.NoneType else parts[0])}>"
    if isinstance(kind, type) and kind in _PRIMITIVES:
        return _PRIMITIVES[kind]
    if isinstance(kind, np.dtype) or (isinstance(kind, type) and issubclass(kind, np.generic)):
        dtype = np.dtype(kind)
        if dtype.kind in "biuf":
            return "bool" if dtype.kind == "b" else f"{dtype.kind}{dtype.itemsize * 8}"
    raise TypeMismatchError(f"{kind!r} is not a type that kith can store")
