"""What every lesson must have, and that nothing generated is out of date."""

import re
from urllib.parse import unquote

import pytest

from course_utils.authoring.build import build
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


def pages():
    for path in [material() / "README.md", *(material() / "docs").glob("*.md")]:
        yield path, path.read_text(encoding="utf-8")
    for folder in ("lessons", "solutions"):
        for lesson in lessons():
            cells = read(folder, lesson).cells
            prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
            yield material() / folder / lesson.file_name, prose


def anchors(path):
    headings = re.findall(r"^#+ (.+)$", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_within_the_course_lead_somewhere():
    broken = []
    for path, text in pages():
        prose = re.sub(r"```.*?```", "", text, flags=re.DOTALL)
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
            name, _, anchor = link.partition("#")
            target = path.parent / unquote(name) if name else path
            if not target.exists() or (
                anchor and target.suffix == ".md" and anchor not in anchors(target)
            ):
                broken.append(f"{path.name}: {link}")
    assert broken == []
