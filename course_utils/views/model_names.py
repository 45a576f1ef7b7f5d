"""Name the models of an agent: from a call as it is made, or from its nodes before any call."""

from collections.abc import Iterator, Mapping
from inspect import getclosurevars, isfunction
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableBinding, RunnableSequence, RunnableWithFallbacks
from langgraph.pregel import Pregel

from course_utils.learner_code import outside_values
from course_utils.views.quiet_nodes import function_of

STAND_INS = {
    "offline": "offline stand-in (rules, not a language model)",
    "scripted": "scripted stand-in (fixed replies, not a language model)",
}


def name_in_call(
    serialized: Mapping[str, Any], parameters: Mapping[str, Any], metadata: Mapping[str, Any]
) -> str:
    """From what LangChain tells a callback."""
    own = metadata.get("ls_model_name") or serialized.get("name")
    return _name(metadata, parameters.get("_type"), own)


def names_in_agent(agent: Pregel) -> list[str]:
    """The models that the nodes refer to. Only a call shows which of them is used."""
    return list(dict.fromkeys(map(name_of, _models(agent, set()))))


def name_of(model: BaseChatModel) -> str:
    names = (getattr(model, field, None) for field in ("model", "model_name", "model_id"))
    own = next((name for name in names if isinstance(name, str)), model.get_name())
    return _name(model.metadata or {}, model.asdict().get("_type"), own)


def _name(metadata: Mapping[str, Any], kind: object, own: object) -> str:
    return str(metadata.get("course_model") or STAND_INS.get(str(kind)) or own or kind)


def _models(part: Any, seen: set[int]) -> Iterator[BaseChatModel]:
    if isinstance(part, BaseChatModel):
        yield part
    elif id(part) not in seen:  # a node may refer to its own graph
        seen.add(id(part))
        for inner in _parts(part):
            yield from _models(inner, seen)


def _parts(part: Any) -> list[Any]:
    if isinstance(part, RunnableBinding):
        return [part.bound]
    if isinstance(part, RunnableWithFallbacks):
        return [part.runnable]
    if isinstance(part, RunnableSequence):
        return part.steps
    if isinstance(part, Pregel):
        return [each for node in part.nodes.values() for each in _used_by(node.bound)]
    return []


def _used_by(node: Any) -> list[Any]:
    function = function_of(node)
    if isfunction(function) and function.__module__ == "langchain.agents.factory":
        return [getclosurevars(function).nonlocals.get("model")]  # create_agent keeps it only here
    return [node, *(value for _, value in outside_values([function]))]
