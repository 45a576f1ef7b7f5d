"""What the widgets share: a static view for readers with no kernel, and styles."""

from collections.abc import Callable, Generator, Sequence
from importlib.resources import files
from typing import Any, Self

import ipywidgets as widgets
from IPython.display import display

from course_utils.views.background import Worker
from course_utils.views.resuming import asleep
from course_utils.views.static import View

STYLE = files("course_utils.views").joinpath("widgets.css").read_text(encoding="utf-8")


class Live(widgets.VBox):
    """A widget that also shows itself as plain HTML and text. Awaiting it waits for its work."""

    def __init__(
        self, parts: Sequence[widgets.Widget], kind: str, worker: Worker | None = None
    ) -> None:
        style = styled(widgets.HTML(f"<style>{STYLE}</style>"), "mc-hidden")
        super().__init__([style, *parts])
        styled(self, "mc", kind)
        self.worker = worker or Worker()

    def static(self) -> View:
        raise NotImplementedError

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        view = self.static()
        fallback = {"text/html": view._repr_html_(), "text/plain": repr(view)}
        return super()._repr_mimebundle_(**kwargs) | fallback

    def _ipython_display_(self) -> None:
        display(asleep())
        display(self._repr_mimebundle_(), raw=True)

    def __await__(self) -> Generator[Any, None, Self]:
        yield from self.worker.finished().__await__()
        return self


def styled(widget: Any, *classes: str) -> Any:
    for name in classes:
        widget.add_class(name)
    return widget


def button(label: str, action: Callable[[], object], **traits: Any) -> widgets.Button:
    made = widgets.Button(description=label, **traits)
    made.on_click(lambda _: action())
    return made
