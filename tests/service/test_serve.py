"""Starting the service for real: `memory-course serve`, and the project's own entry points."""

import os
import re
import signal
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from harness import Service

from benchmarks.service_recall import MOVE
from course_utils.project.template import source, write_project
from drivers.served import SERVE, served
from tests.support.chat_server import chat_server
from tests.support.notebooks import network_cut_off
from tests.support.servers import new_postgres_database, unanswering_port

OWN = (sys.executable, "-m", "assistant", "--port", "0")


@pytest.fixture(autouse=True)
def no_settings_of_the_service(monkeypatch):
    for name in ("MODEL", "EMBEDDINGS", "SERVICE_SECRET", "DATABASE_URL", "DATA_DIR"):
        monkeypatch.delenv(name, raising=False)


def move(customer):
    return [customer.say(text, str(number)) for number, text in enumerate(MOVE)][-1]


def refusal(command, **variables):
    variables = os.environ | {"PYTHONPATH": str(source())} | variables
    ended = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=90)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr, ended.stderr
    return " ".join(ended.stderr.split())


def test_offline_it_follows_a_move_and_keeps_its_data_in_one_process(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://127.0.0.1:9/somebodys")  # never used
    with network_cut_off(tmp_path) as guard:
        for name, value in guard.items():
            monkeypatch.setenv(name, value)
        with served(tmp_path) as service:
            ana = service.customer("ana@example.com")
            assert "stand-in" in ana.get("/health")["model"]
            reply = move(ana)
            assert "Oslo" in reply and "Lisbon" not in reply
            assert "Oslo" in ana.say("What do you know about me?")
            assert "Quito" not in ana.say("Where was I born?")  # a worked example's town
            shown = []
            for link in service.links:
                address, token = link.split("/#token=")
                headers = {"Authorization": f"Bearer {token}"}
                shown.append(service.http.get(f"{address}/memories", headers=headers).text)
            assert ["Oslo" in each for each in shown] == [True, False]
            assert "Another service is using" in refusal(SERVE)

    assert "other embeddings" in refusal(SERVE, COURSE_EMBEDDINGS="stub")
    with served(tmp_path) as service:
        assert "Oslo" in service.customer("ana@example.com").say("Where do I live?", "next day")


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_it_quietly_as_soon_as_the_links_are_out():
    with subprocess.Popen(SERVE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            next(line for line in process.stdout if b"#token=" in line)
            process.send_signal(signal.SIGINT)
            assert (process.wait(60), process.stderr.read()) == (0, b"")
        finally:
            process.kill()


def test_a_real_model_follows_a_move(real_model, tmp_path):
    with served(tmp_path) as service:
        ana = service.customer()
        reply = move(ana)
        assert "Oslo" in reply and "Lisbon" not in reply
        assert list(ana.memories()) == ["I moved to Oslo"]
        assert "Oslo" not in service.customer().say("Where do I live?")


def test_it_serves_a_learners_own_project(tmp_path):
    write_project(tmp_path / "mine", finished=False)
    with served(tmp_path, [*SERVE, "--project", "mine", "--data", "elsewhere"]) as service:
        assert service.customer().request("GET", "/memories").status_code == 500  # the first gap
    assert (tmp_path / "elsewhere" / "memories.db").exists()
    assert "is not a project" in refusal([*SERVE, "--project", "elsewhere"])


def test_what_stops_it_starting_is_said_in_a_sentence(tmp_path):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "memories.db").write_text("not a database" * 100)
    assert "at least 32 characters" in refusal(SERVE, SERVICE_SECRET="secret")
    assert "cannot be opened" in refusal([*SERVE, "--data", "broken"])
    assert "MODEL or EMBEDDINGS" in refusal(OWN, MODEL="banana")
    with unanswering_port(listening=True) as port:
        assert "already in use" in refusal([*SERVE, "--port", str(port)])
    with unanswering_port(listening=False) as port:
        said = refusal(OWN, DATABASE_URL=f"postgresql://ana:hunter2@127.0.0.1:{port}/db")
        assert "DATABASE_URL does not work" in said and "hunter2" not in said


def test_the_project_talks_to_a_hosted_model_that_the_environment_names(tmp_path, monkeypatch):
    with chat_server("capable", "llama.cpp") as server:
        monkeypatch.setenv("PYTHONPATH", str(source()))
        monkeypatch.setenv("MODEL", "openai:some-model")
        monkeypatch.setenv("OPENAI_API_KEY", "not-a-real-key")
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.port}/v1")
        with served(tmp_path, OWN) as service:
            assert service.customer().get("/health") == {"model": "openai:some-model"}
            assert "Oslo" in move(service.customer())
    assert server.requests and server.rejected == []


def test_uvicorns_two_workers_outlive_the_killing_of_one(tmp_path):
    service = Service(source(), tmp_path)
    command = [sys.executable, "-m", "uvicorn", "assistant.__main__:app", "--factory"]
    with new_postgres_database() as url, socket.create_server(("127.0.0.1", 0)) as listener:
        variables = {"DATABASE_URL": url, "SERVICE_SECRET": service.secret}
        log = (tmp_path / "log.txt").open("w")
        server = subprocess.Popen(
            [*command, "--workers", "2", "--fd", str(listener.fileno())],
            env=os.environ | variables | {"PYTHONPATH": str(source())},
            pass_fds=[listener.fileno()],
            stderr=log,
        )
        try:
            service.addresses[0] = f"http://127.0.0.1:{listener.getsockname()[1]}"
            service.http = httpx.Client(timeout=90, headers={"Connection": "close"})
            ana = service.customer()
            assert "Oslo" in move(ana)
            first = int(re.findall(r"Started server process \[(\d+)\]", service.log())[0])
            (worker,) = (it for it in psutil.Process(server.pid).children() if it.pid == first)
            worker.kill()
            assert "Oslo" in ana.say("Where do I live?")
        finally:
            server.terminate()
            server.wait()
            service.__exit__()
            log.close()
