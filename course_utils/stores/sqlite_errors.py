"""A SQLite connection whose errors name the file and the cure, when the file is at fault."""

import re
import sqlite3
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

from course_utils.errors import CourseError

CURES = {
    "SQLITE_NOTADB": "is not a SQLite database: restore a backup, or name another file",
    "SQLITE_CORRUPT": "is a damaged SQLite database: restore a backup, or name a new file",
    "SQLITE_BUSY": "is locked by another program or connection: close it, or end its transaction",
    "SQLITE_READONLY": "cannot be written: make the file and its folder writable",
    "SQLITE_CANTOPEN": "cannot be opened: name a file in a folder that you can write to",
    "SQLITE_FULL": "has no room to grow: free some space on its disk",
    "SQLITE_IOERR": "could not be read or written: check that its disk is there and has room, "
    "and restore a backup if the file was cut short",
}
ABOUT_ANOTHER_FILE = re.compile(r"\s*(ATTACH|VACUUM\b.*\bINTO)\b", re.IGNORECASE | re.DOTALL)


class FileError(CourseError, sqlite3.DatabaseError):
    """Caught by `except CourseError`, and by whatever caught SQLite's own error."""


class OperationalFileError(FileError, sqlite3.OperationalError):
    """The same, in place of an `OperationalError`."""


def error_name(error: sqlite3.Error) -> str:
    """SQLITE_BUSY for SQLITE_BUSY_RECOVERY, and so on."""
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def _explaining(method: Callable[..., Any]) -> Any:
    @wraps(method)
    def explained(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            return method(self, *args, **kwargs)
        except sqlite3.Error as error:
            cure = CURES.get(error_name(error))
            if not cure or (args and ABOUT_ANOTHER_FILE.match(str(args[0]))):
                raise
            file = getattr(self, "connection", self).file
            operational = isinstance(error, sqlite3.OperationalError)
            kind = OperationalFileError if operational else FileError
            failure = kind(f"{file} {cure}. (SQLite says: {error}.)")
            vars(failure).update(vars(error))  # SQLite's code and name for it
            raise failure from None

    return explained


class ExplainingCursor(sqlite3.Cursor):
    execute = _explaining(sqlite3.Cursor.execute)
    executemany = _explaining(sqlite3.Cursor.executemany)
    executescript = _explaining(sqlite3.Cursor.executescript)
    # Rows are read as they are asked for, so a damaged page can turn up in any of these.
    fetchone = _explaining(sqlite3.Cursor.fetchone)
    fetchmany = _explaining(sqlite3.Cursor.fetchmany)
    fetchall = _explaining(sqlite3.Cursor.fetchall)
    __next__ = _explaining(sqlite3.Cursor.__next__)


class ExplainingConnection(sqlite3.Connection):
    """The library's stores and savers do all their work through it, so they need no wrapper."""

    @_explaining
    def __init__(self, file: Any, *args: Any, **kwargs: Any) -> None:
        self.file = file
        super().__init__(file, *args, **kwargs)

    commit = _explaining(sqlite3.Connection.commit)
    __exit__ = _explaining(sqlite3.Connection.__exit__)

    def cursor(self, factory: Any = ExplainingCursor) -> Any:
        return super().cursor(factory)

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        # SqliteStore commits in a `finally`. After a full disk no transaction is left, and that
        # complaint would replace the cause. Its `get` also wraps the cause in a plain ValueError.
        pending = sys.exception() if sql == "COMMIT" else None
        if isinstance(pending, FileError) and not self.in_transaction:
            raise pending
        if type(pending) is ValueError and isinstance(pending.__cause__, FileError):
            self.rollback()
            raise pending.__cause__ from None
        return self.cursor().execute(sql, parameters)

    def executemany(self, sql: str, parameters: Any, /) -> sqlite3.Cursor:
        return self.cursor().executemany(sql, parameters)

    def executescript(self, script: str, /) -> sqlite3.Cursor:
        return self.cursor().executescript(script)
