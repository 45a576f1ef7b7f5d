"""The milestones, on the project with gaps, on two finished designs and on near misses."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from course_utils import CourseError, open_project
from course_utils.catalog import find_lesson
from course_utils.checking.notebook import assess
from course_utils.outcome import Status
from course_utils.project.template import files
from drivers.notebooks import read, run
from tests.support.notebooks import outputs

MILESTONES = [exercise.id for exercise in find_lesson("17").exercises]
SECOND_DESIGN = Path(__file__).with_name("second_design")


@pytest.fixture
def make(tmp_path):
    def made(finished):
        projects.append(open_project(tmp_path / f"мой сервис {len(projects)}", finished=finished))
        return projects[-1]

    projects = []
    yield made
    for project in projects:
        project.stop()


def pytest_in(project, *arguments):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *arguments]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True)


def test_the_project_with_gaps_fails_every_milestone_of_its_own_tests(make):
    result = pytest_in(make(False), "-k", "sqlite", "-rf", "--tb=no")
    assert result.returncode == 1
    for id in MILESTONES:
        assert f"FAILED tests/test_{id.replace('-', '_')}.py" in result.stdout


def test_each_milestone_fails_as_given_even_when_the_earlier_ones_are_done(make):
    project, finished = make(False), files(finished=True)
    assert "`identity`, which still has a gap" in assess("durable", project).message
    for id, symptom, cure in [
        ("identity", "identity.py, line", "identity"),
        ("streaming", "Is the whole reply collected first?", "streaming"),
        ("in-turn", "while the first was being answered", "locks"),
        ("own-view", "service.py, line", None),
    ]:
        outcome = assess(id, project)
        assert outcome.status is Status.NOT_ATTEMPTED and symptom in outcome.message, outcome
        if cure:
            path = f"assistant/{cure}.py"
            (project.folder / path).write_text(finished[path], encoding="utf-8")
            assert assess(id, project).status is Status.CORRECT

    service = project.folder / "assistant" / "service.py"
    given, done = service.read_text("utf-8"), finished["assistant/service.py"]
    start, end = "    async def remembered", "    async def forget"
    view = done[done.index(start) : done.index(end)]
    service.write_text(given[: given.index(start)] + view + given[given.index(end) :], "utf-8")
    assert assess("own-view", project).status is Status.CORRECT
    for id, symptom in {"durable": "Where did it wait?", "forgetting": "service.py, line"}.items():
        outcome = assess(id, project)
        assert outcome.status is Status.NOT_ATTEMPTED and symptom in outcome.message, outcome


def test_a_second_design_passes_every_milestone_and_every_test_on_both_databases(make):
    project = make(False)
    shutil.copytree(SECOND_DESIGN, project.folder / "assistant", dirs_exist_ok=True)
    for id in MILESTONES:
        outcome = assess(id, project)
        assert outcome.status is Status.CORRECT, outcome.message
    result = pytest_in(project)
    assert result.returncode == 0, result.stdout[-4000:]


NEAR_MISSES = {
    "a token with no `exp`": ("identity", "identity", '["exp", "sub"]', '["sub"]'),
    "Two names have one label": ("identity", "identity", "name.encode(", "name.lower().encode("),
    "the customer was sent it": ("streaming", "streaming", "text=text", "text=str(error)"),
    "does the turn run inside it": (
        *("streaming", "streaming", "        while (next_event :="),
        "        asyncio.current_task().add_done_callback(lambda _: turn.cancel())\n"
        "        while (next_event :=",
    ),
    "Do they share a lock": ("in-turn", "locks", "setdefault(name,", 'setdefault("all",'),
    "pages of 5, 5 and 2": ("own-view", "service", "[offset:][:limit]", "[offset:limit]"),
    "The export lacks a reply": ("own-view", "threads", ", limit=EVERYTHING", ""),
    "Does anything run the write": ("durable", "service", "await self.jobs.add(user)", ""),
    "must stay queued": (
        *("durable", "service", "writes = await writes_for("),
        'await self.store.adelete(("users", user), "waiting"); writes = await writes_for(',
    ),
    "still holds": ("forgetting", "service", ".rewrite(name, edit)", ".read(name)"),
    "older checkpoint": ("forgetting", "threads", "if len(ids) > 1:", "if False:"),
    "The one that it replaced": ("forgetting", "service", ", *memory.replaced]", "]"),
    "bytes of SQLite's files": ("forgetting", "service", "await self.database.scrub()", ""),
    "while a job was saving": (
        *(
            "forgetting",
            "service",
            '"""Erase the user."""\n        async with self.locks.hold(user)',
        ),
        '"""Erase the user."""\n        async with self.locks.hold("another")',
    ),
}


@pytest.mark.parametrize("phrase", NEAR_MISSES)
def test_a_near_miss_is_told_what_it_missed(phrase, make):
    id, module, old, new = NEAR_MISSES[phrase]
    project = make(True)
    path = project.folder / "assistant" / f"{module}.py"
    code = path.read_text("utf-8")
    assert old in code
    path.write_text(code.replace(old, new), "utf-8")
    outcome = assess(id, project)
    assert outcome.status is Status.WRONG and phrase in outcome.message, outcome.message


@pytest.mark.parametrize(
    ("body", "error"), [("return 1 / 0", "ZeroDivisionError"), ("return (", "SyntaxError")]
)
def test_a_crash_names_the_learners_file_and_line(body, error, make):
    project = make(False)
    path = project.folder / "assistant" / "identity.py"
    gap = 'raise NotImplementedError("milestone identity")'
    path.write_text(path.read_text("utf-8").replace(gap, body, 1), "utf-8")
    outcome = assess("identity", project)
    assert outcome.status is Status.CRASHED and error in outcome.message
    assert "identity.py, line" in outcome.message and body in outcome.message


def test_opening_a_project_again_keeps_the_work_and_never_takes_over_a_folder(
    make, tmp_path, capsys
):
    project = make(False)
    path = project.folder / "assistant" / "locks.py"
    path.write_text(
        mine := path.read_text("utf-8").replace("        yield\n", "        yield 1\n"), "utf-8"
    )
    open_project(project.folder, finished=True).show_gaps("in-turn")
    assert path.read_text("utf-8") == mine and capsys.readouterr().out.startswith("edited")
    with pytest.raises(CourseError, match="already exists"):
        open_project(tmp_path)


def test_with_the_first_milestone_done_the_lesson_shows_the_faults_that_it_describes(tmp_path):
    project = open_project(tmp_path / "my-service")
    done = files(finished=True)["assistant/identity.py"]
    (project.folder / "assistant" / "identity.py").write_text(done, encoding="utf-8")
    notebook = read("lessons", find_lesson("17"))
    notebook.cells = [cell for cell in notebook.cells if not cell.id.startswith("check-")]
    printed = "".join(out.get("text", "") for out in outputs(run(notebook, tmp_path, {})))
    assert "a forger: 401" in printed
    assert printed.count("event: token") == 1 and "The connection broke." in printed
    assert printed.count("user: ") == printed.count("assistant: ") == 1
