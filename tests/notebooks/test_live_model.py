"""Every solution through the real clients, against a loopback server with a provider's rules."""

from pathlib import Path

import pytest

from course_utils.catalog import lessons
from course_utils.project.template import LESSON
from drivers.notebooks import read, run
from tests.support import rerouting
from tests.support.chat_server import chat_server
from tests.support.notebooks import check_outcomes, network_cut_off, outputs
from tests.support.providers import SETTINGS, write_env

OTHERS = ("deepseek", "ollama", "dashscope", "llama.cpp", "openrouter")


def code_of(lesson):
    cells = read("solutions", lesson).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "code")


def runs_of(lesson):
    """OpenAI differs most, so it runs every lesson. The others share them out."""
    code = code_of(lesson)
    yield "openai", "capable"
    if "create_deep_agent" in code:
        yield "ollama", "capable"  # the longest requests, in the smallest context
    if "with_structured_output" in code:
        yield "deepseek", "capable"
        yield "llama.cpp", "sloppy"
    yield OTHERS[int(lesson.number) % len(OTHERS)], "unhelpful"


def rerouted_too(guard, server, folder):
    """The guard's variables, with a mock transport in the kernel and in whatever it starts."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(
        "from runpy import run_path\n"
        f"{Path(guard['PYTHONPATH'], 'sitecustomize.py').read_text(encoding='utf-8')}\n"
        f"run_path({rerouting.__file__!r})['reroute']({server.port})\n",
        encoding="utf-8",
    )
    return guard | {"PYTHONPATH": str(folder)}


RUNS = [
    pytest.param(lesson, provider, style, id=f"{lesson.number}-{provider}-{style}")
    for lesson in lessons()
    if lesson.number != LESSON  # it selects no model, and its requests are for its own server
    for provider, style in runs_of(lesson)
]


@pytest.mark.parametrize(("lesson", "provider", "style"), RUNS)
def test_the_solution_runs_unedited(lesson, provider, style, tmp_path):
    notebook, code = read("solutions", lesson), code_of(lesson)
    with chat_server(style, provider) as server, network_cut_off(tmp_path) as guard:
        write_env(SETTINGS[provider], tmp_path)
        run(notebook, tmp_path, rerouted_too(guard, server, tmp_path / "site"))

    assert server.rejected == []
    assert "encrypted_content" not in str(outputs(notebook))  # OpenAI's blocks, shown as text
    assert check_outcomes(notebook) == {each.id: "correct" for each in lesson.exercises}
    if "get_chat_model(" in code or "_when_offline(" in code:
        # Only the Responses API has `store`, and only the other two have `messages`.
        assert any({"messages", "store"} & request.keys() for request in server.requests)
