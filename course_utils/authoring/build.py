"""Bring `lessons/`, `solutions/` and the generated pages up to date with the sources."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from course_utils.authoring.execution import execute
from course_utils.authoring.notebooks import lay_out
from course_utils.authoring.pages import generated_pages
from course_utils.authoring.source import Source, read_source, source_paths
from course_utils.errors import CourseError
from course_utils.saving import replacing


def build(root: Path, only: Sequence[str] = (), check: bool = False) -> list[Path]:
    """Build the lessons named in `only`, or everything, and return the files that changed.

    With `check`, write and run nothing, and return the files that are out of date. Whether saved
    outputs are still true is for strict nbval to say.
    """
    paths = source_paths(root)
    chosen = [_find(name, paths) for name in only] or paths
    sources = list(_read(paths, chosen))
    course = [source.lesson for source in sources]
    wanted = [source for source in sources if source.lesson.name in {p.stem for p in chosen}]
    _require_consistent(sources, whole=not only)

    texts = {} if only else generated_pages(root, sources)
    for source in wanted:
        lesson = lay_out(source, course, solution=False)
        texts[root / "lessons" / source.lesson.file_name] = _text(lesson)
    # Lessons go first: a solution's checks find their exercises in them.
    changed = [path for path, text in texts.items() if _update(path, text, write=not check)]
    for source in wanted:
        solution = lay_out(source, course, solution=True)
        path = root / "solutions" / source.lesson.file_name
        if not check:
            execute(solution, path.name)
        if _is_stale(path, solution) if check else _update(path, _text(solution), write=True):
            changed.append(path)
    return changed + ([] if only else _orphans(root, paths, check))


def _find(name: str, paths: Sequence[Path]) -> Path:
    for path in paths:
        if Path(name).stem.zfill(2) in (path.stem, path.stem[:2]):
            return path
    raise CourseError(f"solutions/source has no lesson {name!r}: give its number, such as 04.")


def _read(paths: Sequence[Path], chosen: Sequence[Path]) -> Iterator[Source]:
    for path in paths:
        try:
            yield read_source(path)
        except CourseError:
            if path in chosen:  # a half-written neighbour only costs the links to it
                raise


def _require_consistent(sources: Sequence[Source], *, whole: bool) -> None:
    numbers = [source.lesson.number for source in sources]
    ids = [exercise.id for source in sources for exercise in source.lesson.exercises]
    if twice := [name for name, count in Counter(numbers + ids).items() if count > 1]:
        raise CourseError(f"Lesson numbers and exercise ids must be unique: {', '.join(twice)}.")
    for position, source in enumerate(sources):
        unknown = set(source.lesson.prerequisites) - set(numbers[:position])
        if whole and unknown:
            raise CourseError(f"{source.lesson.name} builds on {min(unknown)}: no earlier lesson.")


def _text(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"


def _update(path: Path, text: str, *, write: bool) -> bool:
    """Whether the file differs from the text."""
    if path.exists() and path.read_text(encoding="utf-8") == text:
        return False
    if write:
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as draft:  # a running kernel may be reading the lesson
            draft.write_text(text, encoding="utf-8", newline="\n")
    return True


def _is_stale(path: Path, expected: NotebookNode) -> bool:
    try:
        saved = nbformat.read(path, as_version=4)
    except (OSError, ValueError):
        return True
    code = [cell for cell in saved.cells if cell.cell_type == "code"]
    # nbval compares nothing for a cell that has no execution count.
    ran_in_order = [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    for cell in code:
        cell.update(outputs=[], execution_count=None)
    return not ran_in_order or _text(saved) != _text(expected)


def _orphans(root: Path, sources: Sequence[Path], check: bool) -> list[Path]:
    """Notebooks with no source. One may be somebody's work, so they are never deleted."""
    names = {path.stem for path in sources}
    found = [
        path
        for folder in ("lessons", "solutions")
        for path in sorted((root / folder).glob("[0-9][0-9]_*.ipynb"))
        if path.stem not in names
    ]
    if found and not check:
        listed = ", ".join(path.relative_to(root).as_posix() for path in found)
        raise CourseError(f"Built, but these have no source, so move or delete them: {listed}.")
    return found
