"""The offline model works out from their schemas how to use tools that it has never seen."""

import json
from typing import Literal

import pytest
from langchain_core.tools import tool
from pydantic import BaseModel
from typing_extensions import TypedDict

from tests.support.memory_tools import play, schema

UNKNOWN = "I don't know."
PUT = schema("put_entry", "Store something about the user.", slot=str, entry=str)
GET = schema("get_entry", "Return what was stored about the user.", slot=str)
DROP = schema("drop_entry", "Erase something stored about the user.", slot=str)
SEARCH = schema("sift", "Search the memories by meaning.", query=str)


def shelf(**entries):
    miss = f"No such entry. Known keys: {', '.join(entries)}"
    return lambda name, args: entries.get(args["slot"], miss)


@pytest.mark.parametrize(
    "result",
    [
        "city: Graz",
        "city = Graz",
        "Your city is Graz.",
        "The user's city is Graz",
        '{"value": "Graz"}',
        '{"key": "city", "value": {"value": "Graz"}, "updated_at": "2030-01-01"}',
        "{'city': 'Graz', 'age': 3}",
        "{'text': 'I live in Graz'}",
        "name: Bo\ncity: Graz",
        "Name: Bo, City: Graz",
        [{"type": "text", "text": "city: Graz", "id": "x1"}],
    ],
)
def test_it_reads_a_result(result):
    calls, reply = play("Where do I live?", [GET], result)
    assert calls == [("get_entry", {"slot": "city"})]
    is_record = "Bo" in result or "age" in result
    assert reply == ("You live in Graz." if is_record else 'I looked up your city and got "Graz".')


@pytest.mark.parametrize(
    "result",
    [
        "", "None", "null", "[]", "{}", "No city.", "No memory for 'city'.",
        "'city' was not found", '{"value": null}', '{"error": "no such key"}',
        "No entry. Known keys: none", "Nothing is saved under 'city'. Saved keys: []",
    ],
)  # fmt: skip
def test_a_miss_is_not_a_value(result):
    assert play("Where do I live?", [GET], result) == ([("get_entry", {"slot": "city"})], UNKNOWN)


@pytest.mark.parametrize("value", ["Nottingham", "no sugar", "Error Lane 4", "Key West"])
def test_a_value_may_look_like_a_miss(value):
    assert play("What's my motto?", [GET], value)[1] == f'I looked up your motto and got "{value}".'


def test_it_relays_a_failed_read():
    assert play("Who is my aunt?", [GET], OSError("down"))[1] == f"{UNKNOWN} The tool said: down"


def test_after_a_miss_it_reads_the_closest_key_and_only_then_the_others():
    entries = shelf(favorite_color="teal", sister="Ana", phone_number="5")
    calls, reply = play("What's my favorite color?", [GET], entries)
    assert [args["slot"] for _, args in calls] == ["favourite_colour", "favorite_color"]
    assert reply == "Your favorite color is teal."
    for text in ("Who is my brother?", "What's my favourite food?", "What's my seat number?"):
        calls, reply = play(text, [GET], entries)
        assert (len(calls), reply) == (4, UNKNOWN)
    calls, reply = play("Where do I live?", [GET], "Not found. Keys: ['town']")
    assert (len(calls), reply) == (2, UNKNOWN)


def test_it_picks_between_readers_with_no_argument():
    tools = [
        schema("who_is_this", "Get the user's profile: name, city and job."),
        schema("tastes", "Get the user's preferences."),
    ]
    results = {"who_is_this": "{'name': 'Bo', 'shoe size': 41}", "tastes": "colour: teal"}

    def ask(text):
        calls, reply = play(text, tools, lambda name, args: results[name])
        return [name for name, _ in calls], reply

    assert ask("What's my name?") == (["who_is_this"], "Your name is Bo.")
    assert ask("What colour do I like?") == (["tastes"], "Your colour is teal.")
    assert ask("What's my shoe size?") == (list(results), "Your shoe size is 41.")
    assert ask("Who is my aunt?") == (list(results), UNKNOWN)
    assert ask("What do you know about me?")[1].count("Your") == 3


