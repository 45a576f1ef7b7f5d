"""The site's one table of contents: the lessons by part, then the README's table of the manual."""

import re
from collections.abc import Sequence
from pathlib import Path

from course_utils.authoring.syllabus import part_of
from course_utils.catalog import Lesson
from course_utils.errors import CourseError
from course_utils.site.blocks import fenced, joined

Groups = dict[str, list[str]]  # the paths of the pages under each heading


def lesson_path(lesson: Lesson) -> str:
    return f"lessons/{lesson.name}.md"


def parts(course: Sequence[Lesson]) -> Groups:
    groups: Groups = {}
    for lesson in course:
        groups.setdefault(part_of(lesson), []).append(lesson_path(lesson))
    return groups


def manual(root: Path) -> Groups:
    table = (root / "README.md").read_text(encoding="utf-8").partition("\n## Manual\n")[2]
    rows = re.findall(r"(?m)^\| (.+?) \| (\[.+) \|$", table)
    groups = {heading: re.findall(r"\]\((.+?)\)", links) for heading, links in rows}
    listed = {root / path for paths in groups.values() for path in paths}
    for path in sorted(listed | {*root.glob("docs/*.md")}):
        name = path.relative_to(root).as_posix()
        if path not in listed:
            raise CourseError(f"Add {name} to the table under Manual in README.md.")
        if not path.is_file():
            raise CourseError(f"The table under Manual in README.md lists {name}: no such file.")
    return groups


def table_of_contents(groups: Groups) -> str:
    trees = (
        fenced("{toctree}", "\n".join([":hidden:", f":caption: {heading}", "", *paths]))
        for heading, paths in groups.items()
    )
    return joined(*trees)
