import re
import shutil
from dataclasses import replace

import nbformat
import pytest

from course_utils import CourseError
from course_utils.authoring.agendas import LONGEST_SITTING, agendas, half_day, shortest
from course_utils.authoring.build import build
from course_utils.catalog import lessons, material

SOURCE = "solutions/source/00_start_here.py"
LESSON, SOLUTION = "lessons/00_start_here.ipynb", "solutions/00_start_here.ipynb"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A course of one lesson."""
    root = tmp_path_factory.mktemp("course")
    for name in (SOURCE, "README.md", "docs/agendas.md", "docs/lesson-notes.md"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(material() / name, root / name)
    build(root)
    return root


@pytest.fixture
def root(built, tmp_path):
    return shutil.copytree(built, tmp_path / "course")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def drift(root):
    return [path.relative_to(root).as_posix() for path in build(root, check=True)]


def test_the_lesson_has_gaps_and_the_solution_has_answers(root):
    lesson, solution = ((root / name).read_text(encoding="utf-8") for name in (LESSON, SOLUTION))
    for only_in_solution in ("The other roles are", '\\"content\\": text}', "Correct. That"):
        assert only_in_solution in solution and only_in_solution not in lesson
    assert "Misconceptions" not in lesson + solution
    assert "Misconceptions" in (root / "docs/lesson-notes.md").read_text(encoding="utf-8")


def test_building_again_changes_nothing_whatever_the_settings(root, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "nonsense")
    assert build(root) == []


def test_a_source_saved_on_windows_builds_the_same(root):
    path = root / SOURCE
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert drift(root) == []


@pytest.mark.parametrize(
    ("name", "old", "new", "drifted"),
    [
        (SOURCE, "Each call stands alone", "Calls stand alone", [LESSON, SOLUTION]),
        (SOURCE, "The other roles", "Other roles", [SOLUTION]),
        (LESSON, "Each call stands alone", "Calls stand alone", [LESSON]),
        (SOLUTION, '"execution_count": 1,', '"execution_count": null,', [SOLUTION]),
        (SOLUTION, "{", "", [SOLUTION]),
        ("README.md", "| Lesson |", "| Part |", ["README.md"]),
    ],
)
def test_check_finds_drift_and_writes_nothing(root, name, old, new, drifted):
    edit(root / name, old, new)
    assert drift(root) == drift(root) == drifted


def test_a_notebook_without_a_source_is_reported(root):
    shutil.copy(root / LESSON, root / "lessons/20_gone.ipynb")
    assert drift(root) == ["lessons/20_gone.ipynb"]


def test_a_wrong_answer_stops_the_build_and_keeps_the_old_solution(root):
    before = (root / SOLUTION).read_bytes()
    edit(root / SOURCE, '{"role": "user", "content": text}', "text")
    with pytest.raises(CourseError, match="first-message is wrong"):
        build(root)
    assert (root / SOLUTION).read_bytes() == before


def test_editing_one_cell_keeps_the_ids_of_the_others(root):
    def ids():
        return {cell.id for cell in nbformat.read(root / LESSON, as_version=4).cells}

    before = ids()
    edit(root / SOURCE, "Each call stands alone", "Calls stand alone")
    build(root, only=["0"])
    assert len(before - ids()) == 1


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" minutes=2", "", "needs minutes=N"),
        ('role="answer"', 'role="anwser"', "a starter, an answer and a check"),
        ("essential=true", "essentail=true", "unknown setting"),
        ("right: true", "right: false", "exactly one option"),
        ("text: Only what the second request includes", "text: No", "add quotes"),
        ("#     title: Start here\n", "", "'title' is missing"),
        ("### What to cut", "### Cuts", "lack ### What to cut"),
        ("prerequisites: []", 'prerequisites: ["07"]', "no earlier lesson"),
    ],
)
def test_a_mistake_in_a_source_is_named(root, old, new, cause):
    edit(root / SOURCE, old, new)
    with pytest.raises(CourseError, match=re.escape(cause)):
        build(root, check=True)


def minutes(slots):
    return sum(slot.minutes for slot in slots)


def test_the_shortest_agenda_ends_with_the_learners_own_chat():
    slots = shortest(lessons())
    assert 80 <= minutes(slots) <= 90
    assert any(slot.what.endswith("Two tools can remember anything") for slot in slots)
    assert slots[-1].what.endswith("A reader that returns every fact needs no key")
    assert 180 <= minutes(half_day(lessons())) <= 240


def test_the_whole_days_have_every_lesson_and_none_is_too_long():
    days = agendas(lessons()).partition("## Two days")[2]
    rows = re.findall(r"(?m)^\| (\d+):\d+ \| (\d*) \| (.*) \|$", days)
    for lesson in lessons():
        taught = [int(length) for _, length, what in rows if lesson.file_name in what]
        assert sum(taught) == lesson.core_minutes and max(taught) <= LONGEST_SITTING
    assert [what for *_, what in rows].count("Lunch") == 3
    assert max(int(hours) for hours, *_ in rows) < 8


def test_an_agenda_grows_with_the_course():
    assert "99_new" in agendas([*lessons(), replace(lessons()[9], name="99_new")])
