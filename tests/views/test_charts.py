"""Charts, and their alt text."""

from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from course_utils import CourseError, bar_chart
from course_utils.settings import SEALED
from course_utils.views.charts import show_figure


def chart(value):
    return bar_chart({"with": {"$a^$": value}, "without": {"$a^$": 4, '"<b>': 0.5}}, "Calls", "s")


def image(picture):
    return ElementTree.fromstring(picture._repr_mimebundle_()[0]["text/html"] + "</img>")


def test_the_alt_text_states_every_value():
    said = 'Bar chart: Calls. Unit: s. with ($a^$: 1). without ($a^$: 4; "<b>: 0.5).'
    data, metadata = chart(1)._repr_mimebundle_()
    assert image(chart(1)).get("alt") == metadata["image/png"]["alt"] == said
    assert image(chart(1)).get("src") == f"data:image/png;base64,{data['image/png']}"


def test_values_change_the_image_but_not_what_nbval_compares(monkeypatch):
    monkeypatch.setenv(SEALED, "1")
    one, other = chart(1), chart(2)
    assert one.png.startswith(b"\x89PNG")
    assert one.png == chart(1).png != other.png
    assert list(one._repr_mimebundle_()[0]) == ["image/png"]
    assert repr(one) == repr(other) == 'Bar chart: Calls. with, without by $a^$, "<b>'


def test_any_figure_can_be_given_alt_text():
    assert image(show_figure(Figure(), "Two arrows.")).get("alt") == "Two arrows."
    with pytest.raises(CourseError, match="a figure and a sentence"):
        show_figure(Figure(), " ")


@pytest.mark.parametrize(
    "series", [{}, {"a": 1}, {"a": {}}, {"a": {"b": "2"}}, {"a": {"b": 1e999}}]
)
def test_what_cannot_be_drawn_is_refused(series):
    with pytest.raises(CourseError, match="numbers by series and label"):
        bar_chart(series)
