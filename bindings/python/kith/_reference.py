"""What the objects that refer to a world have in common."""

from typing import NoReturn, TypeVar

_Self = TypeVar("_Self")


class Reference:
    """Stands for something in one world, and never changes. So it is its own copy, and cannot leave the process."""

    __slots__ = ()

    def __copy__(self: _Self) -> _Self:
        return self

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a kith.{type(self).__name__} cannot be pickled: keep a path, or the text of a query")
