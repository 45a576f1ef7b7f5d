"""What lesson 11 says about Deep Agents."""

import pytest
from deepagents import FilesystemPermission, create_deep_agent
from deepagents.backends import CompositeBackend, StateBackend, StoreBackend
from langgraph.checkpoint.memory import InMemorySaver

from course_utils import ScriptedChatModel, open_store, tool_call
from course_utils.checking.trials import FreshStore, contents
from course_utils.exercises.lesson11 import Member, files_of, play, read, write

KOFI = Member("kofi")
NOTE = "/memories/AGENTS.md"


def routed(route="/memories/"):
    files = StoreBackend(namespace=lambda runtime: files_of(runtime.context.user_id))
    return CompositeBackend(default=StateBackend(), routes={route: files})


def deep_agent(**options):
    model, store = ScriptedChatModel(replies=[]), FreshStore()
    agent = create_deep_agent(model, store=store, checkpointer=InMemorySaver(), **options)
    return agent, model, store


def test_the_file_tools_and_the_step_limit():
    agent, model, _ = deep_agent()
    play(agent, model, KOFI, "1")
    offered = {tool["name"] for tool in model.tools}
    assert offered >= {"ls", "read_file", "write_file", "edit_file", "delete", "glob", "grep"}
    assert agent.config["recursion_limit"] == 9_999


@pytest.mark.parametrize("backend", [None, routed("memories/")], ids=["default", "no slash"])
def test_files_that_no_route_matches_end_with_the_thread(backend):
    agent, model, store = deep_agent(backend=backend)
    play(agent, model, KOFI, "1", write(NOTE, "bees"))
    assert "bees" in play(agent, model, KOFI, "1", read(NOTE)).results[-1]
    assert "not found" in play(agent, model, KOFI, "2", read(NOTE)).results[-1]
    assert not contents(store)


def test_a_file_is_one_item_keyed_without_its_route_and_replaced_whole():
    agent, model, store = deep_agent(backend=routed())
    play(agent, model, KOFI, "1", write(NOTE, "bees"))
    play(agent, model, KOFI, "2", write(NOTE, "goats\nhens"))
    texts = {at: value["content"] for at, value in contents(store).items()}
    assert texts == {(files_of("kofi"), "/AGENTS.md"): "goats\nhens"}
    (missing,) = play(agent, model, Member("mei"), "3", read(NOTE)).results
    assert "'/AGENTS.md' not found" in missing


def test_a_key_that_keeps_the_route_shows_up_one_folder_down():
    agent, model, store = deep_agent(backend=routed())
    store.put(files_of("kofi"), NOTE, {"content": "bees"})
    there, below = play(agent, model, KOFI, "1", read(NOTE), read(f"/memories{NOTE}")).results
    assert "not found" in there
    assert "bees" in below


def test_files_outlive_a_database_connection(tmp_path):
    model = ScriptedChatModel(replies=[])
    for call in (write(NOTE, "Keeps bees"), read(NOTE)):
        with open_store(f"sqlite:///{tmp_path / 'files.db'}") as store:
            agent = create_deep_agent(model, backend=routed(), store=store)
            (result,) = play(agent, model, KOFI, "1", call).results
    assert "Keeps bees" in result


def test_grep_matches_exact_text():
    files = StoreBackend(store=FreshStore(), namespace=lambda _: ("files",))
    files.write("/a.md", "Keeps bees")
    assert files.grep("bees").matches
    assert not files.grep("b.es").matches


def test_memory_files_are_loaded_once_per_thread():
    agent, model, store = deep_agent(backend=routed(), memory=[NOTE])
    store.put(files_of("kofi"), "/AGENTS.md", {"content": "Keeps bees"})
    store.put(files_of("kofi"), "/other.md", {"content": "Keeps goats"})
    prompt = play(agent, model, KOFI, "1").prompt
    loaded, _, instructions = prompt.partition("</agent_memory>")
    assert "Keeps bees" in loaded.partition("<agent_memory>")[2]
    assert "edit_file" in instructions
    assert "Keeps goats" not in prompt

    store.delete(files_of("kofi"), "/AGENTS.md")
    assert "Keeps bees" in play(agent, model, KOFI, "1").prompt
    assert "(No memory loaded)" in play(agent, model, KOFI, "2").prompt


def test_denying_writes_covers_editing_and_deleting():
    rule = FilesystemPermission(operations=["write"], paths=["/memories/**"], mode="deny")
    agent, model, store = deep_agent(backend=routed(), permissions=[rule])
    store.put(files_of("kofi"), "/AGENTS.md", {"content": "bees"})
    for call in [
        write(NOTE, "goats"),
        tool_call("edit_file", file_path=NOTE, old_string="bees", new_string="goats"),
        tool_call("delete", file_path=NOTE),
    ]:
        assert "permission denied" in play(agent, model, KOFI, "1", call).results[-1]
    assert list(contents(store).values()) == [{"content": "bees"}]


def test_two_stars_miss_names_that_start_with_a_dot_and_the_folder_cannot_be_deleted():
    rule = FilesystemPermission(operations=["write"], paths=["/memories/**"], mode="deny")
    agent, model, store = deep_agent(backend=routed(), permissions=[rule])
    store.put(files_of("kofi"), "/AGENTS.md", {"content": "bees"})
    play(agent, model, KOFI, "1", tool_call("delete", file_path="/memories"))
    play(agent, model, KOFI, "2", write("/memories/.hidden", "wasps"))
    assert sorted(key for _, key in contents(store)) == ["/.hidden", "/AGENTS.md"]


def test_of_two_overlapping_edits_one_is_lost():
    class Overlapping(FreshStore):
        def put(self, namespace, key, value):
            if value["content"] == "wasps, goats":  # the first edit has read, and not yet written
                files.edit("/a.md", "goats", "hens")
                assert self.get(namespace, key).value["content"] == "bees, hens"
            super().put(namespace, key, value)

    store = Overlapping()
    files = StoreBackend(store=store, namespace=lambda _: ("files",))
    files.write("/a.md", "bees, goats")
    files.edit("/a.md", "bees", "wasps")
    assert store.get(("files",), "/a.md").value["content"] == "wasps, goats"


@pytest.mark.parametrize("user", ["zoë", "kofi mensah"])
def test_some_user_ids_are_refused(user):
    files = StoreBackend(store=FreshStore(), namespace=lambda _: files_of(user))
    with pytest.raises(ValueError, match="disallowed characters"):
        files.write("/a.md", "bees")


def test_backend_factories_are_gone():
    with pytest.raises(TypeError, match="Backend factories were removed"):
        deep_agent(backend=lambda runtime: StateBackend(runtime))
