from drivers.attempts import edit
from tests.support.proofs import Proof, prove

KEY = 'path.removeprefix("/memories")'
OLD_LINES = '*old["content"].splitlines()'
GET = 'request.runtime.store.get(user_files(request.runtime), "/AGENTS.md")'

TestProofs = prove(
    "11",
    {
        "route-memory-files": Proof(
            right=[
                """
                def make_backend():
                    private = StoreBackend(namespace=lambda rt: ("files", rt.context.user_id))
                    return CompositeBackend(StateBackend(), {"/memories": private})
                """,
                edit("memories}", 'memories, "/scratch/": StateBackend()}'),
            ],
            wrong={
                "start with your route": edit('"/memories/"', '"memories/"'),
                "needs a comma": edit(
                    '"users", runtime.context.user_id, "files"', "runtime.context.user_id"
                ),
                "'Context' object": edit("context.user_id", 'context["user_id"]'),
                "mei can read it": edit("runtime.context.user_id", '"ana"'),
                "kofi2 can read it": edit("context.user_id", "context.user_id[:4]"),
                "thread. The store holds": edit('"files")', "uuid.uuid4().hex)"),
                'route "/scratch/" took it': edit("memories}", 'memories, "/scratch/": memories}'),
                'route "/team/" took it': """
                    def make_backend():
                        team = StoreBackend(namespace=lambda runtime: ("team", "files"))
                        routes = {"/memories/": StoreBackend(namespace=user_files), "/team/": team}
                        return CompositeBackend(default=StateBackend(), routes=routes)
                """,
                "not in the store that I gave": edit(
                    "StoreBackend(", "StoreBackend(store=InMemoryStore(), "
                ),
                "is the default": edit("default=StateBackend()", "default=memories"),
                "expected a backend": edit("return ", ""),
                "the notebook's own store": edit("StoreBackend(", "StoreBackend(store=store, "),
            },
        ),
        "append-to-memory-file": Proof(
            right=[
                r"""
                def add_line(store, user_id, path, line):
                    mine = ("users", user_id, "files")
                    files = StoreBackend(store=store, namespace=lambda _: mine)
                    key = path[len("/memories"):]
                    old = files.download_files([key])[0].content
                    files.write(key, old.decode().rstrip("\n") + "\n" + line if old else line)
                """,
                r"""
                def add_line(store, user_id, path, line):
                    place = ("users", user_id, "files"), "/" + path.split("/", 2)[2]
                    text = item.value["content"] if (item := store.get(*place)) else ""
                    if text and not text.endswith("\n"):
                        text += "\n"
                    store.put(*place, {"content": text + line})
                """,
            ],
            wrong={
                "'/memories/bees.md')": edit(KEY, "path"),
                "'bees.md')": edit('"/memories")', '"/memories/")'),
                "'/more/list.md')": edit(KEY, 'path.replace("/memories", "")'),
                "'mei', 'files'), and you changed [(('users', 'kofi'": edit(
                    '"users", user_id', '"users", "kofi"'
                ),
                'under "content"': edit('old | {"content"', '{"text"'),
                "got ['Order a queen']": edit(OLD_LINES + ", ", ""),
                "Two hivesOrder": edit('"\\n".join(lines)', 'old["content"] + line'),
                "got ['Two hives', 'Buy a smoker']": edit(", line]", ', "Buy a smoker"]'),
                "got ['Order a queen', 'Two hives']": edit(
                    f"{OLD_LINES}, line", f"line, {OLD_LINES}"
                ),
                "got ['- Feed', ''": edit(".splitlines()", ".strip().splitlines()"),
                "got ['  - Feed', '  - Inspect', ": edit(
                    "join(lines)", "join(filter(None, lines))"
                ),
                "Inspect\\n'. Nothing in the store changed": edit(
                    "join(lines)", "join(dict.fromkeys(lines))"
                ),
                "no such file. Nothing in the store changed": edit(
                    "    store.put", "    item and store.put"
                ),
                "There was no such file. I called": edit(' if item else {"content": ""}', ""),
            },
        ),
        "shared-handbook": Proof(
            right=[
                edit(
                    '["/handbook/**"]',
                    '["/**"]',
                    "[read_only]",
                    '[FilesystemPermission(["write"], ["/memories/**"]), read_only]',
                ),
                edit(
                    '"/handbook/**"',
                    '"/handbook/**", "/handbook/**/.*"',
                    '"/memories/":',
                    '"/memories":',
                ),
            ],
            wrong={
                "lacks the store": edit("        store=store,\n", ""),
                "in ('users', 'kofi', 'files').": edit('"/handbook/AGENTS.md", ', ""),
                "in ('orgs', 'kofi', 'files')": edit("context.org_id", "context.user_id"),
                "mei of airfield": edit("rt.context.org_id", '"apiary"'),
                "changed ['/handbook/AGENTS.md'": edit(', mode="deny"', ""),
                "changed ['/handbook/pay/new.md']": edit("/handbook/**", "/handbook/*"),
                "changed ['/handbook/rota.csv']": edit("/handbook/**", "/handbook/**/*.md"),
                "/draft.md, and it was still": edit(
                    "StateBackend()", "StoreBackend(namespace=user_files)"
                ),
                "/notes/plan.md, and it was still": edit(
                    "routes = {", 'routes = {"/notes/": StoreBackend(namespace=user_files),'
                ),
                "lacks the checkpointer": edit("        checkpointer=checkpointer,\n", ""),
                "paused to ask": edit('"deny"', '"interrupt"'),
                "permission denied for write on /memories/hives.md": edit("/handbook/**", "/**"),
                "yield.csv, and it is not in": edit(
                    '"/handbook/**"', '"/handbook/**", "/**/*.csv"'
                ),
                "could not read it back": edit(
                    "[read_only]",
                    '[read_only, FilesystemPermission(["read"], ["/memories/**"], "deny")]',
                ),
                "which exists, and got": edit('["write"]', '["read", "write"]'),
            },
        ),
        "reload-memory-file": Proof(
            right=[
                """
                from langchain.agents.middleware import wrap_model_call
                from langchain.messages import SystemMessage

                @wrap_model_call
                def fresh_memory(request, handler):
                    mine = ("users", request.runtime.context.user_id, "files")
                    if item := request.runtime.store.get(mine, "/AGENTS.md"):
                        text = item.value["content"] + request.system_prompt
                        request = request.override(system_message=SystemMessage(text))
                    return handler(request)
                """,
                edit(
                    'item.value["content"]', '"> " + item.value["content"].replace("\\n", "\\n> ")'
                ),
            ],
            wrong={
                "system prompt is gone": edit("{request.system_prompt}", ""),
                'asked for the key "/memories/AGENTS.md"': edit(
                    '"/AGENTS.md"', '"/memories/AGENTS.md"'
                ),
                "a whole dictionary": edit('item.value["content"]', "str(item.value)"),
                "Between two turns": edit(
                    "@dynamic_prompt",
                    "SEEN = {}\n@dynamic_prompt",
                    GET,
                    f"SEEN.setdefault(request.runtime.context.user_id, {GET})",
                ),
                "was sent Kofi's": edit(
                    "user_files(request.runtime)", '("users", "kofi", "files")'
                ),
                "200 are not in the prompt": edit('["content"]', '["content"].splitlines()[0]'),
                "lines, 114 are not": edit('["content"]', '["content"][:2000]'),
                'or part of it: the model got "Answer': edit(
                    "system_prompt}", "system_prompt.splitlines()[0]}"
                ),
                "diary.md": edit(
                    'item.value["content"] if item else "(empty)"',
                    '"\\n".join(each.value["content"] for each in '
                    "request.runtime.store.search(user_files(request.runtime)))",
                ),
                "Mei has no /memories/AGENTS.md. I ran": edit(' if item else "(empty)"', ""),
                "middle of a turn": edit(
                    "@dynamic_prompt",
                    "TURNS = {}\n@dynamic_prompt",
                    "    item = ",
                    "    said = [each for each in request.messages if each.type == 'human']\n"
                    "    turn = request.runtime.context.user_id, len(said)\n    item = ",
                    GET,
                    f"TURNS.setdefault(turn, {GET})",
                ),
                "I deleted Kofi's file": edit(
                    "@dynamic_prompt",
                    "LAST = {}\n@dynamic_prompt",
                    "    notes = ",
                    "    user = request.runtime.context.user_id\n"
                    "    item = LAST[user] = item or LAST.get(user)\n    notes = ",
                ),
                "is not middleware": edit("@dynamic_prompt\n", ""),
            },
        ),
    },
)
