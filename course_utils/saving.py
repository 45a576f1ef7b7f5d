"""Replace a file in one step, so that a reader, a kill or a full disk meets the old or the new."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty draft to write. It takes the file's place unless the block raises."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    draft.touch(mode=0o600 if private else 0o666)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
