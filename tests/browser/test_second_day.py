"""A learner saves, stops the server, and comes back."""

import pytest
from playwright.sync_api import expect

from course_utils.catalog import find_exercise, find_lesson, lessons, solution_of
from course_utils.outcome import Outcome, Status
from course_utils.progress import record
from drivers.lab import find_chromium, running_course, say

pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not find_chromium(), reason="Chromium is not on PATH"),
]

START, LESSON = (f"lessons/{find_lesson(number).file_name}" for number in ("00", "04"))
DONE, NEXT = map(find_exercise, ("merge-profile", "forget-fact"))


def solve(notebook, exercise):
    work = notebook.cell(f"work-{exercise.id}")
    notebook.type_into(work, solution_of(exercise))
    notebook.run(work)
    expect(notebook.run(notebook.cell(f"check-{exercise.id}"))).to_contain_text("Correct.")


def expect_asleep_then_wake(notebook):
    output = notebook.cell("playground(").locator(".jp-OutputArea")
    wake = output.get_by_role("button", name="Run the cells above, then this one")
    expect(wake).to_be_visible()
    expect(output.locator(".jupyter-widgets:visible")).to_have_count(0)
    assert "Error" not in output.inner_text()
    wake.click()
    expect(output.locator(".mc-playground")).to_be_visible()
    expect(wake).to_be_hidden()
    say(notebook.cell("playground(").locator(".mc-playground"), "Hello")


def test_a_learner_carries_on_the_next_day(tmp_path):
    with running_course(tmp_path) as course:
        with course.open() as notebook:
            notebook.run_all()
            expect(notebook.cell("show_progress()")).to_contain_text("0 of ")
            notebook.command("docmanager:save")
        earlier = [each for lesson in lessons()[:4] for each in lesson.exercises]
        for exercise in earlier:
            record(Outcome(exercise.id, Status.CORRECT, ""), course.workspace / "lessons")
        with course.open(LESSON) as notebook:
            notebook.run_all()
            solve(notebook, DONE)
            notebook.command("docmanager:save")

    with running_course(tmp_path) as course:
        with course.open() as notebook:
            title = NEXT.title.replace("`", "")
            notebook.panel.get_by_role("link", name=title).click()
            expect(notebook.panel.get_by_role("heading", name=title)).to_be_in_viewport()
            # Someone who overlooks the button is told of it under the error.
            unready = notebook.run(notebook.cell(f"work-{NEXT.id}"))
            expect(unready).to_contain_text("tool comes from a cell above")
            unready.get_by_role("button", name="Run the cells above, then this one").click()
            expect(unready).not_to_contain_text("NameError")
            expect_asleep_then_wake(notebook)

            notebook.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
            notebook.wait_for_kernel()
            expect_asleep_then_wake(notebook)
            notebook.command("docmanager:save")

        with course.open(START) as notebook:
            table = notebook.cell("show_progress()").locator(".jp-OutputArea")
            expect(table).to_contain_text("This is how it stood on")
            table.get_by_role("button", name="Refresh").click()
            expect(table).to_contain_text(f"{len(earlier) + 1} of ")
            table.get_by_role("link").first.click()
            expect(notebook.panel.get_by_role("heading", name=title)).to_be_in_viewport()
            notebook.wait_for_kernel()
            notebook.page.get_by_role("toolbar").get_by_text("Run the cells above").click()
            solve(notebook, NEXT)
            expect(notebook.cell(f"check-{DONE.id}")).to_contain_text("Correct.")
