"""A text field that sends what was typed on Enter, and at no other time.

Sent key by key, a field's text lags behind Enter. So this one sends its text whole, which the
browser does just after Enter, and also when the field loses the focus. The two look alike, and
only their timing tells them apart. In doubt, the text stays in the field.
"""

import time
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from course_utils.views.background import running_loop

SAME_KEY_SECONDS = 0.15  # by the browser's clock, so a busy kernel or a slow line does not count
GRACE_SECONDS = 0.4  # by the kernel's clock


class Entry(widgets.Text):
    """It hands over what was typed, and empties itself."""

    value: Any

    def __init__(self, placeholder: str, receive: Callable[[str], None]) -> None:
        super().__init__(placeholder=placeholder, continuous_update=False)
        self._receive = receive
        self._sent_at: float | None = None  # when the browser sent the message being handled
        self._enter_at: float | None = None  # the same, for an Enter that waits for its text
        self._text_came = -GRACE_SECONDS
        self.on_msg(self._on_enter)
        self.observe(self._on_text, "value")

    def submit(self, *_: object) -> None:
        text, self._enter_at = self.value.strip(), None
        self.value = ""
        if text:
            self._receive(text)

    def settle(self) -> None:
        """Stop waiting for newer text: if Enter was pressed, send what is there."""
        if self._enter_at is not None:
            self.submit()

    def _handle_msg(self, msg: dict[str, Any]) -> None:
        # A private method of ipywidgets: its public callbacks are not given the message's header.
        self._sent_at = msg["header"]["date"].timestamp()
        try:
            super()._handle_msg(msg)
        finally:
            self._sent_at = None

    def _on_enter(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        if content.get("event") == "submit":
            pressed = self._enter_at = self._sent_at or time.time()
            # Text that came when the field lost the focus is not sent again, unless it has changed.
            if self.value and (loop := running_loop()):
                loop.call_later(GRACE_SECONDS, self._expire, pressed)

    def _expire(self, pressed: float) -> None:
        if self._enter_at == pressed:  # and not a later Enter, whose text may be on its way
            self.submit()

    def _on_text(self, _change: object) -> None:
        if not self.value:
            return
        pressed, self._enter_at = self._enter_at, None
        # The browser holds a text back until the kernel has dealt with the one before.
        held_back = time.monotonic() - self._text_came < GRACE_SECONDS
        if pressed and (held_back or (self._sent_at or time.time()) - pressed < SAME_KEY_SECONDS):
            self.submit()
        self._text_came = time.monotonic()
