"""The exceptions. Where Python has one for the same fault, kith's is a subclass of that too."""

from errno import ENOENT


class Error(Exception):
    """Something that kith refused. The world is as it was."""

    #: The place in a query or a file, counting from 1, if the error has one.
    line: int | None = None
    column: int | None = None


class ParseError(Error, ValueError):
    """Text that is not a query, a path or JSON."""


class UnknownNameError(Error, KeyError):
    """A name of no entity, field or column, or an id that the entity does not have."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class NameClashError(Error):
    """Two siblings, fields or keys would be the same."""


class DeadEntityError(Error):
    """The entity has been destroyed."""


class ConstraintError(Error):
    """An edit or a file would break a trait."""


class CycleError(ConstraintError):
    """A cycle where none is allowed."""


class TypeMismatchError(Error, TypeError, ValueError):
    """A value or an array that does not fit."""


class LockedError(Error):
    """An edit from code that runs inside another call on the same world."""


class LimitError(Error):
    """Input past one of kith's limits."""


class FileError(Error, OSError):
    """A file that could not be read or written."""


class MissingFileError(FileError, FileNotFoundError):
    """A file to load that is not there."""

    errno = ENOENT


#: In the order of the C++ `ErrorCode`.
BY_CODE = (ParseError, UnknownNameError, NameClashError, DeadEntityError, ConstraintError, CycleError,
           TypeMismatchError, LockedError, LimitError, Error, FileError, Error)
