"""What `open_store` promises on every backend, and how it refuses a URL."""

import sys
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from course_utils import CourseError, StubEmbeddings, index_config, open_store
from tests.support.servers import new_database, unanswering_port

ANA = ("users", "u01")
STUB = {"embed": StubEmbeddings(), "dims": 256, "fields": ["text"]}
DURABLE = ["sqlite", "postgres", "redis"]
every_backend = pytest.mark.parametrize("url", ["memory", *DURABLE], indirect=True)
durable = pytest.mark.parametrize("url", DURABLE, indirect=True)


@pytest.fixture
def url(request, tmp_path):
    with new_database(request.param, tmp_path) as url:
        yield url


def fill(url, index):
    with open_store(url, index=index) as store:
        store.put(ANA, "pet", {"text": "My dog is called Rex"})
        store.put(ANA, "job", {"text": "I work as a nurse"})


def best(url, index, query):
    with open_store(url, index=index) as store:
        return store.search(ANA, query=query)[0].key


def refusal(url, index=None):
    """The message, once the whole traceback is known not to show the password."""
    with pytest.raises(CourseError) as caught, open_store(url, index=index):
        pass
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@every_backend
def test_yields_the_librarys_own_store_with_nothing_in_it(url):
    with open_store(url, index=STUB) as store:
        assert type(store).__module__.startswith("langgraph.store.")
        assert store.search(()) == store.list_namespaces() == []
        store.put(ANA, "name", {"text": "Зоя 李"})
        assert store.get(ANA, "name").value == {"text": "Зоя 李"}
        assert store.list_namespaces() == [ANA]
        store.delete(ANA, "name")
        assert store.get(ANA, "name") is None


@every_backend
@pytest.mark.parametrize("fields", [{"fields": ["text"]}, {"text_fields": "text"}])
def test_only_the_named_field_is_embedded(url, fields):
    with open_store(url, index={"embed": StubEmbeddings(), **fields}) as store:
        store.put(ANA, "a", {"text": "green tea", "noise": "quite unrelated words"})
        assert store.search(ANA, query="green tea")[0].score == pytest.approx(1, abs=1e-4)


@every_backend
def test_an_error_in_the_body_passes_through(url):
    with pytest.raises(ImportError, match="mine"), open_store(url):
        raise ImportError("mine")


@durable
def test_a_paraphrase_is_found_after_reopening(url):
    fill(url, index_config())
    assert best(url, index_config(), "puppy") == "pet"
    assert best(url, index_config(), "hospital") == "job"


@durable
@pytest.mark.parametrize(
    ("dims", "cause"), [(256, "same length but other meanings"), (64, "256 dimensions, not 64")]
)
def test_another_embedder_is_refused_and_the_first_still_works(url, dims, cause):
    fill(url, index_config())
    message = refusal(url, {"embed": StubEmbeddings(dims), "dims": dims, "fields": ["text"]})
    assert "another embedder" in message and cause in message
    assert best(url, index_config(), "puppy") == "pet"


@durable
@pytest.mark.parametrize("field", ["$", "tags[*]", "about.city", "about.*"])
def test_the_embedder_is_recognised_through_any_field_path(url, field):
    index = {**STUB, "fields": [field]}
    with open_store(url, index=index) as store:
        store.put(ANA, "a", {"tags": ["tea", "chess"], "about": {"street": "Main", "city": "Oslo"}})
    assert best(url, index, "tea") == "a"
    assert "another embedder" in refusal(url, index_config())


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_an_item_changed_without_embedding_does_not_lock_its_embedder_out(url):
    with open_store(url, index=STUB) as store:
        store.put(ANA, "a", {"text": "first words"})
        store.put(ANA, "a", {"text": "something else entirely"}, index=False)
    with open_store(url, index=STUB) as store:
        assert store.get(ANA, "a")


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
def test_without_its_index_a_database_reads_and_deletes_but_keeps_its_vectors_true(url):
    fill(url, STUB)
    with open_store(url) as store:
        with pytest.raises(CourseError, match="opened with no index"):
            store.put(ANA, "pet", {"text": "I have a cat"})
        with pytest.raises(CourseError, match="opened with no index"):
            store.search(ANA, query="dog")
        assert store.get(ANA, "pet").value == {"text": "My dog is called Rex"}
        store.put(ANA, "settings", {"theme": "dark"})
        store.delete(ANA, "job")
        assert {item.key for item in store.search(ANA)} == {"pet", "settings"}
    assert best(url, STUB, "dog") == "pet"


