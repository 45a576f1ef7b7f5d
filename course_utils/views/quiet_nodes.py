"""Guess which nodes of a graph give no reply, before any has run."""

import re
from inspect import getsource
from typing import Any

from langgraph.pregel import Pregel

from course_utils.learner_code import is_learners

HOOK = re.compile(r"\.(before|after)_(agent|model)$")  # how create_agent names middleware's nodes
WRITES_MESSAGES = re.compile(r"""["']messages["']\s*:|\bmessages=""")


def quiet_nodes(agent: Pregel) -> set[str]:
    """Middleware's hooks, and the learner's functions that spell out no update of `messages`."""
    graphs = [agent, *(graph for _, graph in agent.get_subgraphs(recurse=True))]
    return {
        name
        for graph in graphs
        for name, node in getattr(graph, "nodes", {}).items()
        if HOOK.search(name) or _writes_no_message(function_of(node.bound))
    }


def function_of(node: Any) -> Any:
    return getattr(node, "func", None) or getattr(node, "afunc", None)


def _writes_no_message(function: Any) -> bool:
    try:
        source, file = getsource(function), function.__code__.co_filename
    except (AttributeError, OSError, TypeError):  # it has no source, or is not a function
        return False
    return is_learners(file) and not WRITES_MESSAGES.search(source)
