"""The multilingual embeddings: their download anywhere, and in CI the real model."""

import errno
import math
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from benchmarks.multilingual import SHIPPED, places, read_pairs
from course_utils import CourseError, index_config, open_store
from course_utils.embeddings import multilingual
from course_utils.embeddings.multilingual import FILES, MODEL, REVISION, MultilingualEmbeddings

needs_model = pytest.mark.skipif(
    not os.environ.get("CI"), reason=f"downloads {multilingual.SIZE}: set CI=true to run it"
)

# Every 96th number of the unit vector from sentence-transformers 6.3.0 on PyTorch 2.13.0.
REFERENCE = {
    "I keep bees.": [-0.00371, 0.02058, 0.02684, 0.04949],
    "Я развожу пчёл.": [0.00589, 0.0333, 0.03462, 0.05448],
    "我养蜜蜂。": [-0.01174, 0.01039, 0.01468, 0.0243],
    "": [0.05572, 0.02239, -0.0015, 0.00354],
    "Пчёлы собирают мёд. " * 100: [0.01421, -0.02441, 0.07003, -0.06353],
}


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    """A machine on which the model has been neither downloaded nor loaded."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    multilingual._model.cache_clear()
    return tmp_path


@pytest.fixture
def dead_hub():
    """The address of a port that is ours and refuses connections."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


def embed_in_a_new_process(**variables):
    code = (
        "from course_utils.embeddings.multilingual import MultilingualEmbeddings;"
        "print(len(MultilingualEmbeddings().embed_query('tea')))"
    )
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | variables, capture_output=True, text=True
    )


def test_without_its_extra_it_says_how_to_install_it(empty_cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(CourseError, match=r"multilingual extra.* install .*safetensors=="):
        MultilingualEmbeddings()


def test_with_no_network_it_says_to_go_online_and_logs_no_retries(dead_hub, tmp_path):
    result = embed_in_a_new_process(HF_ENDPOINT=dead_hub, HF_HUB_CACHE=str(tmp_path))
    said = result.stderr.splitlines()
    assert said[0].startswith("Traceback")
    assert said[-1].endswith(f"from {dead_hub}: go online once, or remove the setting.")


@pytest.mark.parametrize("number", [errno.ENOSPC, errno.EACCES])
def test_it_states_the_size_and_does_not_blame_a_full_or_closed_disk_on_the_network(
    empty_cache, monkeypatch, capsys, number
):
    refuse = Mock(side_effect=OSError(number, os.strerror(number)))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", refuse)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", Mock())
    with pytest.raises(CourseError, match="could not write to") as caught:
        MultilingualEmbeddings()
    assert str(empty_cache) in str(caught.value)
    assert "480 MB" in capsys.readouterr().err


def test_a_damaged_download_names_the_folder_to_delete(empty_cache):
    folder = empty_cache / f"models--{MODEL.replace('/', '--')}"
    snapshot = folder / "snapshots" / REVISION
    snapshot.mkdir(parents=True)
    for name in FILES:
        (snapshot / name).write_text("<html>Sign in to use this network</html>")
    with pytest.raises(CourseError) as caught:
        MultilingualEmbeddings()
    assert f"delete {folder} to" in str(caught.value)


@needs_model
def test_the_vectors_are_those_of_the_reference_implementation():
    vectors = MultilingualEmbeddings().embed_documents(list(REFERENCE))
    for vector, expected in zip(vectors, REFERENCE.values(), strict=True):
        assert vector[::96] == pytest.approx(expected, abs=2e-5)


@needs_model
@settings(max_examples=25)
@given(st.text())
@example("蜂蜜" * 500_000)
def test_any_text_gets_a_vector_of_length_one(text):
    vector = MultilingualEmbeddings().embed_query(text)
    assert len(vector) == MultilingualEmbeddings.dims
    assert math.hypot(*vector) == pytest.approx(1, abs=1e-3)


@needs_model
def test_threads_load_the_model_once_and_get_the_vectors_of_a_batch(monkeypatch):
    monkeypatch.setattr(multilingual, "_files", Mock(wraps=multilingual._files))
    multilingual._model.cache_clear()
    texts = list(REFERENCE) * 2
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(lambda text: MultilingualEmbeddings().embed_query(text), texts))
    assert multilingual._files.call_count == 1
    assert vectors == [
        pytest.approx(each, abs=1e-6) for each in MultilingualEmbeddings().embed_documents(texts)
    ]


@needs_model
def test_once_downloaded_it_needs_no_network_and_says_nothing(dead_hub):
    MultilingualEmbeddings()
    result = embed_in_a_new_process(HF_ENDPOINT=dead_hub)
    assert (result.stdout.strip(), result.stderr) == ("384", "")


@needs_model
@pytest.mark.parametrize("language", ["Russian", "Chinese"])
def test_a_store_finds_18_of_20_memories_in_the_top_three(monkeypatch, language):
    monkeypatch.setenv("COURSE_EMBEDDINGS", "multilingual")
    with open_store("sqlite:///memories.db", index=index_config()) as store:
        found = places(store, read_pairs(SHIPPED)[language], "question")
    assert len(found) == 20
    assert found.count(None) <= 2
