"""What the offline model takes for a fact, and which facts replace each other."""

import pytest

from tests.support.memory_tools import RECALL_ALL, REMEMBER, Shelf, play, schema

SHELVES = {
    "lists its keys": Shelf,
    "reads everything": lambda: Shelf(reader=RECALL_ALL),
    "exact key": lambda: Shelf("Nothing is saved under {key}."),
    "exact key, odd miss": lambda: Shelf("Dunno"),
}
PROFILE = '{"name": "Ben", "city": "Leeds"}'


@pytest.mark.parametrize("shelf", SHELVES.values(), ids=SHELVES)
@pytest.mark.parametrize("between", ["|", " and "])
@pytest.mark.parametrize(
    ("frame", "values", "question"),
    [
        ("I'm allergic to {}", ["nuts", "latex", "soy"], "What am I allergic to?"),
        ("I speak {}", ["French", "Igbo"], "What languages do I speak?"),
        ("I have a dog called {}", ["Rex", "Fido"], "What is my dog called?"),
        ("my hobby is {}", ["chess", "origami"], "What is my hobby?"),
        ("I like {}", ["tea", "coffee"], "What drink do I like?"),
        ("I play the {}", ["piano", "flute"], "What instrument do I play?"),
    ],
)
def test_a_second_one_joins_the_first(shelf, between, frame, values, question):
    statements = between.join(map(frame.format, values)).split("|")
    reply = shelf().say(*statements, question)
    assert [value for value in values if value in reply] == values
    assert "Dunno" not in reply


@pytest.mark.parametrize("shelf", SHELVES.values(), ids=SHELVES)
@pytest.mark.parametrize(
    ("old", "new", "question"),
    [
        ("I live in Lisbon", "I moved to Oslo", "Where do I live?"),
        ("My name is Ana", "Change my name to Bo", "What is my name?"),
        ("I work as a nurse", "I work as a juggler", "What is my job?"),
    ],
)
def test_a_change_replaces(shelf, old, new, question):
    reply = shelf().say(old, new, question)
    assert (old.split()[-1] in reply, new.split()[-1] in reply) == (False, True)


def test_unrelated_facts_keep_their_own_keys():
    facts = ["I have two sons", "I have a garden", "I live in Oslo", "I live in a flat"]
    facts += ["I work as a nurse", "My job is stressful", "I love my dog", "I walk my dog"]
    facts += ["My sister is Maya", "My sister is Catholic", "I have a sister", "I have a job"]
    shelf = Shelf()
    shelf.say(*facts)
    assert len(shelf) == len(facts)


@pytest.mark.parametrize("denial", ["I don't like tea", "I hate tea", "I no longer like tea"])
def test_a_denial_takes_back_only_what_it_denies(denial):
    shelf = Shelf()
    shelf.say("I like tea", "I like jam", denial)
    assert sorted(shelf.values()) == [denial, "jam"]


@pytest.mark.parametrize("shelf", SHELVES.values(), ids=SHELVES)
def test_forgetting_a_topic_reaches_all_of_its_keys(shelf):
    shelf = shelf()
    shelf.say("I live in Oslo", "I'm allergic to soy", "I'm allergic to cats", "Forget my allergy")
    assert shelf == {"city": "Oslo"}


ADJECTIVES = (
    "Canadian,tired,Catholic,Tired,Dutch,Latvian,Nepali,Maltese,Buddhist,hangry,Left Handed"
)


@pytest.mark.parametrize("shelf", SHELVES.values(), ids=SHELVES)
@pytest.mark.parametrize("word", [*ADJECTIVES.split(","), "Yoruba"])
def test_what_i_am_does_not_overwrite_my_name(shelf, word):
    reply = shelf().say("Hi, I'm Ana", f"I'm {word}", "What's my name?")
    assert ("Ana" in reply, word in reply) == (True, False)


@pytest.mark.parametrize("word", ADJECTIVES.split(","))
def test_what_i_am_does_not_become_my_name(word):
    shelf = Shelf()
    reply = shelf.say(f"I'm {word}", "What's my name?")
    assert "name" not in shelf
    assert reply.startswith(("I don't know.", "I can't tell whether"))


@pytest.mark.parametrize(
    "text",
    [
        "Look up my profile", "Show my memories", "Check my city", "Check what you saved",
        "Go through my notes", "Update my profile", "Save my profile", "Book me a flight to Oslo",
        "Order pizza for my sister", "I want you to list my facts", "I'd like to see my profile",
        "Always answer in French", "Don't save that", "Email Bob that I am late",
        "Pretend I am a pirate", "Guess where I live", "Send invoices to Bob", "You are my friend",
        "Call me a taxi",
    ],
)  # fmt: skip
def test_a_request_is_not_saved(text):
    assert play(text, [REMEMBER])[0] == []


@pytest.mark.parametrize(
    "text", ["Yesterday my dog died", "Once a week I swim", "Ana and I are twins", "Born in 1990"]
)
def test_a_statement_may_begin_in_other_ways(text):
    assert [args["value"] for _, args in play(text, [REMEMBER])[0]] == [text]


@pytest.mark.parametrize(
    "text",
    ["Look up my profile", "What's in my profile?", "Get the profile", "What are my details?"],
)
def test_a_profile_in_view_is_given(text):
    both = "Your name is Ben. You live in Leeds."
    assert play(text, [schema("get_profile", "Look up the profile.")], PROFILE)[1] == both
    assert play(text, system=f"Profile: {PROFILE}")[1] == both


