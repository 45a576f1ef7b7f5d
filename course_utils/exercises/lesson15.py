"""Checks and hints for lesson 15: long threads."""

from course_utils.checking.spec import Check
from course_utils.exercises.lesson15_prompts import (
    keep_the_turn,
    save_before_summary,
    stream_only_the_reply,
)
from course_utils.exercises.lesson15_threads import last_conversation, move_a_thread

CHECKS = {
    "keep-the-turn": Check(
        keep_the_turn,
        (
            "Which part of the prompt may lose messages? Does the trimmer need to see any other?",
            "Count the instructions, the notes and the turn first. What is left of the budget is "
            "the room for `earlier`, which is all that you trim.",
            "The shape:\n\n    room = PROMPT_TOKENS - tokens([SystemMessage(INSTRUCTIONS), ...])\n"
            "    history = trim_messages(earlier, max_tokens=..., ...)\n"
            "    return [*history, ...]",
        ),
    ),
    "stream-only-the-reply": Check(
        stream_only_the_reply,
        (
            "In the table above, what sets the reply's rows apart from the others?",
            "Let through what you want, by its class or by its node. A piece is an "
            "`AIMessageChunk`, which is a subclass of `AIMessage` but has another `.type`.",
            "Inside the loop:\n\n    if isinstance(message, ...):\n        yield message.text",
        ),
    ),
    "save-before-summary": Check(
        save_before_summary,
        (
            "Which hooks run before the summariser can? And what is in the thread on the turn "
            "after a summary?",
            "Use `before_agent`, or a `before_model` that stands ahead of `summarising`. Go over "
            "all the human messages, and skip the one that `additional_kwargs` marks.",
            "The shape:\n\n    @before_agent\n    def saving(state, runtime):\n"
            '        for message in state["messages"]:\n'
            '            if ... and message.additional_kwargs.get("lc_source") != ...:\n'
            "                save(message, runtime)",
        ),
    ),
    "move-a-thread": Check(
        move_a_thread,
        (
            "If the job dies between its two writes, which order leaves the messages somewhere?",
            "Read the old thread, write its messages to the new one, and only then delete. A "
            "thread that is gone has an empty state, with no `messages` key.",
            'The shape:\n\n    messages = agent.get_state(...).values.get("messages")\n'
            "    if messages:\n"
            '        agent.update_state(..., {"messages": messages}, as_node=...)\n'
            "    agent.checkpointer.delete_thread(...)",
        ),
    ),
    "last-conversation": Check(
        last_conversation,
        (
            "What does the score decide, and what does the time decide?",
            "Search with a limit that covers everything. Of the related hits outside `current`, "
            "take the latest. Then collect its thread's exchanges, whatever they scored.",
            "The shape:\n\n    hits = store.search(..., query=query, limit=...)\n"
            "    related = [hit for hit in hits if ... and ...]\n"
            '    latest = max(related, key=lambda hit: hit.value["said_at"])  # if there is one\n'
            "    ...  # the hits of its thread, sorted by time",
        ),
    ),
}
