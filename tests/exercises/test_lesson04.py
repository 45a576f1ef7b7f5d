from drivers.attempts import edit
from tests.support.proofs import Proof, prove

FACTS = '("users", runtime.context.user_id, "facts")'
MERGE = "{**old, **profile}"
PUT = '    runtime.store.put(namespace, "profile"'
MISSING = "runtime.store.get(namespace, key) is None"
DELETE = "runtime.store.delete(namespace, key)"
SAVE = f"runtime.store.put({FACTS}, key, "
GET = f"runtime.store.get({FACTS}, key)"
MISS = 'f"Nothing is saved under {key}."'
HIT = 'return item.value["value"]'
KEYS = "', '.join(keys) or 'none'"
ANOTHER_SHELF = '''
def shelf(runtime):
    return ("memories", runtime.context.user_id)

@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save."""
    runtime.store.put(shelf(runtime), key.lower(), {"text": f"{key} is {value}"})
    return "Done"

@tool
def recall(key: str, runtime: ToolRuntime[Context]):
    """Look up."""
    found = runtime.store.get(shelf(runtime), key.lower())
    return "not set" if found is None else found.value
'''
ONE_DOCUMENT = f'''
@tool
async def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save."""
    item = await runtime.store.aget({FACTS}, "all")
    await runtime.store.aput({FACTS}, "all", (item.value if item else {{}}) | {{key: value}})
    return "记住了"

@tool
async def recall(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up."""
    facts = getattr(await runtime.store.aget({FACTS}, "all"), "value", {{}})
    return facts.get(key, f"No idea. Try one of {{list(facts)}}.")
'''

