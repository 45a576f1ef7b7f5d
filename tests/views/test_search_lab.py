"""The search lab's scores, threshold and map."""

from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils import CourseError, StubEmbeddings, search_lab

PLACES = {"east": [2, 0], "north": [0, 1], "between": [3, 4], "nowhere": [0, 0]}


def compass(texts):
    return [PLACES[text] for text in texts]


def drawn(lab):
    return ElementTree.fromstring(lab.map.value.split("</svg>")[0] + "</svg>")


def test_scores_are_cosines_and_the_controls_change_what_is_kept():
    lab = search_lab(list(PLACES), {"compass": compass}, query="east", threshold=0.6)
    assert repr(lab.static()).splitlines()[1:] == [
        "compass keeps 2 of 4",
        "  1.00 kept: east",
        "  0.60 kept: between",
        "  0.00 dropped: north",
        "  0.00 dropped: nowhere",
    ]
    lines = len(drawn(lab).findall("path"))
    lab.threshold.value = 0.61
    assert "keeps 1 of 4" in lab.rankings.value
    assert len(drawn(lab).findall("path")) == lines - 1
    lab.query.value = "north"
    assert "0.80 kept" in lab.rankings.value


def scoring(score, threshold):
    places = {"query": [1, 0], "memory": [score, (1 - score**2) ** 0.5]}
    return search_lab(
        ["memory"], {"e": lambda texts: [*map(places.get, texts)]}, "query", threshold
    )


@pytest.mark.parametrize(
    ("score", "threshold", "line"),
    [
        (0.196, 0.2, "0.196 dropped"),
        (0.199999, 0.2, "0.199999 dropped"),
        (0.2, 0.2, "0.20 kept"),
        (0.204, 0.2, "0.20 kept"),
        (0.2041, 0.204, "0.204 kept"),
        (-0.001, 0, "-0.001 dropped"),
    ],
)
def test_a_score_near_the_threshold_is_judged_unrounded(score, threshold, line):
    assert repr(scoring(score, threshold).static()).endswith(f"  {line}: memory")


@given(st.integers(-900, 900), st.integers(-9999, 9999), st.integers(5, 10))
@settings(max_examples=60)
def test_the_numbers_on_show_agree_with_the_verdict(thousandths, step, scale):
    threshold = thousandths / 1000
    title, _, line = repr(scoring(threshold + step / 10**scale, threshold).static()).splitlines()
    shown, verdict, _ = line.split()
    assert float(title.split()[-1].rstrip(")")) == threshold
    assert (verdict == "kept:") == (step >= 0) == (float(shown) >= threshold)


def test_the_maps_alt_text_states_what_is_kept():
    lab = search_lab(list(PLACES), {'"c"': compass}, query="east", threshold=0.6)
    assert drawn(lab).get("aria-label") == (
        """A map of the memories around the query 'east', by "c". """
        "Kept, 2 of 4: east (1.00); between (0.60)."
    )


def test_one_embedders_failure_leaves_the_others_working():
    lab = search_lab(["east"], {"compass": compass, "stub": StubEmbeddings()}, query="up")
    assert "compass failed." in lab.rankings.value and "<b>stub</b>" in lab.rankings.value
    lab.query.value = "east"
    assert "failed" not in lab.rankings.value


@settings(max_examples=25)
@given(st.lists(st.text('ab<>&"$龟 ', max_size=60), min_size=1, max_size=6))
def test_the_map_has_a_dot_inside_the_frame_for_any_memory(texts):
    dots = drawn(search_lab(texts, {"stub": StubEmbeddings()}, query="ab")).findall("circle")
    assert sorted(dot.findtext("title") for dot in dots) == sorted(texts)
    assert all(0 < int(dot.get("cx")) < 800 and 0 < int(dot.get("cy")) < 340 for dot in dots)


@pytest.mark.parametrize(
    ("memories", "embedders", "cure"),
    [
        ([], {"c": compass}, "list of texts"),
        ("east", {"c": compass}, "list of texts"),
        (["east"] * 501, {"c": compass}, "up to 500"),
        (["east"], [compass], "Name each embedder"),
    ],
)
def test_bad_input_names_the_cure(memories, embedders, cure):
    with pytest.raises(CourseError, match=cure):
        search_lab(memories, embedders)
