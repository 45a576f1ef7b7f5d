"""A page of the learner's server, `/next`, that leads to their next exercise as of that moment."""

from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.utils import url_path_join
from tornado.web import authenticated

from course_utils.outcome import Status
from course_utils.progress import next_exercise, read_progress
from course_utils.workspace.lab import lesson_to_open

PAGE = "/next"


def next_address(workspace: Path) -> str:
    """A lesson that has been begun opens at its next exercise, and any other at its top."""
    lesson = lesson_to_open(workspace)
    try:
        (workspace / "lessons" / lesson.file_name).stat()
    except OSError:
        return "/lab"
    progress = read_progress(workspace / "lessons")
    exercise = next_exercise(progress)
    begun = any(progress[each.id] is not Status.NOT_ATTEMPTED for each in lesson.exercises)
    place = (
        f"#cell-id={exercise.cell_id}"
        if exercise and begun and exercise in lesson.exercises
        else ""
    )
    return f"/lab/tree/lessons/{lesson.file_name}{place}"


class Landing(JupyterHandler):
    @authenticated
    def get(self) -> None:
        workspace = Path(self.settings["serverapp"].root_dir)
        self.redirect(url_path_join(self.base_url, next_address(workspace)))


def _load_jupyter_server_extension(server: Any) -> None:
    server.web_app.add_handlers(".*", [(url_path_join(server.base_url, PAGE), Landing)])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]
