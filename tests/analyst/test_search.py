"""Keyword search over the shipped documents and over other people's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils.analyst.documents import Document, read_documents
from course_utils.analyst.search import MAX_RESULTS, search

SHIPPED = read_documents()


def ids(query, documents=None):
    return [each.id for each in search(documents or SHIPPED.values(), query)]


@pytest.mark.parametrize("profile", [name for name in SHIPPED if name.endswith("/profile.md")])
def test_a_name_finds_that_company_alone_and_its_profile_first(profile):
    name = SHIPPED[profile].title.split(":")[0]
    assert ids(name) == ids(f" {name.upper()}? ") == [profile, profile.replace("profile", "update")]


@pytest.mark.parametrize(
    ("alias", "company"),
    [("kvr", "korvane-robotics"), ("Hullwright", "korvale-robotics")],
)
def test_an_alias_finds_the_profile(alias, company):
    assert ids(alias) == [f"{company}/profile.md"]


@pytest.mark.parametrize("query", ["Acme Robotics", "", "?!"])
def test_an_unknown_name_finds_nothing(query):
    assert ids(query) == []


@pytest.mark.parametrize(
    ("query", "found"),
    [("РОМАШКА", "ru.md"), ("星河", "zh.md"), ("zoe\u0308", "fr.md"), ("acme", "acme_call.txt")],
)
def test_any_script_and_the_file_name_are_searched(query, found):
    texts = {
        "ru.md": "Завод «Ромашка» делает чай.",
        "zh.md": "上海星河公司生产电池。",
        "fr.md": "Chez Zoë",
        "acme_call.txt": "They want a discount.",
    }
    assert ids(query, [Document(name, "", text) for name, text in texts.items()]) == [found]


@pytest.mark.parametrize(
    ("word", "text", "look_alike"),
    [("दाल", "दाल मिल खुली है", "दिल"), ("கிளி", "கிளி கடை", "கோளி"), ("ข้าว", "ร้านข้าวเปิดแล้ว", "ขาว")],
)
def test_marks_are_part_of_a_word(word, text, look_alike):
    documents = [Document("a.md", "", text), Document("b.md", "", look_alike)]
    assert ids(word, documents)[0] == "a.md"
    assert ids(word[:2], documents[1:]) == []


@pytest.mark.parametrize(
    "query", ["what risks does brindlemoor foods face", "Brindlemoor Foods founded employs people"]
)
def test_a_name_in_a_long_query_finds_that_company_alone(query):
    assert ids(query) == ["brindlemoor-foods/profile.md", "brindlemoor-foods/update.md"]


def test_results_are_capped():
    assert len(ids("founded")) == MAX_RESULTS


@given(st.text("aBßéЖж星7", min_size=1), st.text())
def test_a_document_is_found_by_a_word_in_it(word, rest):
    assert ids(word, [Document("a.md", "a", f"{word} {rest}")]) == ["a.md"]
