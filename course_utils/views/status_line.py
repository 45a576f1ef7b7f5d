"""A line of the caller's own in the playground, such as a count of paid calls."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable
from typing import Any

import ipywidgets as widgets

from course_utils.views.background import Worker, running_loop
from course_utils.views.failure import root_cause
from course_utils.views.folding import long_notice
from course_utils.views.live import styled
from course_utils.views.markup import box, escape
from course_utils.views.static import View


class StatusLine(widgets.HTML):
    value: Any

    def __init__(self, read: Callable[[], Any] | None, worker: Worker) -> None:
        super().__init__()
        styled(self, "mc-status" if read else "mc-hidden")
        self._read, self._worker = read, worker
        self.view = View("", "")

    def refresh(self) -> None:
        if self._read:
            self._show(self._read)

    def _show(self, read: Callable[[], Any]) -> None:
        try:
            text = read()
            if isawaitable(text) and running_loop():  # waiting here would block what it needs
                self._worker.start(lambda: self._show(lambda: self._worker.wait_for(_of(text))))
                return
            said = self._worker.wait_for(_of(text)) if isawaitable(text) else text
            self.view = View(box(f"<b>{escape(said)}</b>", "neutral"), f"[status] {said}\n")
        except Exception as error:
            cause = root_cause(error)
            shown = long_notice("The status failed.", f"{type(cause).__name__}: {cause}", "bad")
            self.view = View(shown.html, f"{shown.text}\n")
        self.value = self.view.html


async def _of(awaitable: Awaitable[Any]) -> Any:
    return await awaitable
