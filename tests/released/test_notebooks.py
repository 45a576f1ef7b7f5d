"""The first release's own notebooks, unedited, in kernels that have today's package."""

import csv

import nbformat
import pytest
from typer.testing import CliRunner

from course_utils.cli import app
from drivers.notebooks import run
from tests.support.notebooks import check_outcomes, network_cut_off, outputs
from tests.support.released import exercise_ids, unpack

# Wrong answers that the release's checks passed, each with what today's check says of it.
CORRECTED = {
    # The task asks for the topic's words "in any alphabet". The answer's `[^\W_]+` drops vowel
    # signs, so that different names share a key and one note replaces the other.
    "topic-key": '"दिल" and "दाल" are different words in Hindi, and both got the key "द-ल"',
}


@pytest.mark.parametrize("number", [f"{n:02}" for n in range(14)])
def test_a_solution_runs_to_its_end_and_its_answers_pass(number, tmp_path):
    home = unpack(tmp_path)
    (path,) = home.glob(f"solutions/{number}_*.ipynb")
    notebook = nbformat.read(path, as_version=4)
    with network_cut_off(tmp_path) as guard:
        run(notebook, path.parent, guard, must_pass=False)

    ids = exercise_ids(home, number)
    assert check_outcomes(notebook) == {id: "wrong" if id in CORRECTED else "correct" for id in ids}
    shown = "\n".join(each.get("data", {}).get("text/plain", "") for each in outputs(notebook))
    for id in CORRECTED.keys() & ids:
        assert CORRECTED[id] in shown


def test_a_workspace_gets_the_marks_that_its_learner_earned(tmp_path):
    home = unpack(tmp_path)
    # The two lessons in which the learner strayed. The others hold the solutions' answers.
    words = ["grade", str(home), "--lesson", "02", "--lesson", "05", "--csv", "marks.csv"]
    result = CliRunner().invoke(app, [*words, "--jobs", "1"], catch_exceptions=False)
    assert result.exit_code == 0, result.output

    with open("marks.csv", encoding="utf-8", newline="") as file:
        marks = {row["exercise"]: row["outcome"] for row in csv.DictReader(file)}
    expected = dict.fromkeys(exercise_ids(home, "02") + exercise_ids(home, "05"), "correct")
    expected |= {"users-with-category": "wrong", "search-by-meaning": "not attempted"}
    assert {id: marks[id] for id in expected} == expected
    assert {marks[id] for id in marks.keys() - expected} <= {"not attempted"}
