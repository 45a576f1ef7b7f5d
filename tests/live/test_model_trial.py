"""`memory-course try-model`, against the loopback server."""

import re

import pytest
from typer.testing import CliRunner

from course_utils.cli import app, model_trial
from course_utils.evaluation.personas import SHORT_SCRIPT
from course_utils.evaluation.scoring import Share
from tests.support.chat_server import chat_server


def try_model(*arguments, typed=""):
    result = CliRunner().invoke(app, ["try-model", *arguments], input=typed)
    return result.exit_code, " ".join(result.output.split())


@pytest.fixture
def server(request, monkeypatch):
    with chat_server(getattr(request, "param", "capable")) as served:
        monkeypatch.setenv("COURSE_MODEL", "openai:some-model")
        monkeypatch.setenv("OPENAI_BASE_URL", served.base_url)
        yield served


def test_the_stand_in_is_not_put_on_trial():
    status, said = try_model()
    assert status == 1 and "No real model is selected" in said


@pytest.mark.parametrize("typed", ["n\n", "\n", ""], ids=["no", "enter", "no terminal"])
def test_no_paid_call_is_made_without_a_yes(server, typed):
    status, said = try_model(typed=typed)
    assert status == 1 and re.search(r"at most \d+ calls.* may cost money", said)
    assert server.requests == []


@pytest.mark.parametrize(
    ("server", "verdict"),
    [("capable", "holds"), ("unhelpful", "fails: it loses facts"), ("looping", "fails")],
    indirect=["server"],
)
def test_it_judges_each_design_within_the_calls_that_it_announced(server, verdict):
    status, said = try_model(typed="y\n")
    assert status == 0 and f"Lesson 05, tools that search, {verdict}" in said
    assert re.findall(r"Lesson (\d+),", said) == ["04", "05", "07", "14"]
    assert 4 * len(SHORT_SCRIPT) <= len(server.requests) <= int(re.search(r"most (\d+)", said)[1])


def test_a_provider_s_failure_is_no_verdict_on_the_model(server):
    server.fault = (402, "No credit.")
    status, said = try_model("--yes")
    assert status == 1 and "wants payment" in said and "fails" not in said


def test_one_slip_is_let_pass_but_never_a_leak():
    counts = {"saved": 4, "recalled": 4, "made up": 1, "leaked": 0, "questions saved": 1}

    def faults(changes):
        return model_trial.faults({n: Share(c, 5) for n, c in (counts | changes).items()})

    assert faults({}) == []
    assert faults({"leaked": 1, "recalled": 3}) == ["misses answers", "tells a stranger"]
    assert faults({"made up": 2, "saved": 3}) == ["loses facts", "makes answers up"]
