"""Put a thread back as it was, so that a pause can be answered a second time.

LangGraph saves an answer even when the node then fails, and would use it in place of the next one.
Replaying from the pause's checkpoint would run finished nodes again and forget earlier answers.
"""

from collections import defaultdict
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple


def copy_of_thread(saver: BaseCheckpointSaver[Any], thread_id: str) -> list[CheckpointTuple]:
    """Every checkpoint of a thread and of its subgraphs, oldest first."""
    return list(saver.list({"configurable": {"thread_id": thread_id}}))[::-1]


def restore_thread(
    saver: BaseCheckpointSaver[Any], thread_id: str, copy: list[CheckpointTuple]
) -> None:
    saver.delete_thread(thread_id)
    for saved in copy:
        namespace = saved.config["configurable"]["checkpoint_ns"]
        first: Any = {"configurable": {"thread_id": thread_id, "checkpoint_ns": namespace}}
        versions = saved.checkpoint["channel_versions"]
        saver.put(saved.parent_config or first, saved.checkpoint, saved.metadata, versions)
        by_task = defaultdict(list)
        for task, channel, value in saved.pending_writes or ():
            by_task[task].append((channel, value))
        for task, writes in by_task.items():
            saver.put_writes(saved.config, writes, task)
