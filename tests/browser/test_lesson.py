"""A learner's way through a lesson, in JupyterLab."""

import re

import pytest
from playwright.sync_api import expect

from course_utils.catalog import find_lesson
from drivers.lab import say

pytestmark = pytest.mark.browser

LESSON = find_lesson("04")
ANSWER = '''\
@tool
def remember(key: str, value: str, runtime: ToolRuntime[Context]) -> str:
    """Save one fact about the user."""
    runtime.store.put(("users", runtime.context.user_id, "facts"), key, {"value": value})
    return "Saved."


@tool
def recall(key: str, runtime: ToolRuntime[Context]) -> str:
    """Look up one fact about the user."""
    item = runtime.store.get(("users", runtime.context.user_id, "facts"), key)
    return item.value["value"] if item else "Nothing is saved under that key."
'''


def test_a_learner_solves_an_exercise_and_watches_it_remember(course):
    with course.open(f"lessons/{LESSON.file_name}") as notebook:
        notebook.run_all()
        expect(notebook.cell("check-remember-recall")).to_contain_text("Not attempted.")
        unsolved = notebook.cell("playground(")
        expect(unsolved).to_contain_text("This chat waits for an exercise.")
        expect(unsolved).to_contain_text("NotImplementedError")
        unsolved.get_by_role("button", name="Sent to the model").click()
        expect(unsolved).to_contain_text("Tools offered: remember, recall_all")

        work = notebook.cell("work-remember-recall")
        notebook.type_into(work, ANSWER)
        notebook.run(work)
        expect(notebook.run(notebook.cell("check-remember-recall"))).to_contain_text("Correct.")

        chat = notebook.run(notebook.cell("playground(")).locator(".mc-playground")
        expect(notebook.cell("playground(")).not_to_contain_text("This chat waits")
        reply = chat.locator(".mc-reply").last
        say(chat, "My dog is Pickle.")
        expect(chat.locator(".mc-store")).to_contain_text("added")
        expect(chat.locator(".mc-store")).to_contain_text("Pickle")

        chat.get_by_role("button", name="New thread").click()
        say(chat, "Who is my dog?")
        expect(reply).to_contain_text("Pickle")
        chat.get_by_role("button", name="Checkpoint").click()
        expect(chat.locator(".mc-detail")).to_contain_text("Who is my dog?")
        expect(chat.locator(".mc-detail")).not_to_contain_text("My dog is Pickle.")

        chat.get_by_label("User", exact=True).select_option(label="ben")
        say(chat, "Who is my dog?")
        expect(chat.locator(".mc-thread").last).to_have_text("ben · thread 1")
        theirs = chat.locator(".mc-thread").last.locator("xpath=following-sibling::div")
        expect(theirs.filter(has_text="assistant:")).to_have_count(1)
        expect(theirs.filter(has_text="Pickle")).to_have_count(0)


def test_a_solution_shows_its_diagram_and_its_playground_without_being_run(course):
    with course.open(f"solutions/{LESSON.file_name}") as notebook:
        expect(notebook.cell("```mermaid").locator(".jp-RenderedMermaid img")).to_be_visible()
        saved = notebook.cell("playground(").locator(".jp-OutputArea")
        expect(saved).to_contain_text("assistant:")
        expect(saved).to_contain_text("('users', 'ana', 'facts')")


def test_the_quiz_says_whether_an_answer_is_right_with_no_cell_run(course):
    with course.open(f"lessons/{LESSON.file_name}") as notebook:
        question = notebook.cell("quiz").locator(".mc-question").first
        for index, option in enumerate(LESSON.questions[0].options):
            verdict = question.get_by_text(option.why.replace("`", ""))
            expect(verdict).to_be_hidden()
            question.locator("summary").nth(index).click()
            expect(verdict).to_be_visible()
            expect(verdict).to_contain_text("Right." if option.right else "Wrong.")


def test_hints_open_one_by_one_and_end_in_the_solution(course):
    with course.open(f"lessons/{find_lesson('00').file_name}") as notebook:
        notebook.run_all()
        message = notebook.cell("check-first-message").locator(".jp-OutputArea")
        solution = message.get_by_text('return {"role": "user", "content": text}')
        for step in ("Hint 1 of 3", "Hint 2 of 3", "Hint 3 of 3", "The solution"):
            expect(solution).to_be_hidden()
            message.get_by_text(step).click()
        expect(solution).to_be_visible()


def test_progress_refreshes_and_its_link_opens_the_next_exercise(course):
    target = LESSON.exercises[-1]
    passing = f"""\
from pathlib import Path
from course_utils.catalog import lessons
from course_utils.outcome import Outcome, Status
from course_utils.progress import record
for lesson in lessons():
    for exercise in lesson.exercises:
        if exercise.id != {target.id!r}:
            record(Outcome(exercise.id, Status.CORRECT, ""), Path.cwd())"""
    showing = "from course_utils import show_progress\nshow_progress()"
    with course.open(course.write("progress", showing, passing)) as notebook:
        notebook.run_all()
        view = notebook.cell("show_progress()")
        view.get_by_role("button", name="Refresh").click()
        expect(view).to_contain_text(f"Next: {target.title.replace('`', '')}")

        notebook.page.evaluate("window.notReloaded = true")
        view.get_by_role("link").first.click()
        task = notebook.panel.get_by_role("heading", name=target.title.replace("`", ""))
        expect(task).to_be_in_viewport()
        assert notebook.page.evaluate("window.notReloaded")


def test_the_search_lab_answers_its_controls_after_run_all(course):
    with course.open(f"lessons/{find_lesson('05').file_name}") as notebook:
        notebook.run_all()
        lab = notebook.cell("search_lab(").locator(".mc-lab")
        expect(lab.locator("svg")).to_be_visible()
        expect(lab.get_by_text(re.compile(r"\d kept")).first).to_be_visible()
        track = lab.locator(".noUi-base")
        lab.locator(".noUi-handle").drag_to(
            track, target_position={"x": track.bounding_box()["width"] - 1, "y": 1}, force=True
        )
        expect(lab.get_by_text(re.compile(r"\d kept"))).to_have_count(0)

        query = lab.get_by_role("textbox", name="Query")
        query.fill("I love spicy food")
        query.press("Enter")
        expect(lab).to_contain_text("1.00 kept")
