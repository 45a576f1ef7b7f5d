import asyncio
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents.middleware import before_model
from langgraph.store.memory import InMemoryStore

from course_utils import ScriptedChatModel
from course_utils.authoring.running import (
    is_definition,
    new_notebook,
    run_cell,
    solution_code,
    source_of,
)
from drivers.attempts import edit
from tests.support.proofs import Proof, prove

JOB = """\
    async with locks[user]:
        if waiting := await store.aget(("users", user), "waiting"):
"""
READS_FIRST = """\
    if waiting := await store.aget(("users", user), "waiting"):
        async with locks[user]:
"""
LEARN = "            await save(waiting.value)\n"
DONE = '            await store.adelete(("users", user), "waiting")\n'
LISTING = 'await store.asearch(("users", user), limit=10_000)'
ERASURE = f"    async with locks[user]:\n        for item in {LISTING}:"
ERASED = "await store.adelete(item.namespace, item.key)"
COPY = '    agent.update_state(config_for(copy, user), {"messages": redacted(messages, clues)})\n'
DELETE = "    agent.checkpointer.delete_thread(thread)\n"
EVERY_STATE = "agent.get_state_history(config)"

PROOFS = {
    "one-fact-each": Proof(
        right=[
            r"""
            def clauses(sentence):
                return re.split(r"(?:\band |\bbut |; ?)(?=i\b|my\b)", sentence, flags=re.I)
            """,
            """
            def clauses(sentence):
                parts, tokens = [[]], sentence.replace(";", "; ").split()
                for token, following in zip(tokens, [*tokens[1:], "."]):
                    starts = words(following)[:1] in (["i"], ["my"])
                    if starts and token.lower() in ("and", "but"):
                        parts.append([])
                        continue
                    parts[-1].append(token)
                    if starts and token.endswith(";"):
                        parts.append([])
                return [" ".join(part) for part in parts]
            """,
        ],
        wrong={
            "a list of strings": "def clauses(sentence): return sentence",
            'before "I" is a cut': "def clauses(sentence): return [sentence]",
            'neither "I" nor "my"': edit(r"(?=(?:i|my)\b)", ""),
            '"my" starts a clause': edit("i|my", "i"),
            '"but" joins': edit("and|but", "and"),
            "A semicolon joins": edit(r"|;\s*", ""),
            "no space after it": edit(r";\s*", r";\s+"),
            "Letter case": edit("(?i)", "", "i|my", "I|my"),
            "only begin like": edit(r"\b", ""),
            "only end like": edit(r",?\s+(?:and", r",?\s*(?:and"),
            "A comma is no cut": edit(r"|;\s*", r"|[;,]\s*"),
            "capitals have changed": edit(", sentence)", ", sentence.lower())"),
            "each `(...)` group": edit("(?:and|but)", "(and|but)"),
            "all of its own words": edit("(?=", "(?:"),
        },
    ),
    "late-statement": Proof(
        right=[
            """
            def reconcile_by_time(new, known):
                for old in known:
                    shared = subjects(old.text) & subjects(new.text)
                    if shared and old.said_at > new.said_at and words(old.text) != words(new.text):
                        past = [new.text] * (new.text not in old.replaced) + old.replaced
                        pinned = old.pinned or PINNED.search(new.text) is not None
                        return Memory(old.text, old.thread, old.said_at, pinned, past, old.id), []
                return reconcile(new, known)
            """,
            edit("retired[0].said_at <= new.said_at", "not new.said_at < retired[0].said_at"),
        ],
        wrong={
            "and a list. Got": "def reconcile_by_time(new, known): return new",
            "and got None": "def reconcile_by_time(new, known): return None, []",
            "same instant": edit("<=", "<"),
            "the later one": edit(".said_at <= new.said_at", ".said_at[:10] < new.said_at[:10]"),
            "at its start, not its end": edit(
                "[new.text, *current.replaced]", "[*current.replaced, new.text]"
            ),
            "history already": edit("new.text in current.replaced", "False"),
            "so return a copy": edit(
                "    past =",
                "    if new.text in current.replaced:\n        return None, []\n    past =",
            ),
            "got None. `PINNED.search` returns": edit(
                "to_put.pinned", "current.pinned or PINNED.search(new.text)"
            ),
            "got a `Match`. `PINNED.search` returns": edit(
                "to_put.pinned", "PINNED.search(new.text) or current.pinned"
            ),
            "stays pinned": edit("to_put.pinned", "bool(PINNED.search(new.text))"),
            "`PINNED` finds": edit("to_put.pinned", "current.pinned"),
            "expected `id`": edit("replaced=past", "replaced=past, id=new.id"),
            "expected `said_at`": edit("replaced=past", "replaced=past, said_at=new.said_at"),
            "to retire []": edit("), []", "), retired"),
            "changed what it was given": edit(
                "    return replace", "    current.replaced[:] = past\n    return replace"
            ),
            "repeats the current words": edit("return to_put,", "return to_put or new,"),
        },
    ),
    "erase-during-a-job": Proof(
        right=[
            """
            async def run_job(store, locks, user, learn):
                if not await store.aget(("users", user), "waiting"):
                    return
                await locks[user].acquire()
                try:
                    if item := store.get(("users", user), "waiting"):
                        await learn(item.value)
                        store.delete(item.namespace, item.key)
                finally:
                    locks[user].release()

            async def erase(store, locks, user):
                async with locks[user]:
                    while items := await store.asearch(("users", user)):
                        await store.abatch([PutOp(it.namespace, it.key, None) for it in items])
            """,
            edit(LEARN, f"            await asyncio.sleep(0.01)\n{LEARN}"),
        ],
        wrong={
            "stay `async def`": "def run_job(*given): pass\ndef erase(*given): pass",
            "It was given []": edit(LEARN, ""),
            "to be awaited once": edit(DONE, ""),
            "no later job can save it": edit(LEARN + DONE, DONE + LEARN),
            "is still held": edit(
                *(JOB, JOB.replace("async with locks[user]", "if await locks[user].acquire()")),
                *(DONE, f"{DONE}        locks[user].release()\n"),
            ),
            "never finished": edit(LEARN, f"            await locks[user].acquire()\n{LEARN}"),
            "default `limit`": edit(", limit=10_000", ""),
            "['waiting']. No job": edit(
                'asearch(("users", user)', 'asearch(("users", user, "memories")'
            ),
            "no longer in `locks`": edit(ERASED, f"{ERASED}\n    locks.pop(user)"),
            "kofi-2 changed too": edit('asearch(("users", user)', 'asearch(("users",)'),
            "['saved by the job']. The erasure did not wait": edit(
                ERASURE, ERASURE.replace("locks[user]", "asyncio.Lock()")
            ),
            "before it waited": edit(
                ERASURE, f"    items = {LISTING}\n{ERASURE.replace(LISTING, 'items')}"
            ),
            "When did it read": edit(JOB, READS_FIRST),
            "saved 2 times": edit(DONE, DONE.removeprefix(" " * 8)),
            "use `locks[user]`": edit("locks[user]", 'locks["everybody"]'),
            "wait for kofi": edit("locks[user]", 'locks["all"], locks[user]'),
        },
    ),
    "purge-a-thread": Proof(
        right=[
            edit("uuid4().hex", 'f"{thread}+"', "clues)})", 'clues)}, as_node="model")'),
            """
            def purge(agent, user, thread, clues):
                config, spare = config_for(thread, user), config_for(f"{thread}-spare", user)
                if mentions(list(agent.checkpointer.list(config)), clues):
                    messages = agent.get_state(config).values["messages"]
                    clean = {"messages": redacted(messages, clues)}
                    agent.update_state(spare, clean)
                    agent.checkpointer.delete_thread(thread)
                    agent.update_state(config, clean)
                    agent.checkpointer.delete_thread(f"{thread}-spare")
                return thread
            """,
        ],
        wrong={
            "as a string": edit("return copy", "return None"),
            "found []": edit("return copy", "return thread"),
            "found [('human', 'I live in Riga.')": edit("redacted(messages, clues)", "messages"),
            "the original thread still": edit("uuid4().hex", "thread", DELETE, ""),
            "a thread that you made": edit(
                COPY,
                f'    agent.update_state(config_for(copy, user), {{"messages": messages}})\n{COPY}',
                "clues)})",
                'clues)}, as_node="model")',
            ),
            "A summary had pushed": edit(EVERY_STATE, "[agent.get_state(config)]"),
            "never mentioned one": edit("        return thread", "        pass"),
            "Another conversation changed": edit("uuid4().hex", 'f"{user}-clean"'),
            'has "ana" as the `user_id`': edit("config_for(copy, user)", "config_for(copy)"),
            "no thread holds": edit(COPY + DELETE, DELETE + COPY),
            "checkpoint failed. `purge` returned": edit(
                COPY, f"    try:\n    {COPY}    except Exception:\n        return thread\n"
            ),
            "`delete_thread` failed. `purge` returned": edit(
                DELETE, f"    try:\n    {DELETE}    except Exception:\n        pass\n"
            ),
            "The model ran": edit(
                "update_state(config_for(copy, user), ",
                "invoke(config=config_for(copy, user), input=",
            ),
        },
    ),
}

