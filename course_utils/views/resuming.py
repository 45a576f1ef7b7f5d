"""What a learner sees when the notebook is older than its kernel, and the one step that cures it.

The course's kernel loads this module as an IPython extension, so it imports little.
"""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from IPython.display import display

from course_utils.views.commands import RUN_TO_HERE
from course_utils.views.markup import box, code
from course_utils.views.static import View

# A widget dies with its kernel, and JupyterLab then shows an error or broken-link icons. An
# output of plain HTML outlives both, so one goes before each widget and takes its place.
NOTE = ".jp-OutputArea-child:has(.mc-asleep)"
AWAKE = ":is(.mc:not(.jupyter-widgets-disconnected), .jp-RenderedHTML)"
TAKE_ITS_PLACE = (
    f"{NOTE} .mc-asleep {{display:block !important}} "
    f"{NOTE}:has(+ * {AWAKE}), {NOTE} + :not(:has({AWAKE})) {{display:none}}"
)


def asleep() -> View:
    """Shown only in JupyterLab, and only while the widget after it is dead."""
    line = box(f"<b>Asleep.</b> The kernel that ran this cell has ended. {RUN_TO_HERE}", "neutral")
    return View(f'<style>{TAKE_ITS_PLACE}</style><div class="mc-asleep" hidden>{line}</div>', "")


def load_ipython_extension(shell: Any) -> None:
    shell.events.register("post_run_cell", _explain)


def _explain(result: Any) -> None:
    error = getattr(result, "error_in_exec", None)
    if isinstance(error, NameError) and error.name and _defined_above(error.name, result.info):
        cause = "comes from a cell above, which has not run since the kernel started."
        html = box(f"{code(error.name)} {cause} {RUN_TO_HERE}", "neutral")
        display(View(html, f"{error.name} {cause} Run the cells above, then this one."))


def _defined_above(name: str, running: Any) -> bool:
    """Going by the saved notebook. A mistyped name is in no cell, and gets no advice."""
    word = rf"\b{re.escape(name)}\b"
    defines = re.compile(
        rf"^(?:(?:async def|def|class) {word}|(?:\w+, )*{word}(?:, \w+)*(?::.*)? = "
        rf"|(?:from \S+ )?import (?:\([^)]*|.*){word})",
        re.MULTILINE,
    )
    with suppress(OSError, ValueError, KeyError):
        for cell in json.loads(Path(os.environ["JPY_SESSION_NAME"]).read_bytes())["cells"]:
            if cell.get("id") == running.cell_id:
                break
            if cell["cell_type"] == "code" and defines.search("".join(cell["source"])):
                return True
    return False
