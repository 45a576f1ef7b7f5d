import pytest

from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

CALLER = "runtime.context.user_id"
OWN = f'("users", {CALLER}, "settings")'
LOOK_UP = 'preferences.get(topic, "No preference is saved.")'
SETTING = 'runtime.store.get((*owner, "settings"), name)'


def from_both(result):
    """A `get_setting` that returns an expression of the user's value and the organisation's."""
    return f'''
    @dataclass
    class WorkContext:
        user_id: str
        org_id: str

    @tool
    def get_setting(name: str, runtime: ToolRuntime[WorkContext]) -> str:
        """A setting."""
        who = runtime.context
        places = [("users", who.user_id, "settings"), ("orgs", who.org_id, "settings")]
        items = [runtime.store.get(place, name) for place in places]
        values = [item.value["value"] for item in items if item]
        return ({result}) if values else "Not set."
    '''


def searched(arguments, condition="i.key == name"):
    return edit(SETTING, f"next((i for i in runtime.store.search({arguments}) if {condition}), 0)")


PROOFS = {
    "user-from-context": Proof(
        right=[
            '''
            @tool
            def get_address(runtime: ToolRuntime[Context]):
                """The address."""
                found = runtime.store.search(("users", runtime.context.user_id))
                return [item.value for item in found if item.key == "address"] or "None saved"
            ''',
            edit('item.value["street"]', '"Deliver to " + item.value["street"]'),
            edit("def get", "async def get", "runtime.store.get", "await runtime.store.aget"),
        ],
        wrong={
            "asked for `user_id`": edit("Context])", 'Context], user_id: str = "")'),
            "That is kofi's address": edit(CALLER, '"kofi"'),
            "somebody else's": edit('"No address is saved."', '"4 Palm Road"'),
            "notebook's own store": edit("runtime.store", "store"),
            "also hold mei's address": edit(
                'item.value["street"]', '[i.value for i in runtime.store.search(("users",))]'
            ),
            "also hold part of the profile": edit(
                'item.value["street"]', "[i.value for i in runtime.store.search(item.namespace)]"
            ),
            'asked for the key "profile"': edit('"address")', '"profile")'),
            "has no address. I called": edit(' if item else "No address is saved."', ""),
            'got "4 palm road".': edit('["street"]', '["street"].lower()'),
        },
    ),
    "read-preference": Proof(
        right=[
            '''
            @tool
            def get_preference(topic: str, runtime: ToolRuntime[Context]) -> str:
                """A preference."""
                try:
                    item = runtime.store.get(("users", runtime.context.user_id), "preferences")
                    return f"{topic}: {item.value[topic]}"
                except (AttributeError, KeyError):
                    return "No preference is saved"
            ''',
            edit(LOOK_UP, 'preferences.get(topic.lower()) or "No preference is saved."'),
            edit("def get", "async def get", "runtime.store.get", "await runtime.store.aget"),
        ],
        wrong={
            'asked for the key "music"': edit('"preferences")', "topic)"),
            "also hold kofi's preference for hotel": edit(
                "preferences.get(topic, ", "preferences or ("
            ),
            'only. Expected "No preference is saved.", got "null"': edit(
                ', "No preference is saved."', ""
            ),
            'nothing. Expected "No preference is saved.", got "Nothing': edit(
                LOOK_UP, f'{LOOK_UP} if item else "Nothing is saved."'
            ),
            '"No preference found."': edit("preference is saved", "preference found"),
            "That holds mei's preference": edit(
                '"No preference is saved."', 'f"No preference is saved. Others: {preferences}"'
            ),
            "also hold the reply for a miss": edit(
                LOOK_UP, 'preferences.get(topic, "") + "No preference is saved."'
            ),
            "mei, asks for music": edit(CALLER, '"kofi"'),
            "That is kofi's preference for music.": edit("get(topic", 'get("music"'),
            "That is mei's preference for carpet": edit(
                "get(topic", "get(next((key for key in preferences if topic in key), topic)"
            ),
            "asks for pet": edit(
                "get(topic", "get(max((k for k in preferences if k.endswith(topic)), default=0)"
            ),
            'got "highlife".': edit(LOOK_UP, f"{LOOK_UP}.lower()"),
            "has saved nothing. I called": edit(" if item else {}", ""),
            "preferences only. I called": edit(LOOK_UP, "preferences[topic]"),
            "Reading should change nothing": edit(
                "    return",
                f'    runtime.store.put(("users", {CALLER}), "asked", {{}})\n    return',
            ),
        },
    ),
    "organisation-default": Proof(
        right=[
            '''
            @tool
            def get_setting(name: str, runtime: ToolRuntime) -> str:
                """A setting."""
                get, who = runtime.store.get, runtime.context
                shared = get(("orgs", who.org_id, "settings"), name)
                item = get(("users", who.user_id, "settings"), name) or shared
                return item.value["value"] if item else "not set"
            ''',
            from_both("values[0]"),
            from_both('f"{name}: {values[0]}"'),
            searched('(*owner, "settings"), limit=100'),
        ],
        wrong={
            "should not also hold the value of units": from_both('", ".join(values)'),
            "That is the value of units in ('orgs', 'bakery', 'settings').": from_both(
                "values[-1]"
            ),
            "with an empty text": from_both("next(filter(None, values))"),
            "mei of the diner": edit("runtime.context.org_id", '"bakery"'),
            "asked for the key \"units\" in ('users', 'mei'": edit(CALLER, '"mei"'),
            "Only the bakery has set it": edit('    return "Not', '        return "Not'),
            "Only he has set it": from_both('values[0] if items[1] else "Not set."'),
            "'drafts'": searched("owner, limit=100"),
            "the value of oven_timer": searched('(*owner, "settings"), limit=100', "name in i.key"),
            "`limit=10`": searched('(*owner, "settings")'),
            "\"units\" in ('orgs', 'bakery').": edit('(*owner, "settings")', "owner"),
            '"The setting is not set."': edit("Not set.", "The setting is not set."),
            'got "null"': edit('"Not set."', "None"),
            "the dictionary around it": edit('.value["value"]', ".value"),
            "a whole item": edit('.value["value"]', ""),
            "is not a tool": edit("@tool\n", ""),
            "asked for `name` and `org_id`": edit("Context])", 'Context], org_id: str = "")'),
            "Reading should change nothing": edit(
                "            return item",
                f"            runtime.store.put({OWN}, name, item.value)\n            return item",
            ),
        },
    ),
}

TestProofs = prove("03", PROOFS)


@pytest.mark.parametrize(
    ("id", "attempt"),
    [
        ("user-from-context", 'got "4 palm road".'),
        ("read-preference", 'got "highlife".'),
        ("read-preference", "That is kofi's preference for music."),
    ],
)
def test_the_namespace_is_not_blamed_when_the_item_was_found(id, attempt):
    assert outcome_of("03", id, PROOFS[id].wrong[attempt]).message.endswith(attempt)