TestLesson16 = prove("16", PROOFS)


def definitions():
    """The solution's functions, with a model that approves of every statement."""
    lesson = new_notebook("lesson16_notebook")
    for code in solution_code(source_of("16")):
        run_cell(code, vars(lesson), is_definition)
    lesson.model = ScriptedChatModel(replies=[{"answer": "Yes"}])
    return lesson


def test_the_gate_obeys_a_verdict_and_saves_without_one():
    gate = definitions().gate
    scripts = [[{"answer": "Yes"}], [{"answer": "No"}], ["Perhaps."], []]
    verdicts = [gate("I rent.", ScriptedChatModel(replies=script)) for script in scripts]
    assert verdicts == [True, False, True, True]


def texts(lesson, store):
    return [item.value["text"] for item in store.search(lesson.ANA)]


@pytest.mark.parametrize("text", ["My PIN is 4471.", "My PIN number is 4471.", "my pin 4471"])
def test_a_secret_is_not_sent_to_the_gates_model(text):
    lesson = definitions()
    assert not lesson.gate(text, lesson.model)
    assert lesson.model.requests == []


def test_small_talk_is_dropped_and_a_statement_that_starts_like_it_is_not():
    extract = definitions().extract
    assert extract("Good morning. Thanks a lot! OK, thank you, bye.\n\n") == []
    assert extract("Hi, I rent. Nobody came.") == ["Hi, I rent.", "Nobody came."]


