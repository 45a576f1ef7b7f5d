import pytest
from typer.testing import CliRunner

from course_utils import get_chat_model
from course_utils.cli import app
from course_utils.local.source import DEFAULT
from course_utils.local.status import describe
from course_utils.models.choice import is_paid
from tests.local.support import python, refusal, tiny_gguf

COMMAND = "from course_utils.cli import app; app()"


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "my-course" / "lessons").mkdir(parents=True)
    return tmp_path / "my-course"


def invoke(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def address_from(server):
    line = next(line for line in server.stdout if line.startswith("COURSE_LOCAL_SERVER="))
    return line.strip().partition("=")[2]


def test_model_tries_a_file_and_selects_it(real_model, workspace, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "offline")
    (workspace / ".env").write_text("COURSE_MODEL=ollama:other\nKEPT=1\n")
    monkeypatch.chdir(real_model.parent)
    result = invoke("model", real_model.name, "--workspace", workspace)
    assert f"{real_model.stem} answers: " in result.output
    assert "in place of ollama:other" in result.output
    assert "Your shell's COURSE_MODEL=offline comes first" in result.output
    assert (workspace / ".env").read_text() == f"COURSE_MODEL=local:{real_model}\nKEPT=1\n"


def test_model_does_not_hide_an_env_file_above_the_workspace(real_model, workspace, tmp_path):
    (tmp_path / ".env").write_text("KEPT=1\n")
    assert invoke("model").exit_code == 0
    assert (tmp_path / ".env").read_text() == f"KEPT=1\nCOURSE_MODEL=local:{real_model}\n"
    assert not (workspace / ".env").exists()


def test_a_model_that_fails_is_not_selected(hub, workspace):
    hub.repos[DEFAULT.repo] = {DEFAULT.wanted: b"not a model"}
    result = invoke("model")
    assert result.exit_code == 1
    assert "is not a model" in result.stderr
    assert not (workspace / ".env").exists()


def test_a_copy_for_a_room_needs_no_workspace_and_loads_nothing(hub, tmp_path):
    data = tiny_gguf(tmp_path / "made.gguf").read_bytes()
    hub.repos[DEFAULT.repo] = {DEFAULT.wanted: data}
    assert invoke("model", "--copy-to", "usb stick").exit_code == 0
    (copy,) = (tmp_path / "usb stick").iterdir()
    assert (copy.name, copy.read_bytes()) == (DEFAULT.wanted, data)
    assert "cannot be written" in invoke("model", "--copy-to", "made.gguf").stderr


def test_a_copy_is_of_the_model_that_the_workspace_selects(workspace, tmp_path):
    tiny_gguf(workspace / "mine.gguf")
    (workspace / ".env").write_text("COURSE_MODEL=local:mine.gguf")
    assert "memory-course model mine.gguf" in invoke("model", "--copy-to", "stick").output
    assert (tmp_path / "stick" / "mine.gguf").is_file()


def test_a_faulty_line_stops_it_before_any_download(hub, workspace):
    (workspace / ".env").write_text('$env:COURSE_MODEL="local"')
    assert "Line 1 of" in invoke("model").stderr
    assert hub.requests == []


def test_a_class_shares_a_served_model_and_downloads_none(real_model, hub, workspace, monkeypatch):
    with python(COMMAND, "serve-model", "--port", "0") as server:
        address = address_from(server)
        assert "@127.0.0.1:" in address
        monkeypatch.delenv("COURSE_MODEL")
        monkeypatch.setenv("COURSE_LOCAL_SERVER", address.replace("//", "//wrong"))
        assert "refused the key" in refusal(describe, "")

        monkeypatch.setenv("COURSE_LOCAL_SERVER", address)
        assert invoke("model").exit_code == 0
        assert (workspace / ".env").read_text() == "COURSE_MODEL=local\n"
        monkeypatch.chdir(workspace / "lessons")
        model = get_chat_model()
        assert model.invoke("Say hello.", max_tokens=1).text == "Hello"
        assert not is_paid()
    assert "serve-model" in refusal(get_chat_model)
    assert "serve-model" in refusal(model.invoke, "Say hello.")
    assert hub.requests == []


def test_a_model_that_never_stops_is_cut_off(real_model, own_cache, monkeypatch):
    lowered = f"from course_utils.local import limits; limits.REPLY_TOKENS = 5; {COMMAND}"
    with python(lowered, "serve-model", "--port", "0") as server:
        monkeypatch.setenv("COURSE_LOCAL_SERVER", address_from(server))
        monkeypatch.setenv("COURSE_MODEL", "local")
        reply = get_chat_model().invoke("Count.", extra_body={"ignore_eos": True})
    assert reply.usage_metadata["output_tokens"] == 5
