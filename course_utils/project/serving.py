"""Run the service with the course's own model settings."""

import secrets
import sys
from pathlib import Path

from course_utils.embeddings.choice import get_embeddings
from course_utils.errors import CourseError
from course_utils.models.choice import get_chat_model
from course_utils.pasting import command
from course_utils.project.template import is_project, source
from course_utils.settings import setting
from course_utils.views.model_names import name_of


def serve(project: Path | None, port: int, data: Path) -> None:
    """A learner's project, or else the finished one. It never uses DATABASE_URL."""
    if project and not is_project(project):
        fresh = project / "my-service" if project.is_dir() else project
        raise CourseError(
            f"{project} is not a project: name yours, or make one with `{command('new', fresh)}`."
        )
    sys.path.insert(0, str((project or source()).resolve()))
    from assistant import running
    from assistant.app import create_app
    from assistant.settings import Settings, SetupError

    try:
        settings = Settings(setting("SERVICE_SECRET") or secrets.token_urlsafe(32), data)
        model = get_chat_model()
        label = name_of(model)
        model.metadata = (model.metadata or {}) | {"label": label}
        print(f"Model: {label}\nData: {data.resolve()}")
        running.serve(create_app(model, get_embeddings(), settings), settings.secret, port)
    except SetupError as error:
        raise CourseError(str(error)) from None
