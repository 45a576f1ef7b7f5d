"""What is saved, retired and blanked. These need no server, and pass in the project with gaps."""

import asyncio

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.store.memory import InMemoryStore
from scripted import ScriptedModel, WordEmbeddings

from assistant.memories import Memories
from assistant.offline import StandIn
from assistant.recalling import asks_for_a_memory
from assistant.redacting import without
from assistant.writing import writes_for


async def tell(memories, *messages, model=None):
    for number, text in enumerate(messages):
        said = {"text": text, "thread": "t", "said_at": f"{number:04}"}
        await memories.refresh()
        await memories.commit(await writes_for(said, memories, model or ScriptedModel(), 5))
    return memories.newest_first()[::-1]


def remembered(*messages, model=None):
    memories = Memories(InMemoryStore(), WordEmbeddings(), "ana")
    return asyncio.run(tell(memories, *messages, model=model))


@pytest.mark.parametrize(
    ("message", "facts"),
    [
        ("Hello! I live in Oslo. What should I wear?", ["I live in Oslo."]),
        ("My name is Bo and I'm a nurse", ["My name is Bo", "I'm a nurse"]),
        ("My wife and I met in Graz.", ["My wife and I met in Graz."]),
        ("My doctor is Dr. Okafor.\r\n\r\n", ["My doctor is Dr. Okafor."]),
        ("我住在成都。我对花生过敏。", ["我住在成都。", "我对花生过敏。"]),
        ("When I was ten I lived in Peru.", ["When I was ten I lived in Peru."]),
        ("My order is 1234567890123.", ["My order is 1234567890123."]),
        ("My password is expired.", ["My password is expired."]),
        ("My PIN is blocked.", ["My PIN is blocked."]),
        ("My password is marmalade, please reset it.", []),
        ("My PIN number is 4471.", []),
        ("my pin 4471", []),
        ("what is my job", []),
        ("ok thanks a lot", []),
        ("Forget my town.", []),
        ("My card is 4111 1111 1111 1111.", []),
        ("my password is hunter2", []),
        ("My PIN: 4471, if you need it.", []),
    ],
)
def test_only_statements_without_secrets_are_saved(message, facts):
    assert sorted(memory.text for memory in remembered(message)) == sorted(facts)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I live in Lisbon", "I moved to Oslo"),
        ("i live in lisbon", "We've just moved to oslo!"),
        ("I live in Leeds.", "We've just moved house to Bristol."),
        ("I work as a nurse.", "I'm working as a pilot now."),
        ("My favourite colour is red.", "My favorite colour is blue."),
        ("My email is a@x.org", "My new e-mail address is b@x.org"),
        ("I'm on the basic plan.", "I upgraded to the pro plan."),
        ("I eat meat.", "I don't eat meat any more."),
        ("I'm allergic to latex.", "I am no longer allergic to latex"),
        ("Important: I'm vegan.", "I’m not vegan now."),
        ("I have a dog.", "I no longer have a dog."),
    ],
)
def test_a_change_retires_the_old_fact(old, new):
    assert [(memory.text, memory.replaced) for memory in remembered(old, new)] == [(new, [old])]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("I am allergic to nuts.", "I am allergic to soy."),
        ("I live in Lisbon.", "My sister moved to Oslo."),
        ("I live in Lisbon.", "I used to live in Porto."),
        ("I moved to Oslo.", "I no longer live in Lisbon."),
        ("I'm on the Pro plan.", "I'm not on the Basic plan."),
        ("I live in Lisbon.", "I don't live in Porto."),
        ("I live in Lisbon.", "I live in a small flat."),
        ("I live in Lisbon.", "I moved to the pro plan."),
        ("I live in Lisbon.", "I wish I lived in Oslo."),
        ("I live in Lisbon.", "If I moved to Oslo I would need a coat."),
        ("My billing address is 1 Elm St.", "My delivery address is 2 Oak St."),
        ("My email is a@x.org", "My email is down."),
        ("My phone number is 555 0100.", "My phone number is not working."),
        ("My name is Bo.", "My name is spelt wrong on the bill."),
        ("My name is Bo.", "Call me tomorrow."),
        ("Ana manages Bo.", "Bo manages Ana."),
    ],
)
def test_anything_else_joins(old, new):
    assert [memory.text for memory in remembered(old, new)] == [old, new]


