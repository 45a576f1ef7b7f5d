"""Make a recording: put each request to a real model, and keep its reply."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from typing import Any
from unittest.mock import patch

from course_utils.embeddings import multilingual
from course_utils.embeddings.choice import get_embeddings
from course_utils.errors import CourseError
from course_utils.live.options import model_options
from course_utils.live.providers import split_choice
from course_utils.local.limits import REPLY_TOKENS
from course_utils.local.shelf import model_file
from course_utils.local.source import Server, selected_source
from course_utils.models.choice import get_chat_model
from course_utils.recordings.recording import (
    Recording,
    Request,
    being_made,
    digest,
    read_recording,
    recorded_names,
)


@dataclass
class Taping(Recording):
    real: Any = None
    earlier: dict[str, dict[str, Any]] = field(default_factory=dict)  # of the very same model

    def reply(self, request: Request, to: str, ask: Callable[[Any], Any]) -> Any:
        key = digest(request)
        if key not in self.entries:
            self.entries[key] = self.earlier.get(key) or {"to": to, "reply": ask(self.real)}
        return self.entries[key]["reply"]


@contextmanager
def taping(name: str, choice: str) -> Iterator[Taping]:
    """Within the block, players of `name` ask the model `choice`. The file is written at its end.

    `choice` is a value of COURSE_MODEL, or `multilingual` for those embeddings.
    """
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise CourseError(f"{name!r} cannot name a file: use letters, digits, dots and hyphens.")
    real, about = _embeddings() if choice == "multilingual" else _chat_model(choice)
    tape = being_made[name] = Taping(name, about | {"date": str(date.today())}, real=real)
    if name in recorded_names() and about.items() <= read_recording(name).about.items():
        tape.earlier = read_recording(name).entries
    try:
        yield tape
    except BaseException:
        if tape.earlier or name not in recorded_names():  # the next try carries on from here
            tape.entries = tape.earlier | tape.entries
        else:
            tape.entries = {}
        raise
    finally:
        del being_made[name]
        if tape.entries:
            tape.write()
            read_recording.cache_clear()


def _embeddings() -> tuple[Any, dict[str, Any]]:
    with patch.dict(os.environ, COURSE_EMBEDDINGS="multilingual"):
        return get_embeddings(), {"model": multilingual.MODEL, "version": multilingual.REVISION}


def _chat_model(choice: str) -> tuple[Any, dict[str, Any]]:
    with patch.dict(os.environ, COURSE_MODEL=choice):
        real = get_chat_model()
    if not (label := (real.metadata or {}).get("course_model")):
        raise CourseError(f"{choice!r} is not a real model: name one, such as local:FILE.gguf.")
    settings = {"temperature": getattr(real, "temperature", None), **model_options()}
    about = {"model": label, "version": "as served on that date", "settings": settings}
    provider, text = split_choice(choice)
    if provider == "local" and not isinstance(source := selected_source(text), Server):
        with model_file(source).open("rb") as file:
            about["version"] = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
        settings |= {"max_tokens": REPLY_TOKENS, "engine": f"xllamacpp {version('xllamacpp')}"}
    return real, about
