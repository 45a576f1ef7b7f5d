"""Write the project, with gaps or finished, from its one source in `solutions/service`.

Comments in that source say how the two differ:

    # gap ID: what to do       up to `# end gap`, the answer to milestone ID
    # | code                   a line that only the project with gaps has
    code  # for gap            a line that only the finished project has

A gap with no `# |` lines raises `NotImplementedError`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from course_utils.catalog import material
from course_utils.errors import CourseError

PROJECT = "my-service"  # the folder that the lesson makes
LESSON = "17"
FILES = ("assistant/*.*", "tests/*.py", "*.md", "pyproject.toml", "Dockerfile", ".*ignore")
GAP = re.compile(r"(?m)^( *)# gap ([\w-]+): (.*)\n((?:.*\n)*?) *# end gap\n")
STARTER_LINE = re.compile(r"(?m)^( *)# \|(?: (.*))?\n")
ANSWER_LINE = re.compile(r"(?m)^(.*?) +# for gap\n")


@dataclass(frozen=True)
class Gap:
    file: str
    function: str
    task: str
    answer: str


def source() -> Path:
    folder = material() / "solutions" / "service"
    if not (folder / "assistant").is_dir():
        raise CourseError(f"The service is missing from {folder}: install the course again.")
    return folder


def files(*, finished: bool) -> dict[str, str]:
    """The text of each of the project's files, by its path."""
    convert = _finished if finished else _with_gaps
    return {name: convert(text) if name.endswith(".py") else text for name, text in _sources()}


def write_project(folder: Path, *, finished: bool) -> None:
    """Into a folder that is new or empty."""
    try:
        if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
            raise CourseError(f"{folder} already exists, and was left as it is: name a new folder.")
        for name, text in files(finished=finished).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("x", encoding="utf-8", newline="\n") as file:
                file.write(text)
    except OSError as error:
        raise CourseError(f"{folder} cannot be written ({error.strerror}).") from None


def gaps(milestone: str) -> list[Gap]:
    found = []
    for name, text in _sources():
        for gap in GAP.finditer(text):
            if gap[2] == milestone:
                function = re.findall(r"(?m)^(?:    )?(?:async )?def (\w+)", text[: gap.start()])[
                    -1
                ]
                found.append(Gap(name, function, gap[3], _finished(gap[0])))
    return found


def answer_lines(file: str) -> list[str]:
    """What a file's answers need outside their gaps, such as imports."""
    return [line.strip() for line in ANSWER_LINE.findall(dict(_sources())[file])]


def is_project(folder: Path) -> bool:
    return (folder / "assistant" / "app.py").is_file()


def code_in(folder: Path) -> dict[str, str]:
    """A project's Python, by path, whatever its line ends."""
    paths = sorted(path for path in (folder / "assistant").rglob("*.py") if path.is_file())
    return {
        path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8-sig", errors="replace")
        for path in paths
    }


def is_the_finished_one(folder: Path) -> bool:
    return code_in(folder).items() <= files(finished=True).items()


def _sources() -> Iterator[tuple[str, str]]:
    root = source()
    for path in sorted(path for pattern in FILES for path in root.glob(pattern)):
        yield path.relative_to(root).as_posix(), path.read_text(encoding="utf-8")


def _finished(code: str) -> str:
    return ANSWER_LINE.sub(r"\1\n", STARTER_LINE.sub("", GAP.sub(r"\4", code)))


def _with_gaps(code: str) -> str:
    def opened(gap: re.Match[str]) -> str:
        indent, milestone, task, body = gap.groups()
        starter = "".join(line[0] for line in STARTER_LINE.finditer(body))
        missing = f'{indent}raise NotImplementedError("milestone {milestone}")\n'
        return f"{indent}# TODO({milestone}): {task}\n{starter or missing}"

    code = ANSWER_LINE.sub("", GAP.sub(opened, code))
    return STARTER_LINE.sub(lambda line: f"{line[1]}{line[2]}\n" if line[2] else "\n", code)