TestProofs = prove(
    "04",
    {
        "merge-profile": Proof(
            right=[
                '''
                @tool
                async def update_profile(profile: Profile, runtime: ToolRuntime[Context]) -> str:
                    """Update the profile."""
                    where = (("users", runtime.context.user_id), "profile")
                    found = await runtime.store.aget(*where)
                    if found is not None:
                        found.value.update(profile)
                        profile = found.value
                    await runtime.store.aput(*where, profile)
                    return "ok"
                ''',
                edit(MERGE, "old | profile", '"Saved."', 'f"Updated {list(profile)}."'),
            ],
            wrong={
                "replaced the whole profile": edit(MERGE, "profile"),
                "which one wins": edit("**old, **profile", "**profile, **old"),
                "Only a `put`": edit(PUT, f"    old.update(profile)\n    if not item:\n    {PUT}"),
                "Putting `None`": edit(MERGE, "old.update(profile)"),
                "kofi had no profile. I called": edit(" if item else {}", ""),
                "{'name': 'Kofi'}, got None": edit(PUT, f"    if item:\n    {PUT}"),
                "(('users', 'ana'), 'profile')": edit("runtime.context.user_id", '"ana"'),
                "'backup'": edit(PUT, f'    runtime.store.put(namespace, "backup", old)\n{PUT}'),
                "got {'name': 'Kofi Annor'}": edit("**profile}", "**dict([*profile.items()][:1])}"),
                "'city': None": edit(MERGE, "{f: profile.get(f) for f in Profile.__annotations__}"),
                "a confirmation": edit('    return "Saved."', ""),
                "the notebook's own store": edit("runtime.store", "store"),
            },
        ),
        "forget-fact": Proof(
            right=[
                '''
                @tool
                def forget(key: str, rt: ToolRuntime[Context]) -> str:
                    """Forget a fact."""
                    space = ("users", rt.context.user_id, "facts")
                    known = key in [item.key for item in rt.store.search(space, limit=1000)]
                    rt.store.put(space, key, None)
                    return "Forgotten" if known else "Nothing to forget"
                ''',
                edit(MISSING, "not runtime.store.get(namespace, key=key.strip().lower())"),
            ],
            wrong={
                'Expected "Nothing to forget.", got "Forgotten."': edit(
                    '"Nothing to forget."', '"Forgotten."'
                ),
                'got "Nothing to forget.", and the key is still': edit(', "facts")', ")"),
                'got "Forgotten.", and the key is still': edit(DELETE, "pass"),
                'It was deleted. Expected "Forgotten.", got "Nothing': edit(
                    "    if ", f"    {DELETE}\n    if "
                ),
                'got "Forgotten pet."': edit('"Forgotten."', 'f"Forgotten {key}."'),
                'got "Forgotten. Nothing to': edit('"Nothing to', '"Forgotten. Nothing to'),
                "'pet_name')]": edit(
                    DELETE,
                    "[runtime.store.delete(namespace, item.key) "
                    "for item in runtime.store.search(namespace) if key in item.key]",
                ),
                "'notes'), 'pet')]": edit(
                    DELETE, f'{DELETE}; runtime.store.delete((*namespace[:2], "notes"), key)'
                ),
                "Of kofi's 102 facts": edit(
                    MISSING,
                    "key not in [i.key for i in runtime.store.search(namespace, limit=100)]",
                ),
                "none had the key pet. I asked to forget pet. Other": edit(
                    'return "Nothing', 'runtime.store.put(namespace, "log", {}); return "Nothing'
                ),
            },
        ),
        "remember-recall": Proof(
            right=[
                ANOTHER_SHELF.replace('("memories", runtime.context.user_id)', FACTS),
                ONE_DOCUMENT,
                edit('{"value": value}', "{key: value}", '["value"]', "[key]", MISS, '"Unknown"'),
                edit(HIT, "return f'Your {key} is {item.value[\"value\"]}.'"),
            ],
            wrong={
                "got ('users', 'kofi').": edit(', "facts")', ")"),
                "got ('memories', 'kofi')": ANOTHER_SHELF,
                "got ('facts',)": edit(FACTS, '("facts",)'),
                "got ('users', 'kofi', 'facts', 'drink')": edit(
                    '"facts"), key', '"facts", key), key'
                ),
                "does not hold that value": edit('{"value": value}', '{"value": value.lower()}'),
                'I asked for sport as kofi. I got "rooibos"': edit(
                    '"facts"), key', '"facts"), "fact"'
                ),
                'under drink.". The value is in the store': edit(f"get({FACTS}", 'get(("facts",)'),
                'I asked for drink as mei. I got "rooibos"': edit(
                    f"get({FACTS}", 'get(("users", "kofi", "facts")'
                ),
                "gives away mei's drink_shop": edit(
                    GET, f"next((i for i in runtime.store.search({FACTS}) if key in i.key), None)"
                ),
                "lassi for kofi. The last save changed nothing": edit(SAVE, f"{GET} or {SAVE}"),
                "It should replace one": edit(
                    SAVE,
                    f"runtime.store.put({FACTS}, value, ",
                    '{"value": value}',
                    '{"value": value, "key": key}',
                    GET,
                    f'(runtime.store.search({FACTS}, filter={{"key": key}}) or [None])[-1]',
                ),
                "an old value": edit(
                    '{"value": value}', f'{{"value": value + str(getattr({GET}, "value", ""))}}'
                ),
                'Expected "detail 100"': edit(
                    GET, f"{{i.key: i for i in runtime.store.search({FACTS}, limit=100)}}.get(key)"
                ),
                "a short confirmation": edit('    return f"Saved {key}."', ""),
                "not a dictionary": edit('{"value": value}', "value"),
                'told "null". Return a sentence': edit(MISS, "None"),
                'told "{}"': edit(MISS, "{}"),
                "The store was empty. I called `recall": edit(f" if item else {MISS}", ""),
                "is not a tool": edit("@tool\ndef recall", "def recall"),
                "asked for `key` and `user_id`": edit("recall(key: str", "recall(key, user_id"),
                "rooibos for kofi. The last save changed nothing": '''
                FACTS = {}

                @tool
                def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
                    """Save."""
                    FACTS[runtime.context.user_id, key] = value
                    return "Saved."

                @tool
                def recall(key: str, runtime: ToolRuntime[Context]) -> str:
                    """Look up."""
                    return FACTS.get((runtime.context.user_id, key), "not set")
                ''',
            },
        ),
        "list-keys-on-miss": Proof(
            right=[
                edit("limit=100", "limit=500", KEYS, "keys"),
                edit(HIT, "return f'{key}: {item.value[\"value\"]}'", "Saved keys:", "I know of"),
            ],
            wrong={
                "default limit": edit(", limit=100", ""),
                "found 99.": edit("limit=100", "limit=99"),
                "is from ('users', 'kofi', 'facts')": edit("search(namespace", 'search(("users",)'),
                "is from ('users', 'mei', 'notes')": edit(
                    "search(namespace", "search(namespace[:2]"
                ),
                "names only keys": edit("item.key for", 'f"{item.key} {item.value}" for'),
                "no key is gecko": edit(
                    "runtime.store.get(namespace, key)",
                    "next((i for i in runtime.store.search(namespace, limit=100) "
                    "if key in i.key), None)",
                ),
                'got "Pixel Cusco"': edit(
                    HIT,
                    'return " ".join(i.value["value"] for i in runtime.store.search(namespace))',
                ),
                'Saved keys: gecko_name, home_town.". Expected "Cusco"': edit(HIT, "pass"),
                "run together": edit("', '.join", "''.join"),
                "Say that it is a miss": edit(
                    "Nothing is saved under {key}. Saved keys: ", "", "'none'}.", "'none'}"
                ),
            },
        ),
    },
)
