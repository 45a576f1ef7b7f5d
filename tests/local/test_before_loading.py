"""What is found out, and said, without running a model."""

import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from course_utils import CourseError, get_chat_model
from course_utils.local import limits
from course_utils.local.chat import local_chat_model
from course_utils.local.shelf import model_file
from course_utils.local.source import HubModel
from course_utils.local.status import describe
from course_utils.local.weights import inspect_weights
from course_utils.pasting import command
from tests.local.support import refusal, tiny_gguf

pytestmark = pytest.mark.usefixtures("own_cache")
ENTRIES = pytest.mark.parametrize("entry", [local_chat_model, describe])
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n"


@pytest.fixture
def model(tmp_path):
    return tiny_gguf(tmp_path / "tiny.gguf")


@pytest.fixture
def container(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CGROUP", tmp_path)
    return tmp_path


@ENTRIES
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: None, "There is no file"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: path.touch(), "not a model"),
        (lambda path: path.write_text("<html>Not found</html>"), "not a model"),
        (lambda path: path.write_text(POINTER), "lfs pull"),
        (lambda path: path.write_bytes(tiny_gguf(path).read_bytes()[:-1]), "cut short"),
        (lambda path: tiny_gguf(path, "clip"), "only reads images"),
        (lambda path: tiny_gguf(path, "bert", chats=False), "no chat template"),
        (lambda path: tiny_gguf(path, parts=3), "split model"),
    ],
)
def test_a_file_that_is_not_a_model_gets_a_sentence(entry, make, words, tmp_path):
    make(tmp_path / "my model.gguf")
    assert words in refusal(entry, "my model.gguf")


def test_a_folder_is_answered_with_the_model_in_it(model):
    assert f"name {model} instead" in refusal(describe, ".")


def test_a_file_is_refused_wherever_it_is_cut(model):
    whole = model.read_bytes()
    for length in range(4, len(whole), 3):
        model.write_bytes(whole[:length])
        assert "cut short" in refusal(inspect_weights, model)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(place=st.integers(4, 450), byte=st.sampled_from([0, 1, 6, 8, 9, 255]))
def test_a_damaged_header_never_gives_a_traceback(model, place, byte):
    data = bytearray(model.read_bytes())
    data[place] = byte
    model.with_name("damaged.gguf").write_bytes(data)
    with suppress(CourseError):
        assert inspect_weights(model.with_name("damaged.gguf")).size == len(data)


def test_memory_grows_with_the_context(model):
    layers, heads, width = 4, 2, 8
    needed = inspect_weights(model).memory_needed
    assert needed(1001) - needed(1000) == layers * heads * width * 2 * 2


@ENTRIES
def test_little_memory_gets_a_sentence(entry, model, container):
    (container / "memory.max").write_text("500000000\n")
    (container / "memory.stat").write_text("anon 400000000\nfile 90000000\n")
    assert "needs about 302 MB of memory and 100 MB is free" in refusal(entry, str(model))


def test_what_llama_cpp_cannot_load_gets_its_reason(tmp_path):
    pytest.importorskip("xllamacpp", exc_type=ImportError)  # a minimal Linux lacks libgomp
    tiny_gguf(tmp_path / "new.gguf", "from-the-future")
    assert "unknown model architecture: 'from-the-future'" in refusal(local_chat_model, "new.gguf")


def test_a_missing_system_library_is_named(model, monkeypatch, tmp_path):
    loader = "libgomp.so.1: cannot open shared object file: No such file or directory"
    (tmp_path / "xllamacpp.py").write_text(f"raise ImportError({loader!r})")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "needs the system library libgomp.so.1:" in refusal(local_chat_model, str(model))


def test_a_cache_that_cannot_be_written_gets_a_sentence(model, own_cache):
    own_cache.write_text("a file, where a folder should be")
    assert "needs to write in" in refusal(local_chat_model, str(model))


def test_a_missing_extra_is_named_before_any_download(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    monkeypatch.setenv("COURSE_MODEL", "Local")
    assert "xllamacpp==" in refusal(get_chat_model)
    assert "xllamacpp==" in refusal(describe, "")
    assert hub.requests == []


def test_describing_downloads_nothing(hub, model):
    hub.repos["acme/chat"] = {"a.gguf": model.read_bytes()}
    assert f"run `{command('model')}`" in refusal(describe, "acme/chat")
    assert hub.requests == []
    path = model_file(HubModel("acme/chat"))
    assert describe("acme/chat") == f"{path} (0 MB) is ready to load"


def test_threads_are_the_cores_that_may_really_be_used(container, monkeypatch):
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 8)
    monkeypatch.setattr("os.cpu_count", lambda: 16)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(16), raising=False)
    (container / "cpu.max").write_text("max 100000\n")
    assert limits.chosen_limits().threads == 8
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(6))
    assert limits.chosen_limits().threads == 6
    (container / "cpu.max").write_text("350000 100000\n")
    for asked, threads in [("", 3), ("2", 2), ("64", 3)]:
        monkeypatch.setenv("COURSE_LOCAL_THREADS", asked)
        assert limits.chosen_limits().threads == threads


@pytest.mark.parametrize("name", ["COURSE_LOCAL_THREADS", "COURSE_LOCAL_CONTEXT"])
@pytest.mark.parametrize("value", ["0", "-1", "two", "8k"])
def test_a_limit_that_is_no_number_is_named(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    assert name in refusal(limits.chosen_limits)
