"""`memory-course record`: run the lessons that play recordings, against real models."""

import io
from collections.abc import Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

from course_utils.authoring.running import new_notebook, run_cell, solution_code
from course_utils.authoring.source import read_source
from course_utils.authoring.taping import taping
from course_utils.errors import CourseError
from course_utils.settings import defaults_only


def record(root: Path, pairs: Sequence[str]) -> dict[str, int]:
    """Make each `NAME=MODEL`, and count its replies. Any other recording plays as it is."""
    choices = {}
    for pair in pairs:
        name, _, choices[name] = (part.strip() for part in pair.partition("="))
        if not choices[name]:
            raise CourseError(f"{pair!r} is not NAME=MODEL, such as my-model=local:FILE.gguf.")
    texts = {p: p.read_text(encoding="utf-8") for p in sorted(root.glob("solutions/source/*.py"))}
    users = {name: {p for p in texts if f'"{name}"' in texts[p]} for name in choices}
    if unused := [name for name in choices if not users[name]]:
        raise CourseError(f'No lesson in {root / "solutions" / "source"} plays "{unused[0]}".')
    with ExitStack() as stack:
        tapes = [stack.enter_context(taping(*choice)) for choice in choices.items()]
        # With no settings, the lessons ask for their recordings.
        with defaults_only(), redirect_stdout(io.StringIO()):
            for path in sorted(set().union(*users.values())):
                names = vars(new_notebook("recorded_notebook"))
                for code in solution_code(read_source(path)):
                    run_cell(code, names)
    return {tape.name: len(tape.entries) for tape in tapes}
