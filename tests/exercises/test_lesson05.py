from drivers.attempts import edit
from tests.support.proofs import Proof, prove

KEY = "hashlib.sha256(text.encode()).hexdigest()[:16]"
MINE = '("users", runtime.context.user_id, "memories")'
TEXTS = 'hit.value["text"] for hit in hits'
PUT = "    runtime.store.put("

TestProofs = prove(
    "05",
    {
        "index-the-field": Proof(
            right=[
                """
                def make_recipe_store(model):
                    (vector,) = model.embed_documents(["soup"])
                    index = dict(embed=model.embed_documents, dims=len(vector), fields=["dish"])
                    return InMemoryStore(index=index)
                """,
                edit('["dish"]', '("dish",)', '"any text"', '"soup"'),
            ],
            wrong={
                "nothing in it was embedded. `fields` is ['text']": edit('"dish"', '"text"'),
                '"dish". It has to be a list': edit('["dish"]', '"dish"'),
                "`fields` is None": edit(', "fields": ["dish"]', ""),
                "got ['Plum pie', 'kofi']": edit('"dish"', '"dish", "added_by"'),
                "got ['kofi']": edit('"dish"', '"added_by"'),
                "`dims` is 256": edit('"dims": dims', '"dims": 256'),
                "`dims` is 1.": edit('embed_query("any text")', 'embed_documents(["any text"])'),
                "another model": edit('"embed": embeddings', '"embed": BundledEmbeddings()'),
                "got None": edit("return ", ""),
            },
        ),
        "score-threshold": Proof(
            right=[
                """
                def relevant(store, user_id, query, threshold):
                    texts = []
                    for hit in store.search(("users", user_id, "memories"), query=query):
                        if hit.score is not None and not hit.score < threshold:
                            texts.append(hit.value["text"])
                    return texts[:3]
                """,
                edit("query=query", "query=query.strip().lower()"),
            ],
            wrong={
                "place 4 with a score of 0.385, and should not": edit(", limit=3", ""),
                "place 3 with a score of 0.600, and is missing": edit("limit=3", "limit=2"),
                "place 3 with a score of 0.600, and should not": edit(">= threshold", ">= 0.2"),
                "score of 0.800, and is missing": edit(">=", ">"),
                "threshold 0.922": edit("hit.score >=", "round(hit.score, 2) >="),
                "score of 0.000, and is missing": edit("hit.score is not None", "hit.score"),
                "score of -0.600, and should not": edit("hit.score >=", "abs(hit.score) >="),
                "No search was given a `query`": edit("query=query, ", ""),
                "Where do I travel?": edit("query=query", 'query="music"'),
                "best first": edit("in hits if", "in hits[::-1] if"),
                "is in ('users', 'kofi', 'drafts')": edit(', "memories")', ")"),
                "is in ('users', 'mei', 'memories')": edit(', user_id, "memories")', ",)"),
                '0000" has no score': edit(
                    "hit.score is not None and hit.score", "(hit.score or 0)"
                ),
                "not the text of a memory": edit('hit.value["text"]', "hit.key"),
                "list of strings, got None": edit("threshold]", "threshold] or None"),
                "noor's memories has no score. I called": edit("hit.score is not None and ", ""),
            },
        ),
        "search-by-meaning": Proof(
            right=[
                edit(KEY, "text", 'join(hit.value["text"]', 'join("- " + hit.value["text"]'),
                edit(TEXTS, "f'{hit.value[\"text\"]} ({hit.score:.2f})' for hit in hits"),
                edit(
                    KEY,
                    '__import__("uuid").uuid4().hex',
                    PUT,
                    f"    hits = runtime.store.search({MINE}, query=text, limit=1)\n"
                    f"    if text not in [{TEXTS}]:\n    {PUT}",
                ),
            ],
            wrong={
                'key "memory" was used again': edit(KEY, '"memory"'),
                'That erased "Goes to the coast': edit(KEY, "text[:100]"),
                'erased "住在北京"': edit("text.encode()", 'text.encode("ascii", "ignore")'),
                'erased "Codes in C"': edit(KEY, '"".join(filter(str.isalnum, text))'),
                "Python's `hash`": edit(KEY, "str(hash(text))"),
                '"I like silence" is stored twice': edit(KEY, '__import__("uuid").uuid4().hex'),
                "wrote {'memory':": edit('{"text": text}', '{"memory": text}'),
                "in ('memories',)": edit(MINE, '("memories",)'),
                "in ('users', 'kofi').": edit(', "memories")', ")"),
                "a confirmation": edit('    return "Saved."', ""),
                "No search was given": edit("query=query, ", ""),
                "place 4": edit("limit=3", "limit=5"),
                "best first": edit("in hits)", "in hits[:1] + hits[:0:-1])"),
                "score of -0.600, and is missing": edit("in hits)", "in hits if hit.score >= 0)"),
                "is in ('users', 'kofi', 'drafts')": edit(f"{MINE}, query", f"{MINE}[:2], query"),
                "is in ('users', 'mei', 'memories')": edit(f"{MINE}, query", '("users",), query'),
                "a line for each": edit('"\\n".join', '", ".join'),
                "plain lines": edit(TEXTS, "str(hit.value) for hit in hits"),
                "there are none": edit(' or "Nothing is saved."', ""),
            },
        ),
    },
)
