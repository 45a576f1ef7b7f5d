from drivers.attempts import edit
from tests.support.proofs import Proof, prove

COUNTED = "[SystemMessage(INSTRUCTIONS), *shown, *turn]"
RETURNED = "[*history, *shown, *turn]"
IS_REPLY = "isinstance(message, AIMessage)"
IS_SUMMARY = 'message.additional_kwargs.get("lc_source") == "summarization"'
HOOKS = "return [saving, summarising]"
COPY = 'agent.update_state(new, {"messages": messages}, as_node="model")'
DELETE = "agent.checkpointer.delete_thread(old_id)"
TRAILING_RUN = """
from langchain.agents.middleware import AgentMiddleware

def with_saving(summarising, save):
    class Saving(AgentMiddleware):
        def before_agent(self, state, runtime):
            for message in reversed(state["messages"]):
                if message.type != "human":
                    break
                save(message, runtime)

    return [Saving(), summarising]
"""

TestProofs = prove(
    "15",
    {
        "keep-the-turn": Proof(
            right=[
                """
                def within_budget(earlier, notes, turn):
                    for start, message in enumerate(earlier):
                        prompt = earlier[start:] + noted(notes) + turn
                        size = tokens([("system", INSTRUCTIONS), *prompt])
                        if message.type == "human" and size <= PROMPT_TOKENS:
                            return prompt
                    return noted(notes) + turn
                """,
                edit("max(room, 0)", "room"),
                edit("def within_budget", "PROMPT_TOKENS = 500\n\n\ndef within_budget"),
            ],
            wrong={
                "whole turn, but it is empty": edit(RETURNED, "trim_it_all(earlier, notes, turn)"),
                "ended in a tool result": edit(RETURNED, "[*history, *shown, turn[0]]"),
                "just before the turn": edit(RETURNED, "[*history, *shown * (room > 0), *turn]"),
                "You returned a system": edit(
                    "[*history", "[SystemMessage(INSTRUCTIONS), *history"
                ),
                "no notes. Expected a prompt of at most": edit(COUNTED, "[*shown, *turn]"),
                "two notes. Expected a prompt of at most": edit(
                    COUNTED, "[SystemMessage(INSTRUCTIONS), *turn]"
                ),
                "tool call. Expected a prompt of at most": edit(
                    COUNTED,
                    "[SystemMessage(INSTRUCTIONS), *shown, turn[0]]",
                    "max(room, 0)",
                    "room * (tokens(turn) < PROMPT_TOKENS)",
                ),
                "cut off from what led to it": edit(', start_on="human"', ""),
                "the end of `earlier`": edit('start_on="human"', 'strategy="first"'),
                "You kept 0 earlier": edit(RETURNED, "[*shown, *turn]"),
                "counted 945 tokens. Give it a list": edit(
                    f"tokens({COUNTED})", "tokens(INSTRUCTIONS) - tokens([*shown, *turn])"
                ),
                "would have 300 tokens": edit("max(room, 0)", "room - 1"),
                "Yours has 301": edit("max(room, 0)", "room + 1"),
                "Expected a list of messages": edit(RETURNED, "[history, *shown, *turn]"),
            },
        ),
        "stream-only-the-reply": Proof(
            right=[
                edit(f"{IS_REPLY} and message.text", '_metadata["langgraph_node"] == "model"'),
                edit(IS_REPLY, 'message.type not in ("human", "tool")'),
            ],
            wrong={
                "includes the tool's result.": edit(IS_REPLY, 'message.type != "human"'),
                "includes the summary.": edit(IS_REPLY, 'message.type != "tool"'),
                'is "AIMessageChunk", not "ai"': edit(IS_REPLY, 'message.type == "ai"'),
                "only a whole `AIMessage`": edit(IS_REPLY, 'message.type == "AIMessageChunk"'),
                'about a bill.", got "One moment. "': edit(
                    IS_REPLY, 'message.type != "tool" and "Here is a summary" not in message.text'
                ),
                "had to wait": edit("in agent.stream(", "in list(agent.stream(", '"):', '")):'),
                "each piece to be text": edit("yield message.text", "yield message"),
                "Use `yield`": edit("yield message.text", "message.text"),
            },
        ),
        "save-before-summary": Proof(
            right=[
                edit("before_agent", "before_model"),
                edit(HOOKS, "return [summarising, saving]"),
                edit(IS_SUMMARY, '"lc_source" in message.additional_kwargs'),
                TRAILING_RUN.replace('!= "human"', f'!= "human" or {IS_SUMMARY}'),
            ],
            wrong={
                'replaced "My meter is in the cellar."': edit(
                    "before_agent",
                    "before_model",
                    HOOKS,
                    "return [summarising, saving]",
                    "def saving(state: AgentState, runtime: Runtime[Context]) -> None:",
                    'def saving(state, runtime):\n        if len(state["messages"]) < 2: return',
                ),
                '"I rent." before it had gone to `save`. When does your hook run': edit(
                    'in state["messages"]', 'in state["messages"][-1:]'
                ),
                "comes after `summarising` in the list": edit(
                    "before_agent", "before_model", HOOKS, "return [summarising, saving]"
                ),
                "Kofi wrote again. `save` was given": TRAILING_RUN,
                '`additional_kwargs`. The turn ended, and "I am deaf."': edit(
                    "not is_summary", "not message.additional_kwargs"
                ),
                "That is the summary": edit(" and not is_summary", ""),
                "He did not write that": edit('message.type == "human" and ', ""),
                "The turn ended": edit(IS_SUMMARY, 'message.text.startswith("Here is a summary")'),
                "was not summarised": edit(HOOKS, "return [saving]"),
                "its decorator": edit("    @before_agent\n", ""),
                "hook's `runtime`": edit("save(message, runtime)", "save(message, state)"),
                "takes a message": edit("save(message,", "save(message.text,"),
            },
        ),
        "move-a-thread": Proof(
            right=[
                """
                def move_thread(agent, old_id, new_id):
                    old = agent.get_state({"configurable": {"thread_id": old_id}})
                    new = {"configurable": {"thread_id": new_id}}
                    if not old.values:
                        return
                    for message in old.values["messages"]:
                        agent.update_state(new, {"messages": [message]}, as_node="model")
                    agent.checkpointer.delete_thread(old_id)
                """,
                edit(
                    "if messages :=",
                    "if not agent.get_state(new).values and (messages :=",
                    '.get("messages"):',
                    '.get("messages")):',
                ),
            ],
            wrong={
                "neither thread has": edit(COPY, f"{DELETE}\n        {COPY}"),
                "Expected no checkpoint": edit(DELETE, "pass"),
                "ran the model": edit(COPY, 'agent.invoke({"messages": messages}, new)'),
                "with their ids": edit(": messages}", ": [(m.type, m.text) for m in messages]}"),
                "Expected the new thread to hold": edit(": messages}", ": messages[-1:]}"),
                "finished job once more": edit('.get("messages")', '["messages"]'),
                "checkpoints went from 1 to 2": edit(
                    "if messages :=",
                    "messages =",
                    '.get("messages"):\n    ',
                    '.get("messages", [])\n',
                ),
                "its `next` is ('model',)": edit(', as_node="model"', ""),
                "It recovered": edit(
                    "    if messages",
                    "    if agent.get_state(new).values:\n        return\n    if messages",
                ),
                "hid the error": edit(
                    COPY, f"try:\n            {COPY}\n        except Exception:\n            return"
                ),
                "Another thread": edit(DELETE, f'{DELETE}\n    {DELETE[:-1]} + "er")'),
            },
        ),
        "last-conversation": Proof(
            right=[
                """
                def last_conversation(store, user, query, current, threshold):
                    namespace = ("users", user, "exchanges")
                    related = [
                        hit.value
                        for hit in store.search(namespace, query=query, limit=1000)
                        if hit.score >= threshold and hit.value["thread"] != current
                    ]
                    if not related:
                        return []
                    thread = max(related, key=lambda value: value["said_at"])["thread"]
                    items = store.search(namespace, filter={"thread": thread}, limit=1000)
                    ordered = sorted((item.value["said_at"], item.value["text"]) for item in items)
                    return [text for _, text in ordered]
                """
            ],
            wrong={
                "That is the current thread": edit(' if hit.value["thread"] != current', ""),
                "the default `limit`, and kofi has 20": edit(", limit=200", ""),
                "That thread has the best score": edit(
                    "related[-1]", 'max(past, key=lambda it: it.score).value["thread"]'
                ),
                "got ['A memory of my meter.']": edit(', "exchanges")', ")"),
                "Mei's meter": edit(
                    '("users", user, "exchanges")',
                    '("users",)',
                    "!= current",
                    '!= current and "memories" not in hit.namespace',
                ),
                "got ['The meter on my bill reads 1.'": edit(
                    "related[-1]", 'max(past, key=lambda it: it.value["said_at"]).value["thread"]'
                ),
                "exactly the threshold": edit(">= threshold", "> threshold"),
                "latest to score that much": edit(">= threshold", ">= min(threshold, 0.6)"),
                'in the thread "b", with a threshold': edit("!= current", '!= "now"'),
                "not oldest first": edit("in past if related", "in past[::-1] if related"),
                "only 1 of its 3": edit("if related and", "if hit.score >= threshold and"),
                "only 199 of its 200": edit("limit=200", "limit=199"),
                "None of his exchanges": edit("related[-1]]", "related[-1]] or None"),
            },
        ),
    },
)
