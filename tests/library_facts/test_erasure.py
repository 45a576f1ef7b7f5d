"""What lesson 12 says about where a user's words are kept, and what removes them."""

from contextlib import closing

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import PIIMiddleware, SummarizationMiddleware
from langgraph.checkpoint.sqlite import SqliteSaver

from course_utils import ScriptedChatModel, StubEmbeddings, connect_sqlite, open_store

WORDS = "demo-key-4242"
VACUUM, TRUNCATE = "VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"


@pytest.fixture
def saver(tmp_path):
    with closing(connect_sqlite(tmp_path / "threads.db")) as connection:
        connection.execute("PRAGMA secure_delete=OFF")
        yield SqliteSaver(connection)


def tell(saver, text, thread, user, middleware=()):
    """Say something, and return the messages that the model was sent."""
    model = ScriptedChatModel(replies=["Noted."])
    config = {"configurable": {"thread_id": thread}, "metadata": {"user_id": user}}
    agent = create_agent(model, middleware=middleware, checkpointer=saver)
    agent.invoke({"messages": [("user", text)]}, config)
    return model.requests[-1]


def test_a_checkpointer_gives_a_thread_to_whoever_names_it(saver):
    tell(saver, WORDS, "chat", "ana")
    assert tell(saver, "Hello.", "chat", "ben")[0].text == WORDS


def test_metadata_finds_exactly_one_users_threads(saver):
    for thread, user in [("1", "ana"), ("2", "ana"), ("3", "anabel"), ("4", "Ana")]:
        tell(saver, "Hello.", thread, user)
    found = saver.list(None, filter={"user_id": "ana"})
    assert {each.config["configurable"]["thread_id"] for each in found} == {"1", "2"}


def test_sqlite_saver_holds_its_lock_until_a_listing_ends(saver):
    tell(saver, "Hello.", "chat", "ana")
    assert all(saver.lock.locked() for _ in saver.list(None))
    assert not saver.lock.locked()


def test_pii_middleware_shields_the_model_but_not_the_first_checkpoints(saver):
    redact = PIIMiddleware("key", detector=r"demo-key-\d+")
    assert WORDS not in str(tell(saver, WORDS, "chat", "ana", [redact]))
    newest, *_, first = saver.list(None)
    assert WORDS in repr(first) and WORDS not in repr(newest)


def test_a_summary_is_filed_as_a_human_message(saver):
    writer = ScriptedChatModel(replies=[WORDS])
    summarise = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 1))
    tell(saver, "Hello.", "chat", "ana", [summarise])
    summary, *_ = tell(saver, "Hello again.", "chat", "ana", [summarise])
    assert summary.type == "human" and WORDS in summary.text


def test_older_checkpoints_keep_what_was_summarised_until_the_thread_is_deleted(saver):
    writer = ScriptedChatModel(replies=["A summary."])
    summarise = SummarizationMiddleware(writer, trigger=("messages", 3), keep=("messages", 1))
    for text in (WORDS, "Hello again."):
        tell(saver, text, "chat", "ana", [summarise])
    newest, *older = saver.list(None)
    assert WORDS not in repr(newest) and WORDS in repr(older)
    saver.delete_thread("chat")
    assert list(saver.list(None)) == []


@pytest.mark.parametrize(
    ("statements", "survives"),
    [([], True), ([VACUUM], True), ([TRUNCATE], True), ([VACUUM, TRUNCATE], False)],
)
def test_deleted_text_leaves_the_files_only_after_both_steps(saver, tmp_path, statements, survives):
    tell(saver, f"{WORDS} " * 50, "hers", "ana")
    tell(saver, "Hello.", "his", "ben")
    saver.delete_thread("hers")
    assert WORDS not in repr(list(saver.list(None)))
    for statement in statements:
        saver.conn.execute(statement).fetchall()
    files = [tmp_path / "threads.db", tmp_path / "threads.db-wal"]
    assert any(WORDS.encode() in file.read_bytes() for file in files) == survives


@pytest.mark.parametrize(("foreign_keys", "vectors"), [("ON", 0), ("OFF", 1)])
def test_a_vector_outlives_its_item_without_foreign_keys(tmp_path, foreign_keys, vectors):
    index = {"embed": StubEmbeddings(), "fields": ["text"]}
    with open_store(f"sqlite:///{tmp_path}/memory.db", index=index) as store:
        store.conn.execute(f"PRAGMA foreign_keys={foreign_keys}")
        store.put(("users", "ana"), "key", {"text": WORDS})
        store.delete(("users", "ana"), "key")
        assert store.conn.execute("SELECT count(*) FROM store_vectors").fetchone()[0] == vectors
