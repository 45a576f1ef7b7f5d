"""`memory-course record`, with the loopback server as the real model."""

import pytest
from typer.testing import CliRunner

from course_utils import CourseError, RecordedChatModel, get_chat_model
from course_utils.authoring.taping import taping
from course_utils.cli import app
from course_utils.recordings import recording
from tests.support.chat_server import chat_server

LESSON = """\
# ---
# jupyter:
#   course:
#     title: A trial
#     summary: One request.
#     objectives: [ask]
#     prerequisites: []
# ---

# %% [markdown] minutes=1
# ## It asks

# %%
from course_utils import recorded_when_offline

recorded_when_offline("mine").invoke("Hello")

# %% [raw] role="questions"
# []

# %% [markdown] role="instructor"
# ### Misconceptions
# ### What to cut
# ### Discussion
"""
MODEL = "openai:some-model"
LABEL = f"{MODEL} at 127.0.0.1"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(recording, "FOLDER", tmp_path)
    with chat_server() as served:
        monkeypatch.setenv("OPENAI_BASE_URL", served.base_url)
        yield served
    recording.read_recording.cache_clear()


def record(*texts, model=MODEL):
    with taping("mine", model):
        return [RecordedChatModel("mine").invoke(text).text for text in texts]


def test_the_command_records_what_a_lesson_asks(server, tmp_path, monkeypatch):
    (tmp_path / "solutions" / "source").mkdir(parents=True)
    (tmp_path / "solutions" / "source" / "01_trial.py").write_text(LESSON, encoding="utf-8")

    result = CliRunner().invoke(app, ["record", f"mine={MODEL}"])

    assert result.output.strip() == "Recorded 1 replies as mine."
    played = RecordedChatModel("mine").invoke("Hello").text
    assert len(server.requests) == 1
    assert recording.read_recording("mine").about["model"] == LABEL
    monkeypatch.setenv("COURSE_MODEL", MODEL)
    assert played == get_chat_model().invoke("Hello").text


@pytest.mark.parametrize(
    ("argument", "phrase"), [("mine", "is not NAME=MODEL"), (f"mine={MODEL}", 'plays "mine"')]
)
def test_a_mistaken_argument_gets_a_sentence(server, argument, phrase):
    result = CliRunner().invoke(app, ["record", argument])
    assert result.exit_code == 1 and phrase in " ".join(result.output.split())


def test_the_stand_in_cannot_be_recorded(server):
    with pytest.raises(CourseError, match="not a real model"):
        record("Hello", model="offline")


def test_recording_again_asks_only_what_is_new_and_drops_what_is_unused(server):
    record("Hello", "Thanks")
    record("Hello", "Where do I live?")
    assert len(server.requests) == 3
    with pytest.raises(CourseError, match="no reply"):
        RecordedChatModel("mine").invoke("Thanks")


def test_another_model_shares_no_reply(server):
    record("Hello")
    record("Hello", model="openai:other-model")
    assert [request["model"] for request in server.requests] == ["some-model", "other-model"]


@pytest.mark.parametrize(("model", "replies"), [(MODEL, 2), ("openai:other-model", 1)])
def test_an_interruption_loses_no_reply_and_mixes_no_models(server, model, replies):
    record("Hello")
    with pytest.raises(KeyboardInterrupt), taping("mine", model):
        RecordedChatModel("mine").invoke("Thanks")
        raise KeyboardInterrupt
    kept = recording.read_recording("mine")
    assert (kept.about["model"], len(kept.entries)) == (LABEL, replies)
