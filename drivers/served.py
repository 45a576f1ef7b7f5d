"""Run a command that serves the project, and talk to it with the project's own test client."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from course_utils.project.handle import acceptance

SERVE = (sys.executable, "-c", "from course_utils.cli import app; app()", "serve", "--port", "0")


@contextmanager
def served(folder: Path, command: Sequence[str] = SERVE, seconds: float = 130) -> Iterator[Any]:
    """A `Service` of the project's harness. `links` has the sign-in links that were printed."""
    service = acceptance("harness").Service(folder, folder)
    service.http.timeout = seconds
    variables = os.environ | {"SERVICE_SECRET": service.secret}
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            found = (re.match(r"(http://\S+)/#token=\S+", line.decode()) for line in process.stdout)
            links = filter(None, found)
            first, second = next(links), next(links)
            service.links, service.addresses[0] = [first[0], second[0]], first[1]
            yield service
        finally:
            service.__exit__()
            process.terminate()
