import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import (
    BundledEmbeddings,
    CourseError,
    StubEmbeddings,
    get_embeddings,
    index_config,
    open_store,
)

PARAPHRASES = {
    "vehicle repair": "The car is at the mechanic",
    "physician appointment": "Seeing my doctor on Friday",
    "canine companion": "We adopted a dog",
    "holiday destination": "Planning a vacation trip to Peru",
    "earnings": "Her salary went up",
}


def nearest(embeddings, query, texts):
    return texts[
        np.argmax(np.array(embeddings.embed_documents(texts)) @ embeddings.embed_query(query))
    ]


def python(code, **variables):
    return subprocess.check_output([sys.executable, "-c", code], env=os.environ | variables)


@pytest.mark.parametrize("url", ["memory://", "sqlite:///memories.db"])
def test_a_store_finds_paraphrases_that_share_no_word(url):
    with open_store(url, index=index_config()) as store:
        for text in PARAPHRASES.values():
            store.put(("notes",), text, {"text": text, "noise": " ".join(PARAPHRASES)})
        for query, text in PARAPHRASES.items():
            assert not set(query.lower().split()) & set(text.lower().split())
            assert store.search(("notes",), query=query)[0].key == text


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("COLOR", ["colour", "hue", "shade"]),
        ("Москве", ["Москва", "Париж", "Берлин"]),
        ("绿茶", ["我喜欢喝绿茶", "我住在北京", "明天开会"]),
    ],
)
def test_the_stub_matches_spelling_in_any_script(query, texts):
    assert nearest(StubEmbeddings(), query, texts) == texts[0]


@pytest.mark.parametrize("embeddings", [StubEmbeddings(), BundledEmbeddings()], ids=repr)
@given(st.text())
def test_any_text_gets_a_vector_of_length_one(embeddings, text):
    vector = embeddings.embed_query(text)
    assert len(vector) == embeddings.dims
    assert math.hypot(*vector) == pytest.approx(1, abs=1e-3)


def test_the_stub_is_the_same_in_every_process():
    code = "import course_utils; print(course_utils.StubEmbeddings().embed_query('green tea'))"
    assert python(code, PYTHONHASHSEED="1") == python(code, PYTHONHASHSEED="2")


def test_the_bundled_model_leaves_logging_as_it_was():
    code = (
        "import logging, course_utils; course_utils.get_embeddings().embed_query('x');"
        "print(logging.root.level, logging.root.handlers)"
    )
    assert python(code).strip() == b"30 []"


def test_the_setting_chooses_the_embeddings(monkeypatch):
    assert get_embeddings() == BundledEmbeddings()
    monkeypatch.setenv("COURSE_EMBEDDINGS", "Stub")
    assert index_config("title")["embed"] == StubEmbeddings()
    assert index_config("title")["fields"] == ["title"]


def test_minilm_without_its_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setenv("COURSE_EMBEDDINGS", "minilm")
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(CourseError, match=r"minilm extra.* install .*fastembed=="):
        get_embeddings()


@pytest.mark.parametrize("fields", [[], [""], [3]])
def test_an_index_of_nothing_is_refused(fields):
    with pytest.raises(CourseError, match="fields must name"):
        index_config(fields)
