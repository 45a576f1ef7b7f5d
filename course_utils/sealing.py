"""Tell a run whose output must not depend on the machine or on its user's settings."""

import os

SEALED = "MEMORY_COURSE_SEALED"


def is_sealed() -> bool:
    """Whether this process belongs to a build, a validation or a grading run."""
    return os.environ.get(SEALED) == "1"
