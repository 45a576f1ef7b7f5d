import json
import re
import shlex
from pathlib import Path

import pytest
from traitlets.config.loader import PyFileConfigLoader
from typer.testing import CliRunner

from course_utils.cli import app

CHECKOUT = Path(__file__).parents[2]
FOLDER = CHECKOUT / ".devcontainer"
TEXT = (FOLDER / "devcontainer.json").read_text(encoding="utf-8")
CONTAINER = json.loads(re.sub(r"(?m)^\s*//.*", "", TEXT))


def test_its_command_makes_the_file_that_it_opens():
    _, launcher, *arguments = shlex.split(CONTAINER["updateContentCommand"])
    assert (CHECKOUT / launcher).is_file()
    assert CliRunner().invoke(app, arguments).exit_code == 0
    (lesson,) = CONTAINER["customizations"]["codespaces"]["openFiles"]
    assert Path(lesson).is_file()


def test_the_editor_gets_the_environment_that_the_images_user_makes():
    environment = CONTAINER["containerEnv"]["UV_PROJECT_ENVIRONMENT"]
    settings = CONTAINER["customizations"]["vscode"]["settings"]
    assert settings["python.defaultInterpreterPath"] == f"{environment}/bin/python"
    assert environment.startswith(f"/home/{CONTAINER['remoteUser']}/")
    image = (FOLDER / CONTAINER["build"]["dockerfile"]).read_text(encoding="utf-8")
    assert re.search(rf"useradd --create-home .* {CONTAINER['remoteUser']}\n", image)


@pytest.fixture
def server_settings():
    variable = CONTAINER["containerEnv"]["JUPYTER_CONFIG_PATH"]
    folder = variable.replace("${containerWorkspaceFolder}", str(CHECKOUT))
    return lambda: PyFileConfigLoader("jupyter_server_config.py", folder).load_config().ServerApp


def test_jupyter_admits_only_this_codespaces_forwarded_port(server_settings, monkeypatch):
    monkeypatch.setenv("CODESPACE_NAME", "mine")
    monkeypatch.setenv("GITHUB_CODESPACES_PORT_FORWARDING_DOMAIN", "ports.invalid")
    (port,) = CONTAINER["forwardPorts"]
    host = f"mine-{port}.ports.invalid"
    ours = [f"https://{host}", f"http://localhost:{port}"]
    others = [f"https://not{host}", f"https://{host}.invalid", f"http://localhost:{port}0"]
    pattern = server_settings().allow_origin_pat
    assert [origin for origin in ours + others if re.match(pattern, origin)] == ours
    assert server_settings().local_hostnames == ["localhost", host]

    monkeypatch.delenv("CODESPACE_NAME")
    assert server_settings() == {"use_redirect_file": False}
