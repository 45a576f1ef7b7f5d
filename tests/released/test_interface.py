"""Every call, command line and setting of the first release is still valid."""

import inspect
import os
import time
from functools import reduce
from importlib import import_module
from inspect import Parameter
from unittest.mock import patch

import pytest
import typer
from langchain.chat_models import init_chat_model

import course_utils
from course_utils.catalog import find_exercise
from course_utils.checking.worker import TimeIsUp, run_limited
from course_utils.cli import app
from course_utils.providers import build_live
from tests.support.chat_server import chat_server
from tests.support.providers import KEY, write_env
from tests.support.released import exercise_ids, listing, unpack

RELEASED = listing("interface")
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def parameters(text):
    return list(inspect.signature(eval(f"lambda {text}: None")).parameters.values())


def breaks(then, now):
    """Why a call that suited the first parameters could fail, or mean something else."""
    by_position = [each for each in now if each.kind in BY_POSITION]
    by_name = {each.name: each for each in now if each.kind in BY_NAME}
    always_given = []
    for place, old in enumerate(then):
        if old.kind in VARIADIC:
            if old.kind not in [each.kind for each in now]:
                yield f"{old} is gone"
            elif old.kind is Parameter.VAR_POSITIONAL and len(by_position) > place:
                yield f"{by_position[place].name} takes the first of {old}"
            continue
        new = by_name.get(old.name)
        if old.kind in BY_POSITION:
            named, new = new, by_position[place] if place < len(by_position) else None
            if old.kind in BY_NAME and new is not named:
                new = None
        if new is None:
            yield f"{old.name} cannot be given as it was"
        elif old.default is old.empty:
            always_given.append(new)
    for new in now:
        if new.default is new.empty and new.kind not in VARIADIC and new not in always_given:
            yield f"{new.name} is required"


@pytest.mark.parametrize(
    ("then", "now", "is_break"),
    [
        ("a, b=1", "a, b=2, c=3, *, d=4", False),
        ("a, /, *, b", "x, b=1", False),
        ("a, *rest, **more", "a=1, *others, **options", False),
        ("a, b", "b, a", True),
        ("a=1", "x=1", True),
        ("a=1", "a", True),
        ("a=1", "*, a=1", True),
        ("a", "a, /", True),
        ("a", "a, *, b", True),
        ("*, a=1", "**options", True),
        ("*rest", "a=1, *rest", True),
        ("**more", "", True),
    ],
)
def test_a_break_is_told_from_an_addition(then, now, is_break):
    assert any(breaks(parameters(then), parameters(now))) == is_break


@pytest.mark.parametrize("module", RELEASED["calls"])
def test_every_call_is_still_valid(module):
    found = []
    for line in RELEASED["calls"][module]:
        name, is_call, rest = line.removeprefix("async ").partition("(")
        value = reduce(getattr, name.split("."), import_module(module))
        if is_call:
            now = list(inspect.signature(value).parameters.values())
            found += [f"{line}: {why}" for why in breaks(parameters(rest[:-1]), now)]
            assert inspect.iscoroutinefunction(value) == line.startswith("async "), line
    assert found == []


def test_a_star_import_gives_every_name():
    names = {line.partition("(")[0].partition(".")[0] for line in RELEASED["calls"]["course_utils"]}
    assert names <= set(course_utils.__all__)


def test_every_exercise_is_in_its_lesson(tmp_path):
    home = unpack(tmp_path)
    for path in home.glob("solutions/*.ipynb"):
        assert {find_exercise(id).lesson for id in exercise_ids(home, path.stem)} == {path.stem}


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_every_command_line_is_still_understood(name):
    command = typer.main.get_command(app).commands[name]
    usage = RELEASED["commands"][name]
    least = ["1" for word in usage if not word.startswith("[")]
    command.make_context(name, least.copy())
    # Different numbers, which suit every type, show that each argument lands where it did.
    arguments = [word.strip("[]") for word in usage if not word.startswith("[-")]
    most = [[str(n)] * (1 + word.endswith("...")) for n, word in enumerate(arguments)]
    words = [word for values in most for word in values]
    parsed = command.make_context(name, words.copy()).params
    for argument, values in zip(arguments, most, strict=True):
        got = parsed[argument.rstrip(".").lower()]
        assert [str(each) for each in (got if argument.endswith("...") else [got])] == values
    for option in (word.strip("[]") for word in usage if word.startswith("[-")):
        command.make_context(name, [*option.replace("VALUE", "2").split(), *words])


