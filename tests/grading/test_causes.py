"""The grader agrees with what the learner saw, and says when something else decided a mark."""

import json
import shutil

import pytest

from course_utils.catalog import find_lesson, lessons, material
from course_utils.grading.grader import grade
from course_utils.grading.handed_in import read_notebook
from course_utils.grading.script import read_script
from course_utils.grading.submissions import find_submissions
from tests.support import released
from tests.support.handins import IDS, LESSON, cell, honest, insert, notebook, save

CALLS = [exercise.check_call for exercise in LESSON.exercises]
STARTERS = {f"work_{n}": exercise.starter for n, exercise in enumerate(LESSON.exercises)}
ANSWERS = ["".join(cell(notebook(), f"work_{n}")["source"]) for n in range(len(IDS))]
COLAB = "!pip install langchain==0.1\nfrom google.colab import drive\ndrive.mount('/content')\n"


def first_code(data):
    return next(each for each in data["cells"] if each["cell_type"] == "code")


def elsewhere():
    """Each answer is right, and none is in its own cell."""
    data = notebook("lessons")
    insert(insert(data, ANSWERS[0], before="work_1"), CALLS[0], before="work_1")
    renamed = f"{ANSWERS[1]}\nmine = forget\ndel forget\ncheck({IDS[1]!r}, mine)"
    insert(data, renamed, before="work_1")
    insert(data, ANSWERS[2], before="work_3")
    insert(insert(data, ANSWERS[3], before="work_3"), CALLS[3], before="work_3")
    return data


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    save(elsewhere(), folder / "elsewhere")
    above = insert(honest(work_0=STARTERS["work_0"]), ANSWERS[0], before="work_0")
    cell(above, "work_1")["source"] = (
        f"import sys; sys.path.append('..'); import mine\n{ANSWERS[1]}"
    )
    cell(above, "work_2")["source"] = f"open('data/a.txt').close()\n{ANSWERS[2]}"
    (save(above, folder / "above" / "lessons").parent / "data").mkdir()
    (folder / "above" / "mine.py").touch()
    (folder / "above" / "lessons" / "data" / "a.txt").touch()
    colab = honest(work_1=f"import not_here\n{ANSWERS[1]}")
    first_code(colab)["source"].insert(0, COLAB)
    save(colab, folder / "googler")
    needs = ANSWERS[0].replace("    old =", "    import not_here\n    old =", 1)
    assert needs != ANSWERS[0]
    troubled = honest(work_0=needs, work_1=f"1 / 0\n{ANSWERS[1]}", work_2=None, check_2=None)
    troubled["cells"].append({"cell_type": "code", "source": "print('the end')"})
    said = {"metadata": {"course_check": {"exercise": IDS[3], "outcome": "correct"}}}
    cell(troubled, "check_3")["outputs"] = [said]
    cell(troubled, "work_3")["source"] = STARTERS["work_3"]
    save(troubled, folder / "troubled")
    no_imports = honest()
    first_code(no_imports)["source"].insert(0, "this is not Python\n)\n")
    save(no_imports, folder / "typo")
    save(notebook(), folder / "copier")
    save(notebook(), folder / "peeker" / "answers")
    save(honest(**STARTERS | {"work_0": ANSWERS[0]}), folder / "peeker")
    old = released.unpack(tmp_path_factory.mktemp("released")) / "solutions"
    before = json.loads((old / find_lesson("09").file_name).read_bytes())
    starters = {f"work-{e['id']}": e["starter"] for e in before["metadata"]["course"]["exercises"]}
    before["cells"] = [c for c in before["cells"] if c["cell_type"] == "code"]
    for each in before["cells"]:
        each.update(source=starters.get(each["id"], each["source"]), outputs=[])
    save(before, folder / "returner", find_lesson("09").file_name)
    return {each.learner: each for each in grade(find_submissions([folder]), seconds=300).reports}


def outcomes(report):
    return [mark.outcome for mark in report.marks]


def test_an_answer_counts_wherever_it_was_typed(reports):
    marks = reports["elsewhere"].marks
    assert outcomes(reports["elsewhere"]) == ["correct"] * len(IDS)
    assert ["does not check it" in mark.cause for mark in marks] == [False, False, True, False]


def test_an_answer_above_its_starter_counts_and_the_learners_files_are_there(reports):
    assert outcomes(reports["above"]) == ["correct"] * len(IDS)
    assert reports["above"].notes == []


def test_lines_for_another_computer_cost_nothing_and_are_reported(reports):
    assert outcomes(reports["googler"]) == ["correct"] * len(IDS)
    notes = " ".join(reports["googler"].notes)
    assert "No module named 'google" in notes and "installs packages" in notes


def test_each_outside_cause_is_given_and_the_answers_own_mistake_has_none(reports):
    missing, mistake, gone, edited = reports["troubled"].marks
    assert outcomes(reports["troubled"]) == ["crashed", "crashed", *["not attempted"] * 2]
    assert "No module named 'not_here'" in missing.cause
    assert mistake.cause == "" and "ZeroDivisionError" in mistake.message
    assert "both gone" in gone.cause
    assert "saved output says correct" in edited.cause


def test_a_cell_that_took_the_answers_with_it_is_their_cause(reports):
    marks = reports["typo"].marks
    assert all(m.outcome == "crashed" and "cell 3 raised SyntaxError" in m.cause for m in marks)


def test_the_solution_is_flagged_and_never_improves_a_learners_own_work(reports):
    assert all("solution notebook" in mark.cause for mark in reports["copier"].marks)
    assert "copy of the course's solution" in reports["copier"].notes[0]
    assert outcomes(reports["peeker"]) == ["correct", *["not attempted"] * (len(IDS) - 1)]


def test_a_starter_of_the_first_release_is_still_not_attempted(reports):
    assert set(outcomes(reports["returner"])) == {"not attempted"}


def test_every_solution_is_known_for_one_and_no_lesson_is(tmp_path):
    old = released.unpack(tmp_path)
    for root in (material(), old):
        for kind in ("lessons", "solutions"):
            for path in (root / kind).glob("*.ipynb"):
                assert read_notebook(path).is_untouched_solution == (kind == "solutions"), path
    assert not read_notebook(save(honest(), tmp_path)).is_untouched_solution


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)
def test_no_cell_of_ours_is_taken_for_an_answer_when_ids_are_lost(lesson, tmp_path):
    path = tmp_path / lesson.file_name
    shutil.copy(material() / "lessons" / lesson.file_name, path)
    data = json.loads(path.read_bytes())
    for each in data["cells"]:
        del each["id"]
    script = read_script(save(data, tmp_path, lesson.file_name))
    assert not any(step.extra for step in script.steps)
    assert lesson.number == "17" or not script.begun


@pytest.mark.parametrize(
    "line",
    [
        "%pip install a",
        "!pip -q install \\\n  a",
        "pip install a",
        "!{sys.executable} -m pip install a",
        "!uv add a",
        "if True:\n    !conda install a",
    ],
)
def test_nothing_is_installed_into_the_graders_python(line, tmp_path):
    script = read_script(save(insert(honest(), f"{line}\nx = 1", before="work_0"), tmp_path))
    (code,) = (step.code for step in script.steps if step.code.endswith("\nx = 1"))
    assert code.removeprefix("if True:\n    ") == "pass\nx = 1"
