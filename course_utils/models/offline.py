"""The default stand-in model: rules that use real tools and know only what they are handed."""

from langchain_core.messages import AIMessage, BaseMessage, ToolCall

from course_utils.errors import CourseError
from course_utils.models.base import Schema, StandInChatModel, tool_call
from course_utils.models.rules import extracting, intents, reading, research, writing
from course_utils.models.rules.facts import parse
from course_utils.models.rules.questions import question
from course_utils.models.rules.toolbox import Tool, describe
from course_utils.models.rules.turn import MAX_CALLS, MAX_MESSAGE, NeedsTools, Turn, is_summary

HELP = (
    'I\'m an offline stand-in and understand only simple English: a fact ("I live in ..."), '
    'a question ("Where do I live?"), "Remember that ...", "Forget my ..." and "Research ...".'
)
TOO_LONG = f"The offline stand-in reads at most {MAX_MESSAGE:,} characters a message."


class OfflineChatModel(StandInChatModel):
    """A pure function of the messages and the tool schemas. It is not a language model.

    It keeps no state and never touches a store, so it remembers only if your agent does.
    """

    @property
    def _llm_type(self) -> str:
        return "offline"

    def _reply(self, messages: list[BaseMessage], tools: list[Schema], forced: bool) -> AIMessage:
        turn = Turn(messages, tools[:-1] if forced else tools)
        reply = _respond(turn)
        is_final = forced and not reply.tool_calls
        return _structured(turn, describe(tools[-1]), reply.text) if is_final else reply


def _respond(turn: Turn) -> AIMessage:
    if extract := extracting.extract(turn.text):
        return AIMessage(extract)
    if not turn.text and any(map(is_summary, turn.messages)):
        return AIMessage("A summary replaced your message before I had answered it. Say it again.")
    if len(turn.text) > MAX_MESSAGE:
        return AIMessage(TOO_LONG)
    clauses = [research.claim(turn, each) for each in intents.read(turn.text)]
    told = [each.text for each in clauses if each.kind == "tell"]
    facts = [fact for text in told for fact in parse(text)]
    try:
        # Calls in one step run in any order, so forgetting, saving and reading take one each.
        replies = [writing.forget(turn, each.text) for each in clauses if each.kind == "forget"]
        replies += [writing.save(turn, facts)] if facts else []
    except NeedsTools as step:
        return AIMessage("", tool_calls=step.calls)

    calls: list[ToolCall] = []
    for each in clauses:
        try:
            if each.kind == "research":
                replies.append(research.research(turn, each.text))
            elif each.kind == "ask":
                replies.append(reading.answer(turn, question(each.text)))
        except NeedsTools as step:
            calls += [call for call in step.calls if call not in calls]
    if calls:
        return AIMessage("", tool_calls=calls[:MAX_CALLS])
    if not replies and clauses and all(each.kind == "chat" for each in clauses):
        thanked = "thank" in turn.text.lower()
        return AIMessage(
            "You're welcome." if thanked else "Hello. Tell me about yourself, or ask me."
        )
    return AIMessage(" ".join(dict.fromkeys(replies)) or HELP)


def _structured(turn: Turn, output: Tool, reply: str) -> AIMessage:
    """Put the facts that the user stated into the schema, and the reply if there is room."""
    earlier = [result.text for call, result in turn.made if call["name"] == output.name]
    if earlier and not earlier[-1].startswith("Error"):
        return AIMessage(reply)
    typed = [message.text for message in turn.messages if message.type == "human"]
    args, gaps = extracting.structured([text[:MAX_MESSAGE] for text in typed], output)
    spoken = dict.fromkeys(output.fields.keys() & {"answer", "reply", "response"}, reply)
    # After an error the agent would ask again for ever, and the answer would be the same.
    reasons = earlier[-1:] + [TOO_LONG for text in typed if len(text) > MAX_MESSAGE]
    reasons += [f"It cannot tell what belongs in {name}." for name in gaps if name not in spoken]
    if reasons:
        advice = "Use ScriptedChatModel or a real model for this step."
        raise CourseError(f"The offline model cannot fill {output.name}. {reasons[0]} {advice}")
    return AIMessage("", tool_calls=[tool_call(output.name, **args | spoken)])
