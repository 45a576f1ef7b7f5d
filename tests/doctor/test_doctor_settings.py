"""`doctor` examines the settings that the lessons will read."""

import shutil
import socket
from pathlib import Path

import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from course_utils.doctor import examinations
from course_utils.doctor.setting_values import JUDGES
from course_utils.env_lines import NAMES
from course_utils.settings import setting

EXAMPLE = Path(__file__).parents[2] / ".env.example"
VALUES = {  # a good one, and a bad one
    "COURSE_MODEL": ("offline", "banana"),
    "COURSE_EMBEDDINGS": ("stub", "banana"),
    "COURSE_MODEL_OPTIONS": ('{"temperature": 0}', "{temperature: 0}"),
    "COURSE_STRUCTURED_OUTPUT": ("json_schema", "banana"),
    "COURSE_TIMEOUT": ("2.5", "5 minutes"),
    "COURSE_MAX_STEPS": ("3", "0"),
    "COURSE_LOCAL_THREADS": ("1", "-1"),
    "COURSE_LOCAL_CONTEXT": ("4096", "8k"),
    "COURSE_LOCAL_FOLDER": ("new/models", ".env/models"),
    "COURSE_LOCAL_SERVER": ("http://hush@127.0.0.1:8080", "hush@127.0.0.1"),
    "OPENAI_BASE_URL": ("http://127.0.0.1:8080/v1", "hush.example/v1"),
    "OPENAI_API_BASE": ("http://127.0.0.1:8080/v1", "hush"),
    "OLLAMA_HOST": ("127.0.0.1", "127.0.0.1:hush"),
    "HF_ENDPOINT": ("http://127.0.0.1:8080", "hush"),
    "OPENAI_API_KEY": ("hush", "hush…"),
    "OLLAMA_API_KEY": ("hush", "${hush}"),
    "HF_TOKEN": ("hush", "hush…"),
    "POSTGRES_URL": ("postgresql://me:hush@127.0.0.1/db", "mysql://me:hush@127.0.0.1/db"),
    "REDIS_URL": ("redis://:hush@127.0.0.1", "redis://:hush@127.0.0.1:port"),
    "SERVICE_SECRET": ("hush" * 8, "hush"),
}


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    for name in ("lessons", "solutions", "docs/images", ".course"):
        (tmp_path / "my-course" / name).mkdir(parents=True)
    for folder in (tmp_path, tmp_path / "my-course"):
        shutil.copy(EXAMPLE, folder)
    for slow in ("versions", "libraries", "kernel", "vector_search"):
        monkeypatch.setattr(examinations, slow, lambda *_: "not examined")
    monkeypatch.setattr(examinations, "material", lambda: tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network"))
    for name in VALUES:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "my-course"


def run(*words):
    return CliRunner().invoke(app, ["doctor", *map(str, words)], catch_exceptions=False)


def complaints(*words):
    return [line for line in run(*words).stdout.splitlines() if not line.startswith("ok")]


def write(path, text):
    Path(path).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("folder", ["..", ".", "lessons", "solutions", "docs/images"])
def test_from_any_folder_it_reads_what_the_lessons_read(workspace, monkeypatch, folder):
    write(workspace / ".env", "\nCOURSE_MODEL=banana")
    monkeypatch.chdir(workspace / folder)
    result = run()
    assert result.exit_code == 1
    assert f"Workspace: {workspace}\n" in result.stdout
    assert f"then {workspace / '.env'}\n" in result.stdout
    (line,) = complaints()
    assert "'banana' is not understood" in line and f"line 2 of {workspace / '.env'}" in line


def test_a_named_workspace(workspace):
    moved = workspace.rename(workspace.with_name("Ana's course"))
    write(moved / "lessons" / ".env", "COURSE_MODEL=banana")
    assert run().exit_code == 0 and "Workspace: none yet" in run().stdout
    assert run(moved.name).exit_code == 1
    assert "no workspace" in run("mistyped").stderr


def test_every_setting_is_judged():
    assert set(VALUES) == set(NAMES) == {*JUDGES, "COURSE_MODEL", "COURSE_EMBEDDINGS"}


@pytest.mark.parametrize("name", VALUES)
def test_a_bad_value_is_a_problem_even_when_nothing_uses_it_yet(workspace, name):
    good, bad = VALUES[name]
    write(workspace / ".env", f"{name}={good}")
    assert complaints() == []
    write(workspace / ".env", f"{name}={bad}")
    (line,) = complaints()
    assert line.startswith("problem") and f"{name} is on line 1 of" in line and "hush" not in line


def test_every_faulty_line_is_reported_at_once(workspace):
    write(workspace / ".env", '$env:COURSE_MODEL="local"\nA=1\n"OPENAI_API_KEY=hush"')
    first, second = [line for line in complaints() if "Settings" in line]
    assert "Line 1 of" in first and "Line 3 of" in second and "hush" not in run().stdout


def test_a_file_that_a_nearer_one_hides(workspace, tmp_path):
    write(workspace / ".env", "COURSE_TIMEOUT=5")
    write(".env", "ANOTHER_PROGRAMS=1")
    assert complaints() == []
    write(".env", "COURSE_MODEL=local")
    (line,) = complaints()
    assert f"{tmp_path / '.env'} is hidden" in line
    assert f"move COURSE_MODEL to {workspace / '.env'}" in line


@pytest.mark.parametrize("folder", ["..", ".", "lessons", "solutions"])
@pytest.mark.parametrize(
    "name", [".env.txt", ".env.example", "env", "my.env", ".env-Copy1.example"]
)
def test_a_misnamed_file(workspace, monkeypatch, folder, name):
    path = (workspace / folder / name).resolve()
    write(path, EXAMPLE.read_text(encoding="utf-8") + "COURSE_MODEL=local\n")
    monkeypatch.chdir(workspace / "docs")
    (line,) = complaints()
    assert line.startswith(f"warning Settings: {path} is not read")


def test_a_file_in_a_folder_that_the_lessons_do_not_look_in(workspace):
    write(workspace / "solutions" / ".env", "COURSE_MODEL=local")
    (line,) = complaints()
    assert f"move it to {workspace / '.env'}" in line


def test_files_that_only_look_like_settings(workspace):
    (workspace / ".env").mkdir()  # a virtual environment
    write("env.py", "COURSE_MODEL='local'")
    write(".env.production", "OTHER=1")
    Path("env.png").write_bytes(b"\x89PNG\0")
    assert complaints() == []


@pytest.mark.parametrize("later", ["7", ""])
def test_a_later_line_overrides_an_earlier_one(workspace, monkeypatch, later):
    write(workspace / ".env", f"COURSE_TIMEOUT=5\nA=1\ncourse_timeout={later}")
    (line,) = complaints()
    assert "sets COURSE_TIMEOUT again, and overrides line 1" in line
    monkeypatch.chdir(workspace)
    assert setting("COURSE_TIMEOUT") == (later or None)


def test_the_environment_overrides_a_line(workspace, monkeypatch):
    write(workspace / ".env", "COURSE_TIMEOUT=5\nOPENAI_API_KEY=hush")
    monkeypatch.setenv("COURSE_TIMEOUT", "5")
    monkeypatch.setenv("OPENAI_API_KEY", "other")
    (line,) = complaints()
    assert "OPENAI_API_KEY in the environment overrides line 2" in line and "hush" not in line
    write(workspace / ".env", "OPENAI_BASE_URL=https://example.com\nOPENAI_API_KEY=hush")
    assert complaints() == []  # beside its address, the file's key is the one that is used


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("COURSE_MODLE", "COURSE_MODEL"),
        ("course-model", "COURSE_MODEL"),
        ("COURS_MODEL", "COURSE_MODEL"),
        ("COURSE_EMBEDDING", "COURSE_EMBEDDINGS"),
        ("OPEN_AI_API_KEY", "OPENAI_API_KEY"),
    ],
)
def test_a_misspelt_name(workspace, name, meant):
    others = "MY_REDIS_URL=1\nDATABASE_URL=1\nPOSTGRES_USER=1\nREDIS_URI=1\nOPENAI_API_TYPE=1"
    write(workspace / ".env", f"{name}=local\n{others}")
    (line,) = complaints()
    assert line.startswith("warning") and "line 1 of" in line and f"mean {meant}?" in line


def test_a_file_that_hides_a_library(workspace):
    write(workspace / "lessons" / "langchain.py", "raise SystemExit")
    write(workspace / "mcp.py", "")  # no lesson runs here
    (line,) = complaints()
    assert line.startswith(f"problem Your files: {workspace / 'lessons' / 'langchain.py'} hides")


def test_a_misspelt_name_in_the_environment(monkeypatch):
    monkeypatch.setenv("COURSE_ID", "a learning platform's")
    monkeypatch.setenv("COURSE_MODLE", "local")
    (line,) = complaints()
    assert "COURSE_MODLE (the environment)" in line
