"""Gather the site's pages in a temporary folder, and have Sphinx build them."""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from course_utils.authoring.source import read_source, source_paths
from course_utils.errors import CourseError
from course_utils.installing import missing_extra
from course_utils.site import contents
from course_utils.site.blocks import joined
from course_utils.site.dialect import for_the_site
from course_utils.site.how_to_run import how_to_begin
from course_utils.site.lesson_page import lesson_page

THEME = Path(__file__).with_name("theme")
STYLES = "_static/course.css"  # every build has it, so it tells our site from another folder


def build_site(root: Path, folder: Path) -> None:
    """Write the site into a folder that is new, empty or an earlier build. Nothing is deleted."""
    if not all(map(find_spec, ("myst_parser", "sphinx", "sphinx_immaterial"))):
        raise missing_extra("The web edition", "site")
    try:
        if folder.exists() and any(folder.iterdir()) and not (folder / STYLES).is_file():
            raise CourseError(f"{folder} holds other files: name a new or an empty folder.")
        with tempfile.TemporaryDirectory() as scratch:
            sources, built = Path(scratch, "sources"), Path(scratch, "built")
            _gather(root, sources)
            _run_sphinx(sources, built)
            unused = shutil.ignore_patterns("*.map")  # 13 MB for debugging the theme's scripts
            shutil.copytree(built / "html", folder, dirs_exist_ok=True, ignore=unused)
    except OSError as error:
        raise CourseError(f"The site was not written to {folder}: {error}") from None


def pages(root: Path) -> dict[str, str]:
    """The Markdown of each page, by its path."""
    course = [read_source(path).lesson for path in source_paths(root)]
    manual = contents.manual(root)
    texts = {contents.lesson_path(each): lesson_page(root, each, course) for each in course}
    for path in ("README.md", *(path for paths in manual.values() for path in paths)):
        texts[path] = (root / path).read_text(encoding="utf-8-sig")
    title, summary, rest = texts.pop("README.md").split("\n\n", 2)
    everything = contents.table_of_contents(contents.parts(course) | manual)
    texts["index.md"] = joined(title, summary, how_to_begin(course[0]), rest, everything)
    return {path: for_the_site(text) for path, text in texts.items()}


def _gather(root: Path, sources: Path) -> None:
    shutil.copytree(THEME, sources)
    shutil.copytree(root / "docs" / "images", sources / "docs" / "images")
    shutil.copy(root / "LICENSE", sources)
    for path, text in pages(root).items():
        (sources / path).parent.mkdir(parents=True, exist_ok=True)
        (sources / path).write_text(text, encoding="utf-8")


def _run_sphinx(sources: Path, built: Path) -> None:
    """In a process of its own, because the theme patches Sphinx and leaves a helper running."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "sphinx", "-M", "html", sources, built]
    command += ["--fail-on-warning", "--quiet", "--no-color"]
    ran = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if ran.returncode:
        faults = ran.stderr.replace(f"{sources.resolve()}{os.sep}", "").strip()
        raise CourseError(f"The site was not written, because Sphinx found faults:\n{faults}")
