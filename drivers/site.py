"""Open the pages of a built site in a real browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from playwright.sync_api import Browser, Page

LAPTOP, PHONE = 1360, 375  # widths, in pixels


@dataclass
class Reader:
    """One window, and all that has gone wrong in it."""

    page: Page
    address: str
    faults: list[str] = field(default_factory=list)

    def open(self, path: str) -> Page:
        """Go to a page, and wait until its diagrams are drawn."""
        self.page.goto(f"{self.address}/{path}")
        self.page.locator(".mermaid-diagram pre").first.wait_for(state="detached")
        return self.page


@contextmanager
def reading(
    browser: Browser, address: str, width: int = LAPTOP, theme: Literal["light", "dark"] = "light"
) -> Iterator[Reader]:
    """A window on the site at this address. A request for anything else is refused and noted."""
    size = {"width": width, "height": 900}
    with browser.new_context(viewport=size, color_scheme=theme) as window:
        reader = Reader(window.new_page(), address)
        page, note = reader.page, reader.faults.append
        window.route(
            lambda url: not url.startswith(f"{address}/"),
            lambda route: (note(f"asked for {route.request.url}"), route.abort()),
        )
        page.on("console", lambda line: line.type == "error" and note(f"logged {line.text}"))
        page.on("pageerror", lambda error: note(f"raised {error}"))
        page.on("response", lambda got: got.status >= 400 and note(f"{got.status} for {got.url}"))
        yield reader
