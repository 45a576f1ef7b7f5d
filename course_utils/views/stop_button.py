"""A Stop button that is heard even while the kernel's own thread is stuck."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

CLICK = {"method": "custom", "content": {"event": "click"}}


class StopButton(widgets.Button):
    """`stop` is called once for each click, on any thread, and must not wait for anything."""

    def __init__(self, stop: Callable[[], None]) -> None:
        super().__init__(description="Stop", disabled=True)
        heard_early: list[object] = []
        # An async tool that loops without awaiting holds the thread that handles clicks. Before a
        # message is queued for that thread, ipykernel asks this hook, on another, where it goes.
        # The hook is private, but nothing public sees a message that early.
        comm: Any = self.comm
        route = getattr(comm, "_reply_subshell_for", None)  # None where there is no kernel

        def overhear(data: object, subshell: object) -> object:
            if data == CLICK:
                heard_early.append(data)
                stop()
            return route(data, subshell) if route else subshell

        comm._reply_subshell_for = overhear  # noqa: SLF001
        self.on_click(lambda _: heard_early.pop() if heard_early else stop())