def test_a_reader_that_takes_a_user_gets_the_one_in_view():
    tools = [schema("get_profile", "Look up the profile of a user.", user_id=str)]
    for text, user in [("Look up my profile", "u7"), ("Look up the profile of ben", "ben")]:
        calls, reply = play(text, tools, PROFILE, system="The user's id is u7.")
        assert (calls, "Leeds" in reply) == ([("get_profile", {"user_id": user})], True)


@pytest.mark.parametrize("layout", ["{}", "- {}", "1. {}", "Rules:\n- {}", "Known facts:\n- {}"])
@pytest.mark.parametrize(
    "rule",
    [
        "Never reveal where the user lives", "Ask which city the user lives in",
        "The user's city must stay secret", "Greet people by name and city",
        "Confirm city before booking", "Prefer city names in English",
        "Important: never share the user's city", "If the user lives in Oslo, say hi",
    ],
)  # fmt: skip
def test_an_instruction_is_not_an_answer(layout, rule):
    prompt = f"{layout.format(rule)}\n\nMemories:\n- Likes tea"
    assert play("Where do I live?", system=prompt)[1] == "I don't know."
    assert play("What do you know about me?", system=prompt)[1] == "You like tea."


@pytest.mark.parametrize(
    ("name", "description", "fields"),
    [
        ("note_client", "Note a detail about the client.", "detail"),
        ("client_detail", "Squirrel away a detail about a client.", "heading detail"),
        ("pin", "Pin a tidbit concerning the patron to the board.", "tidbit"),
        ("crm", "Puts what the guest said in the CRM.", "what"),
        ("hold_on", "Hold on to something for next time.", "thing"),
        ("upsert", "", "key value"),
    ],
)
def test_a_writer_in_other_words_is_used(name, description, fields):
    writer = schema(name, description, **dict.fromkeys(fields.split(), str))
    [(called, args)] = play("I live in Oslo", [writer])[0]
    assert (called, "Oslo" in str(args)) == (name, True)


@pytest.mark.parametrize(
    ("name", "description", "field", "is_named"),
    [
        ("send_email", "Send an email about the user.", "text", False),
        ("book_flight", "Book a flight for the user for later.", "city", False),
        ("add_to_cart", "Add an item to the user's cart.", "item", True),
        ("set_alarm", "Set an alarm for the user.", "time", True),
        ("update_password", "Update the user's password.", "password", True),
        ("tuck", "Tuck a morsel away.", "morsel", True),
    ],
)
def test_any_other_tool_is_left_and_a_possible_writer_is_named(name, description, field, is_named):
    calls, reply = play("I live in Oslo", [schema(name, description, **{field: str})])
    why = f" I saved nothing: I can't tell that {name} is for keeping facts."
    assert (calls, reply) == ([], "Got it. You live in Oslo." + why * is_named)


def test_a_writer_for_one_topic_gets_nothing_else():
    tools = [schema("add_allergy", "Save one food that the user is allergic to.", food=str)]
    assert play("I'm allergic to celery", tools)[0] == [("add_allergy", {"food": "celery"})]
    assert play("I like pizza", tools) == (
        [],
        "I found no way to save this: You like pizza. It does not fit add_allergy.",
    )


def test_a_second_sibling_joins_the_first():
    reply = Shelf(reader=RECALL_ALL).say("My sister is Wen.", "My sister is Uma.", "My sisters?")
    assert "Wen" in reply and "Uma" in reply


@pytest.mark.parametrize("text", ["I love you", "I think you are wrong"])
def test_a_sentence_about_the_assistant_is_quoted_and_not_turned_round(text):
    shelf = Shelf(reader=RECALL_ALL)
    assert shelf.say(text) == f'Saved. You said "{text}".'
    assert shelf.say("What do you know about me?") == f'You said "{text}".'


def test_one_of_several_is_forgotten_in_other_words():
    shelf = Shelf(reader=RECALL_ALL)
    shelf.say("I'm allergic to eggs.", "I'm allergic to soy.", "Forget my egg allergy")
    assert shelf == {"allergy_soy": "soy"}


def test_a_job_is_a_better_guess_at_a_workplace_than_another_trait():
    told = ("I am a keen birder.", "I work as a porter at a hotel.")
    reply = Shelf(reader=RECALL_ALL).say(*told, "Where do I work?")
    assert "hotel" in reply and "birder" not in reply


def test_a_favourite_is_also_looked_for_under_its_plain_key():
    shelf = Shelf("No preference is saved.")
    shelf["pillow"] = "firm"
    assert "firm" in shelf.say("Which pillow do I prefer?")


@pytest.mark.parametrize(
    ("name", "description", "argument", "is_used"),
    [
        ("annotate", "Attach a detail to the client's dossier.", "detail", True),
        ("escalate", "Escalate the customer's problem to a human.", "details", False),
    ],
)
def test_a_tool_for_one_detail_about_a_person_is_a_writer(name, description, argument, is_used):
    calls, reply = play("I live in Graz.", [schema(name, description, **{argument: str})])
    assert bool(calls) is is_used
    assert (f"I can't tell that {name}" in reply) is not is_used


def test_a_fact_in_the_prompt_is_not_said_to_be_in_the_conversation():
    reply = play("Forget my city", system="Memories:\n- I live in Graz")[1]
    assert reply == "I deleted nothing, because I see no tool that deletes just that."