@pytest.mark.parametrize(
    ("fact", "denial", "retires"),
    [
        ("I moved to Oslo.", "I no longer live in Lisbon.", False),
        ("I'm on the Pro plan.", "I'm not on the Basic plan.", False),
        ("I'm on the Pro plan.", "I haven't switched to the Basic plan.", False),
        ("I live in Oslo.", "I do not live in Oslo.", True),
        ("I live in Oslo.", "I don't live in Oslo.", True),
        ("I live in Oslo.", "I don\N{RIGHT SINGLE QUOTATION MARK}t live in Oslo.", True),
        ("I'm on the Pro plan.", "I'm not on the Pro plan.", True),
        ("I'm allergic to latex.", "I'm no longer allergic to latex", True),
        ("I'm allergic to latex.", "I am no longer allergic to latex", True),
        ("Important: I'm vegan.", "I'm no longer vegan.", True),
        ("I moved to Oslo.", "I don't live in Oslo.", False),  # the limit that the lesson states
    ],
)
def test_a_denial_retires_only_the_statement_that_it_echoes(fact, denial, retires):
    lesson = definitions()
    kept = texts(lesson, lesson.learned_from([fact, denial]))
    assert kept == ([denial] if retires else [fact, denial])


def test_what_the_prose_says_of_sentences_that_no_cell_runs():
    lesson = definitions()

    def kept(*messages):
        return texts(lesson, lesson.learned_from(messages))

    assert len(kept("I live in Lisbon.", "Oslo is home now")) == 2
    assert kept("I live in Lisbon.", "I wish I moved to Rome") == ["I wish I moved to Rome"]
    assert kept(*lesson.clauses("I moved to Oslo and my PIN is 4471")) == ["I moved to Oslo"]
    assert lesson.clauses("My wife and I live in Porto") == ["My wife", "I live in Porto"]
    assert len(lesson.clauses("I live in Lisbon and am allergic to latex")) == 1


def test_the_line_that_the_prose_offers_makes_extract_call_clauses():
    lesson, cells = definitions(), [cell.source for cell in source_of("16").cells]
    (line,) = re.findall(r"`(told = .*?)`", "\n".join(cells))
    (cell,) = (cell for cell in cells if "def extract(" in cell)
    run_cell(edit("    return [text", f"    {line}\n    return [text")(cell), vars(lesson))
    store = lesson.learned_from(["I live in Lisbon and I'm vegan.", "I moved to Oslo."])
    assert texts(lesson, store) == ["I'm vegan.", "I moved to Oslo."]


def test_two_turns_at_once_lose_a_fact():
    lesson, store, both = definitions(), InMemoryStore(), threading.Barrier(2, timeout=30)

    @before_model
    def overlap(state, runtime):
        both.wait()

    hooks = [lesson.catch_up_first, overlap, lesson.learn_later]
    agent = lesson.make_assistant(ScriptedChatModel(replies=["Noted."]), store, *hooks)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lesson.say, [agent] * 2, ["I rent.", "I ski."], ["one", "other"]))
    lesson.catch_up(store, "ana")
    assert len(texts(lesson, store)) == 1


def test_going_by_time_is_fooled_by_a_dropped_repeat():
    lesson = definitions()
    known = [lesson.Memory("I live in Oslo.", "1", "2029")]
    repeat = lesson.Memory("I live in Oslo.", "1", "2031")
    assert lesson.reconcile_by_time(repeat, known) == (None, [])
    late = lesson.Memory("I live in Lisbon.", "1", "2030")
    assert lesson.reconcile_by_time(late, known)[1] == known


def test_a_forgotten_fact_goes_in_any_letter_case_and_stays_gone_as_ana_talks_on():
    lesson = definitions()
    with lesson.anas_assistant() as agent:
        lesson.say(agent, "is oslo far?")
        lesson.catch_up(agent.store, "ana")
        thread = lesson.purge(agent, "ana", "ana-1", lesson.CLUES)
        lesson.delete_memories(agent.store, lesson.CLUES)
        for _ in range(5):  # enough for more summaries
            lesson.say(agent, "Where is my parcel?", thread)
        assert set(lesson.traces(agent, thread).values()) == {0}
        assert "oslo" not in str(list(agent.checkpointer.list(None))).casefold()


def test_the_race_is_lost_and_won_every_time():
    lesson = definitions()
    for _ in range(20):
        assert asyncio.run(lesson.left_after(lesson.hasty_job, lesson.hasty_erase))
        assert not asyncio.run(lesson.left_after(lesson.run_job, lesson.erase))
