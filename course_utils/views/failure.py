"""Show code that is meant to fail, without a traceback and without stopping Run All."""

from collections.abc import Iterator
from contextlib import contextmanager

from IPython.display import display

from course_utils.views.folding import long_notice
from course_utils.views.notice import notice


@contextmanager
def expect_error() -> Iterator[None]:
    """Run a block and show the error that ends it, or say that there was none."""
    try:
        yield
    except Exception as error:
        cause = root_cause(error)
        display(long_notice(f"{type(cause).__name__}:", str(cause) or "(no message)", "bad"))
        del cause  # its traceback holds this frame, so whatever failed would stay alive
    else:
        display(notice("Nothing failed.", "This code was expected to raise an error.", "warn"))


def root_cause(error: BaseException) -> BaseException:
    """The first real error inside the groups that async libraries wrap around one."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
