import pytest

from course_utils.authoring.running import source_of
from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

THREAD = 'f"{user_id}:{chat_number}"'
TEXTS = '[message.text for message in messages if message.type == "human"]'

PROOFS = {
    "keep-the-thread": Proof(
        right=[
            "def make_chatbot(llm, saver): return create_agent(llm, [], checkpointer=saver)",
            """
            def make_chatbot(model, checkpointer):
                agent = create_agent(model, system_prompt="Be brief.")
                agent.checkpointer = checkpointer
                return agent
            """,
            edit("checkpointer=checkpointer\n    )", "checkpointer=checkpointer).with_config()"),
        ],
        wrong={
            "It has no checkpointer": edit("checkpointer=checkpointer", "store=checkpointer"),
            "of its own": edit("=checkpointer", "=InMemorySaver()"),
            "Is it returned": edit("return create", "create"),
            "notebook's own checkpointer": edit(
                "=checkpointer", "=saver", "def make", "saver = InMemorySaver()\ndef make"
            ),
            "never called": edit("        model, ", "        get_chat_model(), "),
            "another, empty checkpointer": """
            BUILT = {}

            def make_chatbot(model, checkpointer):
                return BUILT.setdefault("bot", create_agent(model, checkpointer=checkpointer))
            """,
            "built the chatbot again": edit(
                "    return", '    checkpointer.delete_thread("garden")\n    return'
            ),
        },
    ),
    "read-a-thread": Proof(
        right=[
            """
            def said_in(agent, thread_id):
                saved = agent.checkpointer.get({"configurable": {"thread_id": thread_id}})
                if saved is None:
                    return []
                messages = saved["channel_values"]["messages"]
                return [m.content for m in messages if type(m).__name__ == "HumanMessage"]
            """,
            """
            def said_in(agent, thread_id):
                for state in agent.get_state_history({"configurable": {"thread_id": thread_id}}):
                    return [m.text for m in state.values["messages"] if m.type not in "ai tool"]
                return []
            """,
            edit("def said", "async def said", "agent.get_state", "await agent.aget_state"),
        ],
        wrong={
            "'Sunny.', 'They swarmed.']. Replies": edit('== "human"', '!= "ai"'),
            "'I see.', 'They swarmed.'": edit(' if message.type == "human"', " if message.text"),
            "of the types": edit('"human"', '"user"'),
            "list of strings": edit("[message.text for", "[message for"),
            'messages of the thread "garden"': edit(": thread_id}", ': "garden"}'),
            "was never used. I called": edit('.get("messages", [])', '["messages"]'),
            "called the model": edit("get_state(", 'invoke({"messages": ["hi"]}, ', ".values", ""),
            "not oldest first": edit(TEXTS, f"sorted({TEXTS})"),
            "said twice": edit(TEXTS, f"list(dict.fromkeys({TEXTS}))"),
            "got ['Day 3'": edit(TEXTS, f"{TEXTS}[-10:]"),
            "the list [], got None": edit(TEXTS, f"{TEXTS} or None"),
            "got a `generator`": edit(TEXTS, f"({TEXTS[1:-1]})"),
            "got ['we keep": edit("message.text", "message.text.lower()"),
            "had changed": edit(
                "    return", "    agent.checkpointer.delete_thread(thread_id)\n    return"
            ),
        },
    ),
    "both-memories": Proof(
        right=[
            """
            def make_assistant(model, checkpointer, store):
                memory = {"store": store, "checkpointer": checkpointer}
                return create_agent(model, (read_memories, save_memory), **memory)
            """,
            edit("SYSTEM_PROMPT", '"Be kind."'),
        ],
        wrong={
            "a store of its own": edit("store=store", "store=InMemoryStore()"),
            "It has no store": edit("store=store,", ""),
            "It has no checkpointer": edit("checkpointer=checkpointer,", ""),
            "a checkpointer of its own": edit("=checkpointer", "=InMemorySaver()"),
            "got ['save_memory']": edit("save_memory, read_memories", "save_memory"),
            "got ['read_memories']": edit("save_memory, read_memories", "read_memories"),
            "never called": edit("        model,", "        get_chat_model(),"),
            "Expected the fact back": edit(
                "def make",
                '@tool\ndef read_memories():\n    "Read."\n    return "No bees."\ndef make',
            ),
        },
    ),
    "thread-per-user": Proof(
        right=[
            """
            def reply_to(agent, user_id, chat_number, text):
                result = say(agent, text, thread=repr((user_id, chat_number)), user=user_id)
                return result["messages"][-1].content
            """,
            edit(THREAD, 'f"{chat_number}-{user_id}"'),
            edit(THREAD, 'f"{user_id}_chat{chat_number}"'),
            edit("Context(user_id=user_id)", '{"user_id": user_id}'),
            edit("def reply", "async def reply", "agent.invoke", "await agent.ainvoke"),
            edit(
                THREAD,
                "IDS.setdefault((user_id, chat_number), str(uuid.uuid4()))",
                "def reply",
                "import uuid\nIDS = {}\ndef reply",
            ),
        ],
        wrong={
            'of kofi has the same `thread_id`, "1"': edit(THREAD, "str(chat_number)"),
            'of kofi has the same `thread_id`, "kofi"': edit(THREAD, "user_id"),
            "before, and is now": edit(THREAD, "text"),
            '"user111"': edit("}:{", "}{"),
            '"17up"': edit(THREAD, 'f"{chat_number}{user_id}"'),
            "chat 1 of Kofi": edit("{user_id}:", "{user_id.lower()}:"),
            "chat 1 of kofi.b": edit("{user_id}:", "{user_id.split('.')[0]}:"),
            "chat 101 of kofi": edit("{chat_number}", "{chat_number % 100}"),
            'had the user "ana"': edit("user_id=user_id", 'user_id="ana"'),
            "had the user None": edit("context=Context(user_id=user_id),", ""),
            "got an `AIMessage`": edit("[-1].text", "[-1]"),
            'Expected "Reply 4." back, got "Reply 1."': edit("[-1].text", "[1].text"),
            "ran 0 times": 'def reply_to(agent, user_id, chat_number, text): return "Reply 1."',
            "got [].": edit('"role": "user"', '"role": "system"'),
        },
    ),
}

TestProofs = prove("01", PROOFS)


@pytest.mark.parametrize(
    ("id", "attempt", "ending"),
    [
        ("read-a-thread", "got ['we keep", "'they swarmed.']."),
        ("keep-the-thread", "built the chatbot again", "['What now?']."),
        ("thread-per-user", "got [].", "got []."),
    ],
)
def test_no_cause_is_named_without_evidence(id, attempt, ending):
    assert outcome_of("01", id, PROOFS[id].wrong[attempt]).message.endswith(ending)


def test_only_the_answer_builds_an_agent_with_both_memories():
    code = [cell for cell in source_of("01").cells if cell.cell_type == "code"]
    (both,) = (c for c in code if "checkpointer=" in c.source and "save_memory" in c.source)
    assert both.metadata["role"] == "answer"