def test_it_reads_by_category():
    reader = schema("by_area", "Get the user's preferences.", area={"enum": ["food", "music"]})

    def results(name, args):
        return {"food": "ramen", "music": "fado"}[args["area"]]

    assert play("What do I like to eat?", [reader], results) == (
        [("by_area", {"area": "food"})],
        'I looked up your food and got "ramen".',
    )
    assert play("What do you know about me?", [reader], results)[1].count("your") == 2


def test_it_tells_everything_through_a_key_or_a_query():
    both = "You live in Graz. Your aunt is Mo."
    assert play("What do you know about me?", [GET], shelf(city="Graz", aunt="Mo"))[1] == both
    assert play("Tell me about myself", [SEARCH], "- I live in Graz\n- My aunt is Mo")[1] == both


def test_a_hit_by_meaning_is_quoted_as_such():
    hits = "- I can't handle chilli (0.41)\n- My aunt is Mo (0.10)"
    assert play("Suggest a restaurant", [SEARCH], hits)[1] == (
        'I found no direct answer. The closest memory is: "I can\'t handle chilli"'
    )
    assert play("Who is my uncle?", [SEARCH], "- My aunt is Mo")[1] == UNKNOWN


TEXTS = {"type": "array", "items": {"type": "string"}}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"snippet": str}, [["I live in Graz"], ["my aunt is 李娜"]]),
        ({"a": str, "b": str}, [["city", "Graz"], ["aunt", "李娜"]]),
        ({"value": str, "name": str}, [["Graz", "city"], ["李娜", "aunt"]]),
        ({"lines": TEXTS}, [[["I live in Graz", "my aunt is 李娜"]]]),
        ({"city": str, "extra_info": str}, [["Graz", "my aunt is 李娜"]]),
        ({"data": {"type": "object"}}, [[{"city": "Graz", "aunt": "李娜"}]]),
        (
            {"content": str, "area": {"enum": ["city", "other"]}},
            [["I live in Graz", "city"], ["my aunt is 李娜", "other"]],
        ),
    ],
)
def test_it_fills_a_writer(fields, expected):
    writer = schema("retain", "Save facts about the user.", **fields)
    calls, reply = play("I live in Graz and my aunt is 李娜", [writer])
    assert [[args[name] for name in fields] for _, args in calls] == expected
    assert reply == "Saved. You live in Graz. Your aunt is 李娜."


class CardDict(TypedDict, total=False):
    full_name: str
    age: int
    diet: Literal["vegan", "vegetarian"]
    allergies: list[str]


class CardModel(BaseModel):
    full_name: str | None = None
    age: int | None = None
    diet: Literal["vegan", "vegetarian"] | None = None
    allergies: list[str] = []


@pytest.mark.parametrize("Card", [CardDict, CardModel])
def test_it_fills_a_nested_object_in_one_call(Card):
    @tool
    def update_card(card: Card) -> str:
        """Update the user's card."""

    text = "My aunt's name is Mo. I'm Юля, I'm 31 and I'm a vegan. I'm allergic to soy."
    calls, reply = play(text, [update_card])
    card = {"full_name": "Юля", "age": 31, "diet": "vegan", "allergies": ["soy"]}
    assert calls == [("update_card", {"card": card})]
    assert reply.endswith(
        "I found no way to save this: Your aunt's name is Mo. It does not fit update_card."
    )


def test_what_changes_shares_a_key_and_what_adds_up_does_not():
    def key(text):
        [(_, args)] = play(text, [PUT])[0]
        return args["slot"]

    assert key("I live in Lisbon") == key("I moved to Oslo") == key("I now live in Graz")
    assert key("I like Blur") != key("I like Oasis")
    assert key("I like tea") != key("I like coffee")
    calls, _ = play("I like tea and I like coffee", [PUT])
    assert len({args["slot"] for _, args in calls}) == 2
    assert key("I'm allergic to soy") != key("I'm allergic to cats")
    assert len({key("My aunt is Mo"), key("My aunt is a vet"), key("My aunt is visiting")}) == 3


