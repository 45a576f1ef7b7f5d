"""What every lesson must have, and that nothing generated is out of date."""

import re
from xml.etree import ElementTree

import pytest

from course_utils.authoring.build import build
from course_utils.authoring.syllabus import PARTS, part_of
from course_utils.catalog import lessons, material
from course_utils.checking.notebook import checks_of
from drivers.notebooks import read
from tests.support.notebooks import check_outcomes

every_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)
LONGEST = {"06": 90, "15": 75, "16": 75, "17": 180}  # minutes, where they are not 50


def test_nothing_has_drifted_from_the_sources():
    assert build(material(), check=True) == []


@every_lesson
def test_a_lesson_has_its_parts(lesson):
    cells = read("lessons", lesson).cells
    assert any("```mermaid" in cell.source for cell in cells)
    assert len(lesson.questions) in (2, 3)
    assert set(checks_of(lesson.name)) == {exercise.id for exercise in lesson.exercises}
    assert (material() / "tests" / "exercises" / f"test_lesson{lesson.number}.py").exists()
    if lesson.number != "00":
        assert len(lesson.exercises) >= 3
        assert any(exercise.bug for exercise in lesson.exercises)
        assert 30 <= lesson.core_minutes <= LONGEST.get(lesson.number, 50)
        hands_on = sum(exercise.minutes for exercise in lesson.exercises if not exercise.extra)
        assert 0.38 <= hands_on / lesson.core_minutes <= 0.65


@every_lesson
def test_cells_are_short_and_none_escapes_validation(lesson):
    for cell in read("solutions", lesson).cells:
        assert cell.metadata == {}
        if cell.cell_type == "code":
            assert "NBVAL" not in cell.source
            assert len([line for line in cell.source.splitlines() if line.strip()]) <= 35, (
                cell.source
            )


@every_lesson
def test_the_saved_solution_passed_every_check_and_needs_no_kernel(lesson):
    notebook = read("solutions", lesson)
    assert check_outcomes(notebook) == {exercise.id: "correct" for exercise in lesson.exercises}
    assert "widget-view" not in str(notebook)


def test_the_map_has_every_lesson_in_the_column_of_its_part():
    columns = {}
    for text in ElementTree.parse(material() / "docs/images/map.svg").iterfind(".//{*}text[@x]"):
        numbers = re.findall(r"\d\d", text.findtext("{*}tspan", ""))
        columns.setdefault(int(text.attrib["x"]), set()).update(numbers)
    parts = {part: set() for part in PARTS.values()}
    for lesson in lessons()[1:]:  # lesson 00 shows the map
        parts[part_of(lesson)].add(lesson.number)
    assert [columns[x] for x in sorted(columns) if columns[x]] == list(parts.values())
