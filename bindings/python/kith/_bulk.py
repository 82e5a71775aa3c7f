"""Turns what a caller has, such as arrays, lists and data frames, into the columns that the core writes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._entity import IdLike
from ._errors import TypeMismatchError

if TYPE_CHECKING:
    from ._core import _Sources
    from ._world import World

_WIDEST = {"b": np.bool_, "i": np.int64, "u": np.uint64, "f": np.float64}


def columns_of(world: World, id: IdLike, values: Any, count: int) -> _Sources:
    """The values of `count` entities by the path of a field, or under `None` if they are whole values."""
    if values is None:
        return {}
    if hasattr(values, "keys") and getattr(values, "ndim", 2) == 2:  # a mapping or a data frame, but not a series
        return {name: _column(values[name], count) for name in values.keys()}
    if isinstance(values, np.ndarray) and values.dtype.names:
        return {name: _column(values[name], count) for name in values.dtype.names}
    if isinstance(values, np.ndarray) and values.ndim == 2:
        definition = world[id[0] if isinstance(id, tuple) and id else id].definition or {}
        names = [field["name"] for field in definition.get("fields", [])]
        if len(names) == values.shape[1]:
            return {name: _column(values[:, place], count) for place, name in enumerate(names)}
    return {None: _column(values, count)}


def _column(values: Any, count: int) -> NDArray[Any] | tuple[Any, ...]:
    """Always a copy, so that no code which runs meanwhile can change it."""
    if _has_pandas_nulls(values):
        return tuple(values.to_numpy(dtype=object, na_value=None))
    if hasattr(values, "__array__"):
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufOUT":
            raise TypeMismatchError(f"an array of {array.dtype} fits no field")
        if array.ndim == 0:
            array = np.repeat(array, count)
        # A long double may hold an integer that a double would round.
        if array.ndim == 1 and array.dtype.kind in _WIDEST and array.itemsize <= 8 and not np.ma.is_masked(array):
            return np.array(array, dtype=_WIDEST[array.dtype.kind])
        return tuple(array.tolist())
    if isinstance(values, (str, Mapping)) or not isinstance(values, Iterable):
        return (values,) * count
    if isinstance(values, (set, frozenset)):
        raise TypeMismatchError("expected a value for each entity, but found a set, which has no order")
    return tuple(values)


def _has_pandas_nulls(values: Any) -> bool:
    """Whether it is a column of pandas with a missing value. In one of NumPy's floats, NaN is a number."""
    if not hasattr(values, "isna") or values.ndim != 1:
        return False
    if isinstance(values.dtype, np.dtype) and values.dtype.kind != "O":
        return False
    return bool(values.isna().any())