def choose_embeddings(give):
    for value, kind in [("stub", "Stub"), ("bundled", "Bundled")]:
        give({"COURSE_EMBEDDINGS": value})
        assert type(course_utils.get_embeddings()).__name__ == f"{kind}Embeddings"


def choose_offline(give):
    give({"COURSE_MODEL": "offline"})
    assert isinstance(course_utils.get_chat_model(), course_utils.OfflineChatModel)


def reach_openai(give, build=course_utils.get_chat_model):
    with chat_server() as server:
        server.key = KEY
        give(
            {"COURSE_MODEL": "openai:m", "OPENAI_API_KEY": KEY, "OPENAI_BASE_URL": server.base_url}
        )
        build().invoke("Hello")
    assert server.requests[-1]["model"] == "m"


def reach_ollama(give, build=course_utils.get_chat_model):
    with chat_server(provider="ollama") as server:
        give({"COURSE_MODEL": "ollama:qwen3", "OLLAMA_HOST": f"127.0.0.1:{server.port}"})
        build().invoke("Hello")
    assert server.requests[-1]["model"] == "qwen3"


def name_servers(give):
    urls = {"POSTGRES_URL": "postgresql://127.0.0.1:9/none", "REDIS_URL": "redis://127.0.0.1:9"}
    give(urls)
    assert {name: course_utils.setting(name) for name in urls} == urls


def seal(give):
    give({"MEMORY_COURSE_SEALED": "1", "COURSE_EMBEDDINGS": "stub"})
    assert isinstance(course_utils.get_embeddings(), course_utils.BundledEmbeddings)


def insist(give):
    give({"MEMORY_COURSE_MUST_PASS": "1"})
    with pytest.raises(AssertionError, match="safe-label is wrong"):
        course_utils.check("safe-label", lambda text: text)


TRIALS = {
    "COURSE_EMBEDDINGS": choose_embeddings,
    "COURSE_MODEL": choose_offline,
    "MEMORY_COURSE_MUST_PASS": insist,
    "MEMORY_COURSE_SEALED": seal,
    "OLLAMA_HOST": reach_ollama,
    "OPENAI_API_KEY": reach_openai,
    "OPENAI_BASE_URL": reach_openai,
    "POSTGRES_URL": name_servers,
    "REDIS_URL": name_servers,
}


@pytest.mark.parametrize("name", RELEASED["settings"])
def test_a_setting_has_its_effect_from_the_environment(name):
    with patch.dict(os.environ):
        TRIALS[name](os.environ.update)


@pytest.mark.parametrize("name", [n for n in RELEASED["settings"] if not n.startswith("MEMORY_")])
def test_a_setting_has_its_effect_from_a_file(name):
    TRIALS[name](write_env)


@pytest.mark.parametrize("reach", [reach_openai, reach_ollama])
def test_build_live_still_builds_a_model(reach):
    def build():
        choice = course_utils.setting("COURSE_MODEL")
        return build_live("COURSE_MODEL", choice, init_chat_model, local=["offline"], openai={})

    reach(write_env, build)
    with pytest.raises(course_utils.CourseError, match="use one of offline, "):
        build_live("COURSE_MODEL", "gpt", init_chat_model, local=["offline"], openai={})


def test_work_that_overruns_still_ends_in_time_is_up():
    assert isinstance(run_limited(lambda: time.sleep(0.2), 0.01).exception(), TimeIsUp)
