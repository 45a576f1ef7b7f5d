import pytest

from drivers.attempts import edit
from tests.support.proofs import Proof, outcome_of, prove

DIGEST = "hashlib.sha256(str(user_id).encode()).hexdigest()"
GET = 'store.get(settings_of(user_id), "language")'
WILDCARD = 'prefix=("users", "*", category)'
IDS = "sorted({namespace[1] for namespace in namespaces})"


def paged(offsets):
    return f"""
    def all_items(store, prefix):
        return [i for at in {offsets} for i in store.search(prefix, limit=100, offset=at)]
    """


def filtered(condition):
    return f"""
    def users_with(store, category):
        found = store.list_namespaces(prefix=("users",), limit=10_000)
        return sorted({{n[1] for n in found if {condition}}})
    """


PROOFS = {
    "namespace-mismatch": Proof(
        right=[
            """
            def save_language(store, user_id, code):
                store.put(("users", user_id, "settings"), "language", dict(code=code))

            def load_language(store, user_id):
                for item in store.search(("users", user_id, "settings")):
                    if item.key == "language":
                        return item.value["code"]
                return "en"
            """,
            edit('["code"] if item else', '.get("code", "en") if item is not None else'),
        ],
        wrong={
            "I saved ee for kofi": edit('user_id, "settings")', '"settings", user_id)'),
            "I saved tw for kofi": edit("    store.put", f"    {GET} or store.put"),
            "whole dictionary": edit('.value["code"]', ".value"),
            "\"language\" in ('users', 'kofi').": edit(
                "get(settings_of(user_id)", 'get(("users", user_id)'
            ),
            'asked for the key "lang"': edit(GET, GET.replace("language", "lang")),
            'Expected "zh", got "tw"': edit("get(settings_of(user_id)", 'get(settings_of("kofi")'),
            'got "EUR". That is another of': edit(
                GET, "next(iter(store.search(settings_of(user_id))), None)"
            ),
            'got "pt"': edit('.value["code"]', '.value["code"][:2]'),
            'Expected "tw", got "en".': edit('.value["code"]', '.value.get("language", "en")'),
            "has saved nothing. Expected": edit('else "en"', "else None"),
            "has saved nothing. I called": edit(' if item else "en"', ""),
            "only a currency": edit(
                GET, f"{GET} or next(iter(store.search(settings_of(user_id))), None)"
            ),
            "Reading should change nothing": edit(
                'else "en"', 'else save_language(store, user_id, "en") or "en"'
            ),
        },
    ),
    "page-through": Proof(
        right=[
            """
            def all_items(store, prefix, offset=0):
                page = store.search(prefix, offset=offset)
                return page if len(page) < 10 else page + all_items(store, prefix, offset + 10)
            """,
            """
            import itertools

            def all_items(store, prefix):
                pages = (store.search(prefix, limit=25, offset=at) for at in itertools.count(0, 25))
                return [item for page in itertools.takewhile(len, pages) for item in page]
            """,
            edit("limit=100", "limit=7"),
            edit("def all", "async def all", "store.search", "await store.asearch"),
        ],
        wrong={
            "9999 at once": "def all_items(store, prefix): return store.search(prefix, limit=9999)",
            "101 at once": edit("limit=100", "limit=101"),
            "500 at once": """
            async def all_items(store, prefix):
                items = []
                while page := await store.asearch(prefix, limit=500, offset=len(items)):
                    items += page
                return items
            """,
            "I got 100. Your searches had the offsets 0.": edit("while page", "if page"),
            "I got 1,000.": paged("range(0, 1000, 100)"),
            "I got 10,000.": paged("range(0, 10_000, 100)"),
            "Some came twice": paged("range(5)"),
            "offsets 0, 101, 202": paged("range(0, 20_000, 101)"),
            "`offset` move on": edit(", offset=len(items)", ""),
            "What ends the loop": edit(
                "while page :=", "while (page :=", ")):", "))) is not None:"
            ),
            "`extend` adds": edit("extend", "append"),
            "holds a `dict`.": edit("extend(page)", "extend(item.value for item in page)"),
            "got None": edit("return items", "pass"),
            "Your code searched ().": edit("search(prefix", "search(()"),
            "an item from ('users', 'mei', 'log')": edit("search(prefix", "search(prefix[:2]"),
            "left some out": edit(
                "return items", "return list({i.key: i for i in items}.values())"
            ),
            "left over": """
            def all_items(store, prefix, items=[]):
                start = len(items)
                while page := store.search(prefix, limit=100, offset=len(items) - start):
                    items.extend(page)
                return items
            """,
            "Your code deleted": edit(
                ", offset=len(items)",
                "",
                "items.extend(page)",
                "items += [store.delete(i.namespace, i.key) or i for i in page]",
            ),
        },
    ),
    "safe-label": Proof(
        right=[
            edit(DIGEST, "str(user_id).encode().hex()"),
            edit(DIGEST, 'str(user_id).replace("%", "%25").replace(".", "%2E")'),
            edit("hexdigest()", "hexdigest()[:16]"),
            edit(DIGEST, "str(uuid.uuid5(uuid.NAMESPACE_URL, str(user_id)))", "hashlib", "uuid"),
            edit(DIGEST, "base64.b32encode(str(user_id).encode()).decode()", "hashlib", "base64"),
            edit(
                "str(user_id)", "(SALT + str(user_id))", "def label", 'SALT = "pepper"\ndef label'
            ),
            edit("def label", "import functools\n@functools.cache\ndef label"),
            "label_for = lambda user_id: '-'.join(str(ord(c)) for c in str(user_id))",
        ],
        wrong={
            "I got 207, which a store refuses": edit(DIGEST, "user_id"),
            '"mei.lin@example.org", which a store refuses': edit(DIGEST, "str(user_id)"),
            "stands in for a dot": edit(DIGEST, 'str(user_id).replace(".", "_")'),
            "the same for 207": edit(DIGEST, '"user"'),
            "mei<DOT>lin": edit(DIGEST, 'str(user_id).replace(".", "<DOT>")'),
            'the id "Kofi"': edit("str(user_id)", "str(user_id).lower()"),
            'the id "kofi "': edit("str(user_id)", "str(user_id).strip()"),
            'the id "0207"': edit("str(user_id)", 'str(user_id).lstrip("0")'),
            'the id "zo?"': edit("encode()", 'encode("ascii", "replace")'),
            'the id "mei.lin@example.com"': edit(
                "str(user_id)", "str(user_id).removesuffix('.com').removesuffix('.org')"
            ),
            'the id "xxx': edit(DIGEST, "str(user_id).encode().hex()[:128]"),
            "labels this short": edit("hexdigest()", "hexdigest()[:4]"),
            'the id "user': edit("hexdigest()", "hexdigest()[:8]"),
            "Python's `hash`": edit(DIGEST, "hex(hash(str(user_id)))"),
            "for 207. The same id": edit(DIGEST, "uuid.uuid4().hex", "hashlib", "uuid"),
            'for "207". The same id': edit("str(user_id)", "repr(user_id)"),
            "`label_for(207)`": edit("str(user_id)", "user_id"),
            "as after a restart": edit(
                ".encode()",
                ".encode() + SALT",
                "def label",
                "import os\nSALT = os.urandom(8)\ndef label",
            ),
            "in a variable": """
            LABELS = {}

            def label_for(user_id):
                return LABELS.setdefault(str(user_id), f"user{len(LABELS):012}")
            """,
        },
    ),
    "users-with-category": Proof(
        right=[
            """
            def users_with(store, category):
                items = store.search(("users",), limit=10**6)
                return sorted({i.namespace[1] for i in items if i.namespace[2] == category})
            """,
            """
            def users_with(store, category):
                found = []
                while page := store.list_namespaces(suffix=(category,), offset=len(found)):
                    found += page
                return sorted(user for kind, user, _ in found if kind == "users")
            """,
            filtered("n[2] == category"),
            edit(WILDCARD, 'prefix=("users",), suffix=(category,)'),
        ],
        wrong={
            "got 100. Your last call to the store stopped at `limit=100`": edit(", limit=1000", ""),
            "`limit=200`": edit("1000", "200"),
            "`limit=999`": edit("1000", "999"),
            "got 500": edit(
                WILDCARD,
                'prefix=("users",)',
                "in namespaces",
                "in namespaces if namespace[2] == category",
            ),
            "got 300.": edit(IDS, f"{IDS}[:300]"),
            "an organisation": edit(WILDCARD, "suffix=(category,)"),
            "second label": edit("namespace[1]", "namespace"),
            "got None": edit(IDS, f"{IDS} or None"),
            "got ('art'": edit(IDS, f"tuple({IDS})"),
            "out of order": edit(IDS, f"{IDS}[::-1]"),
            "got ['ines', 'noor', 'omar']": filtered("category in n[2]"),
            "got ['ines', 'noor']": filtered("n[2].startswith(category)"),
            "\"art\" has only [('users', 'art', 'recipes')]": filtered("category in n"),
            "matches your `prefix=('users', '*', 'trips')`": edit(
                "category), limit", '"trips"), limit'
            ),
            "suffix='recipes'`": edit(WILDCARD, 'prefix=("users",), suffix=(category)'),
            "got 0.": filtered("n[1] == category"),
            "I asked who has books,": edit("category), limit", '"recipes"), limit'),
            "more than once": """
            def users_with(store, category):
                items = store.search(("users",), limit=10**6)
                return sorted(i.namespace[1] for i in items if i.namespace[2] == category)
            """,
        },
    ),
}

TestProofs = prove("02", PROOFS)


@pytest.mark.parametrize(
    ("id", "attempt", "ending"),
    [
        ("namespace-mismatch", 'Expected "tw", got "en".', 'got "en".'),
        ("page-through", "holds a `dict`.", "a `dict`."),
        ("safe-label", 'the id "Kofi"', "share their memories."),
        ("safe-label", 'the id "xxx', "share their memories."),
        ("users-with-category", "got 300.", "got 300."),
        ("users-with-category", "got 0.", "got 0."),
    ],
)
def test_no_cause_is_named_without_evidence(id, attempt, ending):
    assert outcome_of("02", id, PROOFS[id].wrong[attempt]).message.endswith(ending)
