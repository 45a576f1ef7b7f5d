"""Vector distances for a Python whose `sqlite3` cannot load the sqlite-vec extension.

A second SQLite (pysqlite3) could load it, but `SqliteSaver` does not catch that one's errors, and
two copies of SQLite in one process break each other's file locks.
"""

import math
import sqlite3
from typing import Any

from course_utils.stores.sqlite_errors import ExplainingConnection


class VectorConnection(ExplainingConnection):
    """Answers `SqliteStore`'s request for sqlite-vec with the three functions that it calls."""

    def enable_load_extension(self, enable: bool, /) -> None:
        """There is nothing to switch on."""

    def load_extension(self, name: str, /, **options: Any) -> None:
        import numpy as np

        def cosine(left: bytes, right: bytes) -> float | None:
            a, b = np.frombuffer(left, "f"), np.frombuffer(right, "f")
            lengths = math.sqrt(float(a.dot(a)) * float(b.dot(b)))
            return 1 - float(a.dot(b)) / lengths if lengths else None

        def l1(left: bytes, right: bytes) -> float:
            return float(np.abs(np.frombuffer(left, "f") - np.frombuffer(right, "f")).sum())

        def l2(left: bytes, right: bytes) -> float:
            return float(np.linalg.norm(np.frombuffer(left, "f") - np.frombuffer(right, "f")))

        if "sqlite_vec" not in name:
            raise sqlite3.NotSupportedError("This Python's sqlite3 cannot load extensions.")
        for distance in (cosine, l1, l2):
            self.create_function(
                f"vec_distance_{distance.__name__}", 2, distance, deterministic=True
            )
