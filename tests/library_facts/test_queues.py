"""What lesson 16 says about hooks, batches, copied threads and DBOS without showing it."""

import asyncio
import re
import subprocess
import sys
import threading

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import after_agent, dynamic_prompt
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.store.base import PutOp
from langgraph.store.sqlite.aio import AsyncSqliteStore

from course_utils import ScriptedChatModel, StubEmbeddings, open_store
from course_utils.authoring.running import source_of

HELLO = {"messages": [("user", "Hello.")]}
ANA = ("users", "ana", "memories")


def agent_with(*hooks, **parts):
    return create_agent(ScriptedChatModel(replies=["Noted."]), middleware=hooks, **parts)


def test_sync_hooks_run_on_the_event_loops_own_thread():
    threads = []

    @dynamic_prompt
    def reading(request):
        threads.append(threading.current_thread())
        return "Be brief."

    @after_agent
    def writing(state, runtime):
        threads.append(threading.current_thread())

    asyncio.run(agent_with(reading, writing).ainvoke(HELLO))
    assert threads == [threading.current_thread()] * 2


def test_invoke_refuses_a_hook_that_is_only_async():
    @after_agent
    async def writing(state, runtime):
        pass

    with pytest.raises(TypeError, match="No synchronous function"):
        agent_with(writing).invoke(HELLO)


def test_an_async_store_takes_sync_calls_only_from_another_thread():
    @dynamic_prompt
    def blocking(request):
        return str(request.runtime.store.search(ANA))

    @dynamic_prompt
    async def awaiting(request):
        return str(await request.runtime.store.asearch(ANA))

    async def main():
        async with AsyncSqliteStore.from_conn_string(":memory:") as store:
            await store.setup()
            await asyncio.to_thread(store.batch, [PutOp(ANA, "home", {"text": "Oslo"})])
            assert len(await asyncio.to_thread(store.search, ANA)) == 1
            await agent_with(awaiting, store=store).ainvoke(HELLO)
            with pytest.raises(asyncio.InvalidStateError):
                await agent_with(blocking, store=store).ainvoke(HELLO)

    asyncio.run(main())


@pytest.mark.parametrize("url", ["memory://", "sqlite:///:memory:"])
def test_a_batch_whose_embedding_fails_deletes_nothing(url):
    class Failing(StubEmbeddings):
        def embed_documents(self, texts):
            if "Oslo" in texts:
                raise ConnectionError
            return super().embed_documents(texts)

    with open_store(url, index={"embed": Failing(), "dims": 256, "fields": ["text"]}) as store:
        store.put(ANA, "old", {"text": "Lisbon"})
        with pytest.raises(ConnectionError):
            store.batch([PutOp(ANA, "old", None), PutOp(ANA, "new", {"text": "Oslo"})])
        assert [item.key for item in store.search(ANA)] == ["old"]


def test_a_conversation_goes_on_in_a_thread_that_update_state_began():
    agent = agent_with(checkpointer=InMemorySaver())
    old, new = ({"configurable": {"thread_id": id}} for id in ("old", "new"))
    agent.update_state(new, agent.invoke(HELLO, old))
    agent.checkpointer.delete_thread("old")
    assert len(list(agent.get_state_history(new))) == 1
    assert [m.text for m in agent.invoke(HELLO, new)["messages"]] == ["Hello.", "Noted."] * 2


DIES = """
import os
store = None
def catch_up(store, user):
    os._exit(9)  # as after kill -9, nothing is cleaned up
"""
# Two jobs run at once, and `print` writes a line in pieces, so each line is one `os.write`.
WORKS = r"""
import os
store = None
def catch_up(store, user):
    os.write(1, f"caught up {user}\n".encode())
"""
REPORT = r"""
for each in DBOS.list_workflows():
    DBOS.retrieve_workflow(each.workflow_id).get_result(polling_interval_sec=0.05)
    os.write(1, f"kept {each.input['args'][0]}\n".encode())
DBOS.destroy()
"""


def test_the_lessons_dbos_script_reruns_an_interrupted_job_and_keeps_its_arguments(tmp_path):
    prose = "\n".join(cell.source for cell in source_of("16").cells)
    (script,) = re.findall(r"```python\n(from dbos .*?)```", prose, flags=re.DOTALL)

    def run(code):
        (tmp_path / "script.py").write_text(code, encoding="utf-8")
        command = [sys.executable, "script.py"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    died = run(DIES + script)
    assert died.returncode == 9, died.stderr
    again = run(WORKS + script.replace('"ana"', '"ben"').replace("DBOS.destroy()", REPORT))
    assert again.returncode == 0, again.stderr
    assert sorted(re.findall(r"(caught up|kept) (ana|ben)", again.stdout)) == [
        (event, user) for event in ("caught up", "kept") for user in ("ana", "ben")
    ]