@pytest.mark.parametrize("url", ["redis"], indirect=True)
def test_a_redis_with_vectors_needs_its_index(url):
    fill(url, STUB)
    assert "pass the index=" in refusal(url)


@durable
def test_an_index_can_be_added_later(url):
    fill(url, None)
    fill(url, STUB)
    assert best(url, STUB, "nurse") == "job"


@pytest.mark.parametrize(
    ("index", "cure"),
    [({**STUB, "dims": 1536}, 'set "dims" to 256'), ({}, "index_config"), (True, "index_config")],
)
def test_a_bad_index_is_refused_before_a_file_is_made(tmp_path, index, cure):
    assert cure in refusal("sqlite:///new.db", index)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("bad", "cure"),
    [
        ("mysql://me:hunter2@127.0.0.1/db", "mysql:// is not known: use memory://, sqlite:///"),
        ("memory.db", "starts with a scheme"),
        ("password=hunter2", "starts with a scheme"),
        (None, "starts with a scheme"),
        ("memory://notes", "use sqlite:///PATH"),
        ("sqlite://memory.db", "three slashes"),
        ("sqlite:///", "three slashes"),
        ("postgresql://me:a@hunter2@127.0.0.1:PORT/db", "%40"),
        ("redis://:hunter2/x@127.0.0.1:PORT", "%2F"),
        ("postgresql://me:hunter2%zz@127.0.0.1:PORT/db", "cannot be read"),
        ("redis://:hunter2@127.0.0.1:port", "cannot be read"),
        ("redis://:hunter2@127.0.0.1:PORT?colour=red", "cannot be read"),
        ("redis://:hunter2@127.0.0.1:PORT/3", "only database 0"),
        ("postgres://me:hunter2@127.0.0.1:PORT/db", "Postgres is not answering"),
        ("redis://:hunter2@127.0.0.1:PORT", "Redis is not answering"),
    ],
)
def test_a_bad_url_gets_its_cure(bad, cure):
    with unanswering_port(listening=False) as port:
        assert cure in refusal(bad and bad.replace("PORT", str(port)))


@pytest.mark.parametrize(
    ("scheme", "limit"), [("postgres", "CONNECT_SECONDS"), ("redis", "ANSWER_SECONDS")]
)
def test_a_server_that_never_answers_is_given_up_on(monkeypatch, scheme, limit):
    monkeypatch.setattr(f"course_utils.stores.{scheme}.{limit}", 1)
    with unanswering_port(listening=True) as port:
        assert "not answering" in refusal(f"{scheme}://127.0.0.1:{port}")


@pytest.mark.parametrize(("extra", "package"), [("postgres", "psycopg"), ("redis", "redis")])
def test_a_missing_extra_is_named(monkeypatch, extra, package):
    monkeypatch.delitem(sys.modules, f"course_utils.stores.{extra}", raising=False)
    monkeypatch.setitem(sys.modules, package, None)
    with unanswering_port(listening=False) as port:
        assert f"langgraph-checkpoint-{extra}==" in refusal(f"{extra}://127.0.0.1:{port}")


def test_case_and_spaces_around_a_url_do_not_matter(tmp_path):
    with open_store(" SQLite:///моя память #%20.db\r\n"):
        assert (tmp_path / "моя память #%20.db").exists()


@given(st.text().filter(lambda text: "://" not in text))
def test_text_with_no_scheme_is_refused_without_being_repeated(text):
    assert refusal(text) == refusal("")
