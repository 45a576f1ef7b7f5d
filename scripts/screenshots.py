"""Run lessons in a real JupyterLab and save how they look, or remake the README's picture."""

import argparse
import tempfile
from pathlib import Path

from course_utils.catalog import find_lesson, lessons, material
from course_utils.errors import CourseError
from drivers.lab import Course, Notebook, find_chromium, running_course, say

HEIGHT = 1900  # of the window, and so roughly of a slice
PICTURE = material() / "docs" / "images" / "playground.png"


def save_slices(notebook: Notebook, stem: Path) -> None:
    """Save a whole notebook, top to bottom, as STEM-1.png, STEM-2.png and so on."""
    page = notebook.page
    page.set_viewport_size({"width": 1280, "height": HEIGHT})
    scroller = notebook.panel.locator(".jp-WindowedPanel-outer")
    for stale in stem.parent.glob(f"{stem.name}-[0-9]*.png"):
        stale.unlink()
    top, number, left = 0, 1, 1
    while left > 0:
        # Cells are drawn as they come into view, and after Run All the notebook scrolls itself.
        for _ in range(4 if number == 1 else 1):
            scroller.evaluate("(node, top) => { node.scrollTop = top }", top)
            page.wait_for_timeout(1500)
        frame = scroller.bounding_box()
        end = notebook.panel.locator(".jp-Notebook-footer").bounding_box()
        assert frame and end
        left = end["y"] - frame["y"] - frame["height"]
        path = stem.with_name(f"{stem.name}-{number}.png")
        page.screenshot(path=path, clip={**frame, "height": frame["height"] + min(left, 0) + 10})
        print(path)
        top, number = top + frame["height"] - 40, number + 1


def save_picture(course: Course) -> None:
    """Lesson 04's playground, after a chat with the offline model."""
    with course.open(f"solutions/{find_lesson('04').file_name}", scale=2) as notebook:
        notebook.page.set_viewport_size({"width": 1440, "height": 900})
        notebook.run_all()
        cell = notebook.cell("playground(")
        chat = cell.locator(".mc-playground")
        chat.get_by_label("User", exact=True).select_option(label="ben")
        say(chat, "When do I swim?")
        say(chat, "My sister is Lena.")
        chat.get_by_role("button", name="Sent to the model").click()
        chat.get_by_text("Tools offered").last.wait_for()
        chat.evaluate("node => node.scrollIntoView({block: 'center'})")
        chat.screenshot(path=PICTURE)
        print(PICTURE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="default: every lesson")
    goal = parser.add_mutually_exclusive_group(required=True)
    goal.add_argument("--out", type=Path, metavar="DIR", help="where the slices go")
    goal.add_argument("--readme", action="store_true", help="remake docs/images/playground.png")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--solutions", action="store_true", help="show the solutions")
    parser.add_argument("--no-run", action="store_true", help="show the notebooks as saved")
    options = parser.parse_args()
    if not find_chromium():
        parser.error("Chromium is not on PATH: install it, for instance with apt.")
    try:
        chosen = [find_lesson(name) for name in options.lessons] or lessons()
    except CourseError as error:
        parser.error(str(error))

    folder = "solutions" if options.solutions else "lessons"
    with tempfile.TemporaryDirectory() as scratch, running_course(Path(scratch)) as course:
        if options.readme:
            save_picture(course)
            return
        options.out.mkdir(parents=True, exist_ok=True)
        for lesson in chosen:
            with course.open(f"{folder}/{lesson.file_name}", dark=options.dark) as notebook:
                if not options.no_run:
                    notebook.run_all()
                name = f"{lesson.number}-{folder}-{'dark' if options.dark else 'light'}"
                save_slices(notebook, options.out / name)


if __name__ == "__main__":
    main()