@pytest.mark.parametrize(
    ("statement", "question", "value"),
    [
        ("My sister is Ana", "Who is my sister?", "Ana"),
        ("my locker code is 4471", "whats my locker code", "4471"),
        ("Call me Bo", "What's my name?", "Bo"),
        ("I moved to Осло", "Where do I live?", "Осло"),
        ("I work as a nurse", "What do I do?", "a nurse"),
        ("I work at Initech", "Where do I work?", "Initech"),
        ("I’m allergic to nuts", "What am I allergic to?", "nuts"),
        ("I like green", "what color do i like", "green"),
        ("I like pizza", "What food do I like?", "pizza"),
        ("my favorite food is 饺子", "What's my favourite food?", "饺子"),
        ("I play the oboe too", "Do I play the oboe?", "oboe"),
        ("I play the violin", "What instrument do I play?", "violin"),
        ("I was born in Lima", "Where was I born?", "Lima"),
    ],
)
def test_both_threads_reach_the_same_key_with_no_list_to_help(statement, question, value):
    entries = {}

    def results(name, args):
        if name == "put_entry":
            entries[args["slot"]] = args["entry"]
        return entries.get(args["slot"], "not set")

    play(statement, [PUT, GET], results)
    assert value in play(question, [PUT, GET], results)[1]


@pytest.mark.parametrize(
    ("writer", "reader"),
    [
        (("write_down", "Write something down for later."), ("read_back", "What was written.")),
        (("stash", "Store information long-term."), ("retrieve", "Retrieve stored information.")),
        (("scribble", "Add a line to the journal."), ("dossier", "All known facts.")),
    ],
)
def test_a_tool_need_not_say_memory(writer, reader):
    tools = [schema(*writer, text=str), schema(*reader)]
    assert play("My aunt is Mo", tools)[0] == [(writer[0], {"text": "My aunt is Mo"})]
    assert play("Who is my aunt?", tools, "My aunt is Mo") == (
        [(reader[0], {})],
        "Your aunt is Mo.",
    )


def test_a_statement_and_a_question_in_one_message():
    def results(name, args):
        return "ok" if name == "put_entry" else "aunt: Mo"

    calls, reply = play("i live in Graz who is my aunt", [PUT, GET], results)
    assert [name for name, _ in calls] == ["put_entry", "get_entry"]
    assert reply == 'Saved. You live in Graz. I looked up your aunt and got "Mo".'


def test_a_writer_that_raises_has_not_saved():
    reply = play("My aunt is Mo", [PUT], OSError("Saved"))[1]
    assert reply == "I couldn't save that. The tool said: Saved"


@pytest.mark.parametrize("text", ["I don't eat meat", "I live on Block Island", "I never fail"])
def test_an_echo_is_not_a_refusal(text):
    assert play(text, [PUT], lambda name, args: f"Saved {args['entry']}")[1].startswith("Saved.")


def test_it_forgets():
    entries = shelf(town="Gone.", likes_tea="Gone.", sister="Gone.")
    for text, keys, done in [
        ("Forget my town", ["town"], True),
        ("please forget where I live", ["city", "town"], True),
        ("Forget that I like tea", ["likes_tea"], True),
        ("Forget that I like jam", ["likes_jam"], False),
        ("Forget my brother", ["brother"], False),
        ("Forget everything about me", [], False),
    ]:
        calls, reply = play(text, [PUT, DROP], entries)
        assert calls == [("drop_entry", {"slot": key}) for key in keys]
        assert reply.endswith("The tool said: Gone.") is done


def test_it_wipes_everything_only_when_asked_to():
    wipe = schema("wipe", "Delete all of the user's memories.")
    assert play("Forget my town", [wipe])[0] == []
    assert play("Forget it", [wipe])[0] == []
    assert play("Forget everything", [wipe])[0] == [("wipe", {})]


