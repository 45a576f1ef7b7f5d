import json
import socket
from importlib import metadata
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.doctor import examinations
from course_utils.pasting import command
from tests.support.providers import KEY, selected


def finding(subject):
    return next(each for each in examinations.examine() if each.subject == subject)


def write_env(text, encoding="utf-8"):
    Path(".env").write_text(text, encoding=encoding)


def test_a_healthy_setup_has_no_problem():
    assert [each for each in examinations.examine() if each.level == "problem"] == []


def test_a_kernel_of_another_python(tmp_path, monkeypatch):
    folder = tmp_path / "other" / "kernels" / "python3"
    folder.mkdir(parents=True)
    spec = {"argv": ["/another/bin/python"], "display_name": "Another", "language": "python"}
    (folder / "kernel.json").write_text(json.dumps(spec), encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "other"))
    found = finding("Kernel")
    assert found.level == "warning"
    assert (
        "/another/bin/python" in found.message
        and command("start", Path("my-course")) in found.message
    )


@pytest.mark.parametrize(
    ("pin", "level", "words"),
    [
        ("rich==0.1", "warning", f"rich is {metadata.version('rich')}, not 0.1"),
        ("wordllama==1", "problem", "wordllama is not installed"),
        ("needed-by-a-library==1", "warning", "needed-by-a-library is not installed"),
    ],
)
def test_drifted_and_missing_packages(monkeypatch, pin, level, words):
    def version(name, real=metadata.version):
        return real("not-here" if name == "wordllama" else name)

    required = [f"{pin}; extra == 'pinned'", "other==1; extra == 'redis'", "b==1; os_name == 'x'"]
    monkeypatch.setattr(metadata, "requires", lambda name: required)
    monkeypatch.setattr(metadata, "version", version)
    found = finding("Versions")
    assert found.level == level
    assert found.message.startswith(f"{words}. ") and f"{pin}`" in found.message


@pytest.mark.parametrize(("count", "cure"), [(12, "p11==1`"), (200, "install the course again")])
def test_many_packages_that_differ_are_counted(monkeypatch, count, cure):
    monkeypatch.setattr(metadata, "requires", lambda name: [f"p{n}==1" for n in range(count)])
    message = finding("Versions").message
    assert f"p4 is not installed; and {count - 5} more differ." in message
    assert cure in message and len(message) < 600


def test_an_env_file_that_cannot_be_read():
    write_env("COURSE_MODEL=offline", encoding="utf-16")
    found = finding("Settings")
    assert found.level == "problem" and "save it again as UTF-8" in found.message


def test_an_env_file_that_notepad_named():
    Path(".env.txt").touch()
    assert any("rename it to .env" in each.message for each in examinations.examine())


def test_tracing_in_the_environment_or_the_env_file(monkeypatch):
    assert finding("Tracing").level == "ok"
    write_env("LANGSMITH_TRACING=true")
    assert "LANGSMITH_TRACING is true" in finding("Tracing").message
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "true")
    assert "LANGCHAIN_TRACING_V2 is true in the environment" in finding("Tracing").message


def test_a_missing_key_and_a_stopped_ollama():
    with socket.socket() as ours:  # bound but not listening, so a connection is refused
        ours.bind(("127.0.0.1", 0))
        host = f"http://127.0.0.1:{ours.getsockname()[1]}"
        write_env(f"COURSE_MODEL=openai:m\nCOURSE_EMBEDDINGS=ollama:m\nOLLAMA_HOST={host}")
        messages = {each.subject: each.message for each in examinations.examine()}
    assert "OPENAI_API_KEY is not set" in messages["Chat model"]
    assert "ollama serve" in messages["Embeddings"]


def test_no_key_or_password_is_shown(monkeypatch):
    def leak():
        raise RuntimeError("from-the-file from-the-shell sk-pasted redis://me:p@ss@127.0.0.1")

    write_env("OPENAI_API_KEY=from-the-file")
    monkeypatch.setenv("SOME_TOKEN", "from-the-shell")
    monkeypatch.setattr(examinations, "python", leak)
    assert finding("Python").message.startswith("RuntimeError: *** *** *** redis://***@127.0.0.1")


def report(*options):
    result = CliRunner().invoke(app, ["doctor", *options])
    return result.exit_code, " ".join(result.output.split())


def test_a_request_is_sent_only_when_asked():
    with selected("openai") as server:
        assert report()[1].count("doctor --call") == 2
        assert server.requests == []
        code, said = report("--call")
    assert code == 0 and "answered, and called a tool" in said and "256 dimensions" in said
    assert len(server.requests) == 2


def test_a_model_that_calls_no_tool_is_a_warning():
    with selected("deepseek", "unhelpful"):
        code, said = report("--call")
    assert code == 0 and "warning Chat model" in said and "did not call the tool" in said


def test_a_refused_request_is_a_problem_with_its_own_cure():
    with selected("openai") as server:
        server.key = "another"
        code, said = report("--call")
    assert code == 1 and said.count("did not accept the key") == 2
    assert KEY[:-2] not in said and "install the course again" not in said


def test_the_local_model_is_described_and_not_loaded(monkeypatch):
    write_env("COURSE_MODEL=Local: some/repo")
    monkeypatch.setattr("course_utils.local.status.describe", lambda source: f"{source} is ready")
    monkeypatch.setattr("course_utils.local.chat.local_chat_model", pytest.fail)
    assert finding("Chat model").message.startswith("some/repo is ready")
