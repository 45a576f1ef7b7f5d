"""A lesson is reset or upgraded while JupyterLab is running."""

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from course_utils.catalog import find_lesson, solution_of
from course_utils.cli import app

pytestmark = pytest.mark.browser

LESSON = find_lesson("00")
PATH, EXERCISE = f"lessons/{LESSON.file_name}", LESSON.exercises[0]
ANSWER = f"{solution_of(EXERCISE)}  # typed just now"


@pytest.fixture
def invoke(course, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(course.workspace.parent / "data"))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(course.workspace.parent / "runtime"))
    monkeypatch.chdir(course.workspace)

    def invoke(*words):
        return CliRunner().invoke(app, words, catch_exceptions=False)

    assert invoke("reset", "00").exit_code == 0
    return invoke


def solve(notebook):
    notebook.type_into(notebook.cell(f"work-{EXERCISE.id}"), ANSWER)
    notebook.run_all()
    expect(notebook.cell(f"check-{EXERCISE.id}")).to_contain_text("Correct.")


def reopen(notebook):
    notebook.page.evaluate(
        "async path => { await jupyterapp.commands.execute('docmanager:open', {path}) }", PATH
    )
    notebook.wait_for_kernel()


def close(notebook):
    notebook.command("application:close")
    expect(notebook.panel).to_have_count(0)


def expect_a_new_kernel(notebook):
    expect(notebook.run(notebook.cell(f"check-{EXERCISE.id}"))).to_contain_text("NameError")


def test_reset_waits_for_the_tab_and_then_ends_its_kernel(course, invoke):
    with course.open(PATH) as notebook:
        solve(notebook)
        refused = invoke("reset", "00")
        assert refused.exit_code == 1 and refused.stderr.endswith(" reset 00\n")
        assert list(course.workspace.glob("lessons/.progress/*.passed.json"))
        notebook.command("docmanager:save")
        close(notebook)
        assert invoke("reset", "00").exit_code == 0
        reopen(notebook)
        expect_a_new_kernel(notebook)
        notebook.command("docmanager:save")
        assert invoke("restore", "00").exit_code == 1
    (backup,) = course.workspace.glob("backups/lessons/*.1.ipynb")
    assert "typed just now" in backup.read_text(encoding="utf-8")


def test_upgrade_leaves_an_open_lesson_for_later(course, invoke):
    with course.open(PATH) as notebook:
        solve(notebook)
        notebook.command("docmanager:save")
        for lesson in (LESSON, find_lesson("01")):
            path = course.workspace / "lessons" / lesson.file_name
            path.write_bytes(path.read_bytes() + b"\n")
            (course.workspace / ".course" / f"{lesson.name}.version").write_text("older")
        partly = invoke("upgrade")
        assert partly.exit_code == 1 and PATH in partly.stderr and "01_" in partly.stdout
        close(notebook)
        assert "Kept: 1 answer." in invoke("upgrade").stdout
        reopen(notebook)
        expect(notebook.cell(f"work-{EXERCISE.id}")).to_contain_text("typed just now")
        expect_a_new_kernel(notebook)


def test_the_advice_for_a_tab_that_cannot_be_seen_is_safe(course, invoke, monkeypatch, tmp_path):
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    with course.open(PATH) as notebook:
        solve(notebook)
        assert "Save Notebook As" in invoke("reset", "00").output
        page = notebook.page
        page.get_by_role("menuitem", name="Kernel", exact=True).click()
        page.get_by_text("Shut Down Kernel", exact=True).click()
        page.wait_for_function("!jupyterapp.shell.currentWidget.sessionContext.session")
        page.get_by_role("menuitem", name="File", exact=True).click()
        page.get_by_text("Save Notebook As").click()
        page.locator(".jp-Dialog input").fill("lessons/mine.ipynb")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        page.get_by_role("button", name="Discard").click()
        expect(page.locator(".jp-NotebookPanel")).to_have_count(1)
        reopen(notebook)
        expect(notebook.cell(f"work-{EXERCISE.id}")).not_to_contain_text("typed just now")
        expect_a_new_kernel(notebook)
    assert "typed just now" in (course.workspace / "lessons/mine.ipynb").read_text(encoding="utf-8")
