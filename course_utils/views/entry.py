"""A text field that sends what was typed."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from course_utils.views.background import running_loop


class Entry(widgets.Text):
    """A text field that hands over what was typed, and empties itself, on Enter."""

    # Sent key by key, the text can lag behind Enter. Sent whole, it comes just after Enter, or
    # earlier if the field lost the focus. So Enter arms the field, and the text may fire it.
    GRACE_SECONDS = 0.4
    value: Any

    def __init__(self, placeholder: str, receive: Callable[[str], None]) -> None:
        super().__init__(placeholder=placeholder, continuous_update=False)
        self._receive = receive
        self._armed = False
        self.on_msg(self._on_enter)
        self.observe(self._fire, "value")

    def submit(self, *_: object) -> None:
        text, self._armed = self.value.strip(), False
        self.value = ""
        if text:
            self._receive(text)

    def _on_enter(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        if content.get("event") == "submit":
            self._armed = True
            if self.value and (loop := running_loop()):
                loop.call_later(self.GRACE_SECONDS, self._fire)

    def _fire(self, *_: object) -> None:
        if self._armed:
            self.submit()
