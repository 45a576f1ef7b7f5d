"""Running a check, and telling the learner what happened."""

import sys

from course_utils import learner_code, outcome, progress

__all__ = ["learner_code", "outcome", "progress"]  # their released import paths lead here

sys.modules.update({f"{__name__}.{name}": globals()[name] for name in __all__})
