"""Charts as images with alt text. They need no kernel and no script."""

import html
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from io import BytesIO
from math import isfinite
from numbers import Real
from textwrap import fill
from typing import TYPE_CHECKING, Any

from course_utils.errors import CourseError
from course_utils.settings import is_sealed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # colour-blind safe
WIDTH, DPI = 7.0, 150


@dataclass(frozen=True, repr=False)
class Chart:
    png: bytes
    description: str  # the same on every run
    alt: str
    width: int

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        image = b64encode(self.png).decode("ascii")
        data = {"image/png": image}
        # JupyterLab ignores the alt text in an image's metadata, so the image goes into HTML too.
        # nbval compares HTML, and pixels and timings differ between runs, so a sealed run has none.
        if not is_sealed():
            data["text/html"] = (
                f'<img alt="{html.escape(self.alt)}" width="{self.width}" '
                f'src="data:image/png;base64,{image}">'
            )
        return data, {"image/png": {"width": self.width, "alt": self.alt}}

    def __repr__(self) -> str:
        return self.description


def show_figure(figure: "Figure", alt: str) -> Chart:
    """A Matplotlib figure, with the text that a screen reader says in its place."""
    if not (hasattr(figure, "savefig") and isinstance(alt, str) and alt.strip()):
        raise CourseError('show_figure takes a figure and a sentence, as in (figure, "Two bars").')
    return _chart(figure, "A figure.", alt)


def bar_chart(series: Mapping[str, Mapping[Any, float]], title: str = "", unit: str = "") -> Chart:
    """Bars grouped by label, one colour to a series: `{series: {label: value}}`."""
    if not _is_chartable(series):
        raise CourseError(
            'bar_chart takes numbers by series and label, such as {"with memory": {"Monday": 2}}.'
        )
    from matplotlib.figure import Figure  # without pyplot, no figure lingers or shows twice

    labels = list(dict.fromkeys(label for values in series.values() for label in values))
    height = 1.1 + len(labels) * (0.24 * len(series) + 0.16)
    figure = Figure(figsize=(WIDTH, height), facecolor="white", layout="constrained")
    axes = figure.subplots()
    thickness = 0.8 / len(series)
    for index, (name, values) in enumerate(series.items()):
        places = [labels.index(label) - 0.4 + thickness * (index + 0.5) for label in values]
        colour = COLOURS[index % len(COLOURS)]
        numbers = list(values.values())
        bars = axes.barh(places, numbers, thickness * 0.9, color=colour, label=_plain(name))
        axes.bar_label(bars, [_number(each) for each in numbers], padding=3, fontsize=9)
    axes.set_yticks(range(len(labels)), [fill(_plain(label), 32) for label in labels])
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel(_plain(unit))
    axes.spines[["top", "right"]].set_visible(False)
    if all(isinstance(each, int) for values in series.values() for each in values.values()):
        axes.locator_params(axis="x", integer=True)
    figure.suptitle(fill(_plain(title), 70), x=0.01, ha="left", fontweight="bold", fontsize=11)
    if len(series) > 1:
        figure.legend(loc="outside lower center", ncols=min(len(series), 3), frameon=False)
    # The values stay out of the text, which nbval compares: a chart is where timings may appear.
    heading = f"Bar chart: {title + '. ' if title else ''}"
    about = f"{', '.join(map(str, series))} by {', '.join(map(str, labels))}"
    sentences = [f"Unit: {unit}."] if unit else []
    for name, values in series.items():
        bars_said = "; ".join(f"{label}: {_number(each)}" for label, each in values.items())
        sentences.append(f"{name} ({bars_said}).")
    return _chart(figure, heading + about, heading + " ".join(sentences))


def _chart(figure: "Figure", description: str, alt: str) -> Chart:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=DPI, metadata={"Software": None})
    return Chart(image.getvalue(), description, alt, int(figure.get_figwidth() * 96))


def _is_chartable(series: Any) -> bool:
    return (
        isinstance(series, Mapping)
        and all(isinstance(values, Mapping) for values in series.values())
        and any(series.values())
        and all(
            isinstance(each, Real) and isfinite(each)
            for values in series.values()
            for each in values.values()
        )
    )


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _plain(text: object) -> str:
    return str(text).replace("$", r"\$")  # matplotlib reads $...$ as a formula
