"""Draw memories and a query on a plane, as SVG."""

import html
import unicodedata
from collections.abc import Sequence

import numpy as np

from course_utils.views.markup import EDGES

WIDTH, HEIGHT, MARGIN = 800, 340, 28
LABEL, LINE = 170, 14  # a label's greatest width, and its height
INK = "var(--jp-content-font-color1,#222)"
FAINT = "var(--jp-content-font-color2,#777)"

Box = tuple[float, float, float, float]


def memory_map(
    texts: Sequence[str], vectors: np.ndarray, query: np.ndarray, kept: Sequence[int], about: str
) -> str:
    """The memories along their two main directions, with lines from the query to those `kept`.

    `about` is what a screen reader says in its place.
    """
    *points, (qx, qy) = _flatten(vectors, query)
    taken: list[Box] = [(x - 5, y - 5, x + 5, y + 5) for x, y in (*points, (qx, qy))]
    lines, marks = "", _label("query", qx, qy, taken, f"fill:{INK};font-weight:bold")
    # Where labels would collide the matches get theirs first. Every dot has a tooltip.
    for index in dict.fromkeys([*kept, *range(len(texts))]):
        x, y = points[index]
        colour = EDGES["neutral"] if index in kept else FAINT
        if index in kept:
            lines += f'<path d="M{qx} {qy}L{x} {y}" style="stroke:{colour};opacity:.5"/>'
        marks += (
            f'<circle cx="{x}" cy="{y}" r="4.5" pointer-events="all" '
            f'style="stroke:{colour};fill:{colour if index in kept else "none"}">'
            f"<title>{html.escape(texts[index])}</title></circle>"
        )
        marks += _label(texts[index], x, y, taken, f"fill:{INK if index in kept else FAINT}")
    diamond = f'<path d="M{qx} {qy - 7}l7 7l-7 7l-7 -7z" style="fill:{EDGES["warn"]}"/>'
    return (
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{html.escape(about)}" '
        f'style="width:100%;max-width:960px;font-size:11px">{lines}{marks}{diamond}</svg>'
    )


def _flatten(vectors: np.ndarray, query: np.ndarray) -> list[list[int]]:
    """Places for the memories, then the query. The memories alone choose the directions."""
    centre = vectors.mean(axis=0)
    directions = np.linalg.svd(vectors - centre, full_matrices=False)[2][:2]
    flat = np.zeros((len(vectors) + 1, 2))
    flat[:, : len(directions)] = (np.vstack([vectors, query]) - centre) @ directions.T
    middle, span = (flat.max(axis=0) + flat.min(axis=0)) / 2, np.ptp(flat, axis=0)
    size = np.array([WIDTH, HEIGHT])
    places = size / 2 + (flat - middle) / np.maximum(span, 1e-6) * (size - 2 * MARGIN)
    return places.round().astype(int).tolist()


def _label(text: str, x: float, y: float, taken: list[Box], style: str) -> str:
    """A label on the first side of its dot where there is room."""
    shown, width = "", 0.0
    for letter in " ".join(text.split()):
        width += 11 if unicodedata.east_asian_width(letter) in "WF" else 5.8
        if width > LABEL:
            shown += "…"
            break
        shown += letter
    sides = [(9, -LINE / 2, "start"), (-9 - width, -LINE / 2, "end")]
    sides += [(-width / 2, -LINE - 6, "middle"), (-width / 2, 6, "middle")]
    sides += [(3, -LINE - 6, "start"), (3, 6, "start")]
    sides += [(-3 - width, -LINE - 6, "end"), (-3 - width, 6, "end")]
    for right, down, anchor in sides:
        left, top = x + right, y + down
        box = (left, top, left + width, top + LINE)
        if left >= 0 and box[2] <= WIDTH and not any(_overlap(box, other) for other in taken):
            taken.append(box)
            at = {"start": left, "middle": x, "end": box[2]}[anchor]
            return (
                f'<text x="{at:.0f}" y="{top + 11:.0f}" text-anchor="{anchor}" style="{style}">'
                f"{html.escape(shown)}</text>"
            )
    return ""


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
