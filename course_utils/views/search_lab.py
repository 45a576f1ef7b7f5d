"""One query against the same memories, embedder beside embedder."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np
from langgraph.store.base import ensure_embeddings

from course_utils.errors import CourseError
from course_utils.views.folding import fold, long_notice
from course_utils.views.live import Live, styled
from course_utils.views.markup import BODY, EDGES, GREY, MUTED, escape, muted
from course_utils.views.memory_map import memory_map
from course_utils.views.static import View

TOP = 5
PLACES = 12  # beyond these a float holds only noise, which would drop a text that equals the query
MOST_MEMORIES = 500
ABOUT_MAP = (
    "Lines lead to the memories that are kept. The map flattens each vector to two numbers, so "
    "trust the scores over the distances. Point at a dot to read it."
)


def search_lab(
    memories: Iterable[str] | Mapping[str, str],
    embedders: Mapping[str, Any],
    query: str = "",
    threshold: float = 0.2,
) -> "SearchLab":
    """Rank texts by cosine similarity to a query, with each of `{name: embeddings}`.

    An embedder is a LangChain `Embeddings`, or a function from texts to vectors.
    """
    texts = list(memories.values() if isinstance(memories, Mapping) else memories)
    if isinstance(memories, str) or not texts or not all(isinstance(each, str) for each in texts):
        raise CourseError('search_lab takes a list of texts, such as ["I like tea"].')
    if len(texts) > MOST_MEMORIES:
        raise CourseError(f"search_lab shows up to {MOST_MEMORIES} memories: pass a sample.")
    if not (
        isinstance(embedders, Mapping)
        and embedders
        and all(callable(each) or hasattr(each, "embed_query") for each in embedders.values())
    ):
        raise CourseError('Name each embedder, as in {"bundled": get_embeddings()}.')
    return SearchLab(texts, embedders, query, threshold)


class SearchLab(Live):
    def __init__(
        self, texts: list[str], embedders: Mapping[str, Any], query: str, threshold: float
    ) -> None:
        self.texts = texts
        self.embedders = {str(name): ensure_embeddings(each) for name, each in embedders.items()}
        self.vectors: dict[str, np.ndarray] = {}
        self.asked: dict[str, np.ndarray] = {}  # the query's vector
        self.errors: dict[str, Exception] = {}

        self.query = widgets.Text(
            query, description="Query", placeholder="Type and press Enter", continuous_update=False
        )
        self.threshold = widgets.FloatSlider(
            threshold,
            description="Threshold",
            min=min(threshold, 0),
            max=max(threshold, 1),
            step=0.01,
            readout_format=f".{_places(lambda shown: shown == threshold, threshold)}f",
        )
        names = list(self.embedders)
        self.mapped = widgets.Dropdown(description="Map by", options=names, value=names[-1])
        self.rankings, self.map = widgets.HTML(), widgets.HTML()
        self.query.observe(lambda _: self._embed(), "value")
        for control in (self.threshold, self.mapped):
            control.observe(lambda _: self._draw(), "value")
        bar = styled(widgets.HBox([self.query, self.threshold]), "mc-bar")
        body = styled(widgets.VBox([self.rankings, self.mapped, self.map]), "mc-body")
        super().__init__([bar, body], "mc-lab")
        self._embed()

    def static(self) -> View:
        # The map stays out: its signs and last digits differ between machines.
        threshold = format(self.threshold.value, self.threshold.readout_format)
        title = f"Query: {self.query.value} (threshold {threshold})"
        view = self._rankings()
        footer = muted("Run this cell to try your own query and see the map.")
        html = f"<div><b>{escape(title)}</b></div>{view.html}<div>{footer}</div>"
        return View(html, f"{title}\n{view.text}")

    def _embed(self) -> None:
        self.asked, self.errors = {}, {}
        query = self.query.value.strip()
        for name, embedder in self.embedders.items() if query else ():
            try:
                if name not in self.vectors:
                    self.vectors[name] = _unit(embedder.embed_documents(self.texts))
                asked = _unit([embedder.embed_query(query)])[0]
                if self.vectors[name].shape != (len(self.texts), len(asked)):
                    raise ValueError("Each text needs one vector, and all the same length.")
                self.asked[name] = asked
            except Exception as error:  # a learner's own embedder, or a service that is down
                self.errors[name] = error
        self._draw()

    def _draw(self) -> None:
        self.rankings.value = self._rankings().html
        name, self.map.value = self.mapped.value, ""
        if name in self.asked:
            kept = [(index, score) for index, score in self._ranked(name) if self._keeps(score)]
            scores = "; ".join(
                f"{self.texts[index]} ({self._shown(score)})" for index, score in kept
            )
            about = (
                f"A map of the memories around the query {self.query.value.strip()!r}, by {name}. "
                f"Kept, {len(kept)} of {len(self.texts)}: {scores or 'none'}."
            )
            linked = [index for index, _ in kept]
            picture = memory_map(self.texts, self.vectors[name], self.asked[name], linked, about)
            self.map.value = f"{picture}<div>{muted(ABOUT_MAP)}</div>"

    def _ranked(self, name: str) -> list[tuple[int, float]]:
        scores = (self.vectors[name] @ self.asked[name]).round(PLACES).tolist()
        return sorted(enumerate(scores), key=lambda pair: -pair[1])

    def _keeps(self, score: float) -> bool:
        return score >= round(self.threshold.value, PLACES)

    def _shown(self, score: float) -> str:
        """A score with as many decimals as it takes to show its side of the threshold."""
        places = _places(lambda shown: self._keeps(shown) == self._keeps(score), score)
        return f"{round(score, places) + 0:.{places}f}"  # adding 0 turns -0.0 into 0.0

    def _rankings(self) -> View:
        if not self.query.value.strip():
            return View(muted("Type a query."), "Type a query.")
        columns = [self._column(name) for name in self.embedders]
        cell = f'valign="top" style="{BODY};vertical-align:top;padding:0 14px 8px 0"'
        html = "".join(f"<td {cell}>{column.html}</td>" for column in columns)
        style = "width:100%;table-layout:fixed;font-size:inherit;margin:0"
        return View(
            f'<table style="{style}"><tr style="background:none">{html}</tr></table>',
            "\n".join(column.text for column in columns),
        )

    def _column(self, name: str) -> View:
        if error := self.errors.get(name):
            return long_notice(f"{name} failed.", f"{type(error).__name__}: {error}", "bad")
        ranked = self._ranked(name)
        summary = f"keeps {sum(self._keeps(score) for _, score in ranked)} of {len(ranked)}"
        summary += f"; top {TOP}:" if ranked[TOP:] else ""
        html, lines = f"<div><b>{escape(name)}</b> {muted(summary)}</div>", [f"{name} {summary}"]
        for index, score in ranked[:TOP]:
            text, kept = self.texts[index], self._keeps(score)
            verdict = f"{self._shown(score)} {'kept' if kept else 'dropped'}"
            html += (
                f'<div style="margin-top:7px;{"" if kept else MUTED}">{fold(text, longest=200)}'
                f'<div style="display:flex;align-items:center;gap:8px">{self._bar(score)}'
                f'<span style="min-width:7.4em;font-size:.92em;white-space:nowrap">{verdict}</span>'
                "</div></div>"
            )
            lines.append(f"  {verdict}: {text}")
        return View(html, "\n".join(lines))

    def _bar(self, score: float) -> str:
        """A bar from 0 to 1, with a tick at the threshold."""
        colour = EDGES["neutral"] if self._keeps(score) else "#9e9e9e"
        length, tick = (f"{max(0, round(each, 2)):.0%}" for each in (score, self.threshold.value))
        return (
            f'<div style="flex:1;position:relative;height:7px;background:{GREY}">'
            f'<div style="height:7px;width:{length};background:{colour}"></div>'
            f'<div style="position:absolute;top:-2px;left:{tick};height:11px;'
            'border-left:1px solid"></div></div>'
        )


def _places(is_true: Callable[[float], bool], number: float) -> int:
    """The fewest decimals, from two up, with which a number still tells the truth."""
    return next((places for places in range(2, PLACES) if is_true(round(number, places))), PLACES)


def _unit(vectors: Any) -> np.ndarray:
    """Vectors scaled to length 1. One that is all zeros stays so, and scores 0."""
    rows = np.nan_to_num(np.asarray(vectors, dtype=float))
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