@pytest.mark.parametrize(
    ("old", "stays"),
    [
        ("I live in Lisbon, I'm allergic to latex.", ["I'm allergic to latex."]),
        ("I live in Lisbon and am allergic to latex.", ["am allergic to latex."]),
        ("I live in Lisbon with my wife Ana.", ["with my wife Ana."]),
        ("Actually, I live in Albany, New York.", []),
    ],
)
def test_a_change_leaves_what_else_the_old_sentence_said(old, stays):
    assert [memory.text for memory in remembered(old, "I moved to Oslo.")] == [
        *stays,
        "I moved to Oslo.",
    ]


def test_a_repeat_changes_nothing_and_a_move_back_is_a_change():
    assert len(remembered("I keep bees.", "i keep BEES")) == 1
    (home,) = remembered("I live in Lisbon.", "I moved to Oslo.", "I live in Lisbon.")
    assert home.text == "I live in Lisbon." and "I moved to Oslo." in home.replaced


def test_a_pinned_memory_stays_pinned_when_it_changes():
    (memory,) = remembered("Important: I live in Lisbon.", "I moved to Oslo.")
    assert memory.pinned and not remembered("I moved to Oslo.")[0].pinned


def test_a_model_that_cannot_judge_loses_no_fact():
    assert [memory.text for memory in remembered("I keep bees.", model=StandIn())] == [
        "I keep bees."
    ]


def test_each_memory_is_embedded_once_whichever_worker_reads_it():
    class Counting(WordEmbeddings):
        def embed_documents(self, texts):
            embedded.extend(texts)
            return super().embed_documents(texts)

    async def two_workers():
        store = InMemoryStore()
        one, other = (Memories(store, Counting(), "ana") for _ in range(2))
        for told in (facts[:1], facts[1:3], facts[3:]):  # the last is more than the log holds
            await tell(one, *told)
            assert (await other.refresh()).by_id == one.by_id
        return await other.search("Where do I live?", limit=1)

    embedded = []
    facts = ["I live in Lisbon.", "I moved to Oslo.", *(f"I own boat {n}." for n in range(30))]
    ((best, related),) = asyncio.run(two_workers())
    assert (best.text, related, embedded) == ("I moved to Oslo.", True, facts)


@pytest.mark.parametrize(
    ("text", "checked"),
    [
        ("Where do I live?", True),
        ("Hi! whats my dog called", True),
        ("What do you know about me?", True),
        ("Can you remind me what my plan is?", True),
        ("Who taught me chess?", True),
        ("Tell me when the shop opens.", False),
        ("How do I reset my password?", False),
        ("Should I upgrade my plan?", False),
        ("When does the shop open?", False),
        ("I moved to Oslo. Where do I live?", False),
    ],
)
def test_only_a_question_about_the_user_is_checked(text, checked):
    assert asks_for_a_memory(text) is checked


def test_forgetting_blanks_the_fact_its_echoes_and_their_replies():
    thread = [
        ("i live in oslo.\nMy dog is called Rex.", "[forgotten]\nMy dog is called Rex."),
        ("Norway is lovely!", "[forgotten]"),
        ("Where do I live?", "Where do I live?"),
        ("In Oslo. Anything else?", "[forgotten] Anything else?"),
        ("Is Rex a good name?", "Is Rex a good name?"),
        ("Yes.", "Yes."),
    ]
    kinds = (HumanMessage, AIMessage)
    messages = [kinds[n % 2](before, id=str(n)) for n, (before, _) in enumerate(thread)]
    edited = without(messages, ["i live in oslo."], ["My dog is called Rex."])
    assert [message.text for message in edited] == [after for _, after in thread]
    assert without(edited, ["i live in oslo."], ["My dog is called Rex."]) == edited


@pytest.mark.parametrize(
    ("fact", "question", "answer"),
    [
        ("I've been a locksmith for twenty years now.", "What's my trade?", "You are a locksmith."),
        ("我住在成都。", "我家呢？", "你住在成都。"),
    ],
)
def test_forgetting_finds_an_answer_in_the_models_own_words(fact, question, answer):
    assert without([HumanMessage(question), AIMessage(answer)], [fact], [])[1].text == "[forgotten]"