def test_it_leaves_other_tools_alone():
    tools = [
        schema("get_weather", "Get the weather.", city=str),
        schema("send_mail", "Send the user an e-mail.", text=str),
        schema("delete_account", "Delete the user's account."),
    ]
    for text in ("I live in Graz", "Where do I live?", "Forget everything"):
        assert play(text, tools)[0] == []


LIBRARY = [
    schema("query_archive", "Search the archive of reports.", terms=str),
    schema("open_report", "Return a report's text.", report_id=str),
    schema("keep_note", "Save a research note.", subject=str, summary=str, sources=TEXTS),
    schema("find_note", "Find a saved note.", subject=str),
]
REPORT = "Tarn Kilns makes bricks. It was founded by Ida Roe in 1990. It employs 40 people."
NOTE = f"Saved note on Tarn Kilns (2030-01-02): {REPORT} Sources: tarn-kilns"
LISTINGS = [
    json.dumps(
        [{"id": "tarn-mills", "title": "Tarn Mills"}, {"id": "tarn-kilns", "title": "Tarn Kilns"}]
    ),
    "tarn-mills: Tarn Mills\ntarn-kilns: Tarn Kilns",
    "1. [tarn-mills] Tarn Mills\n2. [tarn-kilns] Tarn Kilns",
]


@pytest.mark.parametrize("listing", LISTINGS)
@pytest.mark.parametrize("text", ["Research Tarn Kilns.", "Can you tell me about Tarn Kilns?"])
def test_it_researches_and_saves_without_checking_memory(text, listing):
    results = {"query_archive": listing, "open_report": f"# Tarn Kilns\n\n{REPORT}"}

    def run(name, args):
        is_other = args.get("report_id") == "tarn-mills"
        return "# Tarn Mills\n\nTarn Mills grinds oats." if is_other else results.get(name, "ok")

    calls, reply = play(text, LIBRARY, run)
    assert calls == [
        ("query_archive", {"terms": "Tarn Kilns"}),
        ("open_report", {"report_id": "tarn-mills"}),
        ("open_report", {"report_id": "tarn-kilns"}),
        ("keep_note", {"subject": "Tarn Kilns", "summary": REPORT, "sources": ["tarn-kilns"]}),
    ]
    assert reply == f"{REPORT} Sources: tarn-kilns. I saved a note."


@pytest.mark.parametrize("result", [NOTE, "Saved note on Tarn Kilns: Tarn Kilns makes bricks."])
def test_a_note_in_place_of_search_results_ends_the_research(result):
    calls, reply = play("Look into Tarn Kilns", LIBRARY, result)
    assert len(calls) == 1
    assert "Tarn Kilns makes bricks." in reply


@pytest.mark.parametrize("result", ['{"results": []}', "No documents match.", LISTINGS[0]])
def test_research_that_finds_nothing_saves_nothing(result):
    calls, reply = play("Research Tarn Boats", LIBRARY, result)
    assert "keep_note" not in dict(calls)
    assert reply == "I found nothing on Tarn Boats."


@pytest.mark.parametrize(
    "note", [NOTE, REPORT, json.dumps({"topic": "Tarn Kilns", "summary": REPORT})]
)
@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("Who founded Tarn Kilns?", "It was founded by Ida Roe in 1990."),
        ("how many staff does tarn kilns have", "It employs 40 people."),
        ("What do my notes say about Tarn Kilns?", REPORT),
        ("What do you know about Tarn Kilns?", REPORT),
        ("Who audits Tarn Kilns?", UNKNOWN),
        ("Who founded Tarn Mills?", UNKNOWN),
    ],
)
def test_it_answers_from_a_note(note, question, reply):
    def results(name, args):
        found = args["subject"].lower() == "tarn kilns"
        return note if found else "No note. Topics: Tarn Kilns"

    assert play(question, LIBRARY[2:], results)[1] == reply
