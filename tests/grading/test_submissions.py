from pathlib import Path

import pytest

from course_utils.errors import CourseError
from course_utils.grading.submissions import find_submissions


def make(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


def found(*paths):
    return {
        each.learner: [path.name for path in each.notebooks]
        for each in find_submissions([Path(path) for path in paths])
    }


@pytest.mark.parametrize(
    "paths", [["class"], ["class/ana", "class/ben", "class/cy", "class/di"]], ids=["class", "each"]
)
def test_a_learner_is_their_folder_however_it_is_laid_out(paths):
    make("class/ana/a.ipynb", "class/ben/my-course/lessons/b.ipynb", "class/cy/week 1/c.IPYNB")
    make("class/di/notes.txt")
    assert found(*paths) == {"ana": ["a.ipynb"], "ben": ["b.ipynb"], "cy": ["c.IPYNB"], "di": []}


@pytest.mark.parametrize("path", ["ana", "ana/lessons", "ana/lessons/a.ipynb", "."])
def test_solutions_backups_and_checkpoints_are_left_out(path):
    make("ana/lessons/a.ipynb", "ana/solutions/s.ipynb", "ana/backups/lessons/b.ipynb")
    make("ana/lessons/.ipynb_checkpoints/c.ipynb", "ana/lessons/._a.ipynb")
    assert found(path) == {"ana": ["a.ipynb"]}


def test_a_stray_notebook_does_not_merge_a_class():
    make("class/stray.ipynb", "class/ana/a.ipynb", "class/ben/b.ipynb")
    assert found("class") == {"ana": ["a.ipynb"], "ben": ["b.ipynb"], "class": ["stray.ipynb"]}


def test_namesakes_stay_apart_and_repeats_count_once(tmp_path):
    make("monday/ana/a.ipynb", "friday/ana/b.ipynb")
    assert found("monday/ana", "friday/ana", "monday/ana/a.ipynb") == {
        str(tmp_path / "monday" / "ana"): ["a.ipynb"],
        str(tmp_path / "friday" / "ana"): ["b.ipynb"],
    }


@pytest.mark.parametrize(("path", "cause"), [("typo", "does not exist"), (".", "no notebooks")])
def test_nothing_to_grade_is_refused(path, cause):
    with pytest.raises(CourseError, match=cause):
        found(path)
