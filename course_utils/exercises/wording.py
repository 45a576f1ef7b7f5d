"""Judge a tool's reply whose wording the task leaves to the learner."""

import re

from course_utils.checking.spec import Wrong
from course_utils.checking.trials import shown

# What a model is told when a tool returns None, a bool or an empty container.
NO_WORDS = re.compile(r"[\W\d_]*(?:null|None|true|false)?[\W\d_]*")


def require_words(reply: str, tried: str, wanted: str) -> None:
    if NO_WORDS.fullmatch(reply):
        raise Wrong(f"{tried} The model would be told {shown(reply)}. Return {wanted}.")
