"""What the course adds to the libraries' own time: python -m benchmarks.speed [PART...]."""

import ast
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import nbformat
from langchain.agents import create_agent

from course_utils import OfflineChatModel
from course_utils.catalog import Lesson, lessons, material
from course_utils.checking.notebook import assess
from course_utils.outcome import Status
from course_utils.project.template import LESSON
from course_utils.settings import sealed_variables
from drivers.attempts import answers_from, edit
from drivers.notebooks import read

FLOOR = "from langchain.agents import create_agent"
IMPORTS = f"""
import time
start = time.perf_counter()
{FLOOR}
middle = time.perf_counter()
import course_utils
course_utils.get_chat_model()
print((time.perf_counter() - middle) / (middle - start))
"""


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times)


def validate(folder: Path) -> float:
    command = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env"]
    command += ["-n", "2", "--dist", "loadfile", *map(str, sorted(folder.glob("*.ipynb")))]
    try:
        return seconds(lambda: subprocess.check_output(command, cwd=material(), text=True))
    except subprocess.CalledProcessError as error:
        sys.exit(error.output)


def validate_one_cell_each(code_for: Callable[[Lesson], str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for lesson in lessons():
            cell = nbformat.v4.new_code_cell(code_for(lesson), execution_count=1)
            nbformat.write(nbformat.v4.new_notebook(cells=[cell]), Path(folder, lesson.file_name))
        return validate(Path(folder))


def library_imports(lesson: Lesson) -> str:
    """The imports that a solution's own cells make, less the course's."""
    cells = [cell for cell in read("solutions", lesson).cells if cell.cell_type == "code"]
    statements = [node for cell in cells for node in ast.parse(cell.source).body]
    imports = [ast.unparse(n) for n in statements if isinstance(n, ast.Import | ast.ImportFrom)]
    lines = [FLOOR, *(line for line in imports if "course_utils" not in line)]
    return "\n".join(["%%capture", *lines])


def validation() -> None:
    rounds = [
        (
            validate_one_cell_each(lambda _: FLOOR),
            validate_one_cell_each(library_imports),
            validate(material() / "solutions"),
        )
        for _ in range(3)
    ]
    floor, imports, whole = map(median, zip(*rounds, strict=True))
    print(f"The floor, {len(lessons())} notebooks that import create_agent: {floor:.1f} s")
    print(f"  with the lessons' other library imports: {imports / floor:.2f} times the floor")
    print(f"  validating the solutions: {whole / floor:.2f} times the floor (goal: at most 2)")


def importing() -> None:
    environment = os.environ | sealed_variables(must_pass=False)
    command = [sys.executable, "-c", IMPORTS]
    share = median(float(subprocess.check_output(command, env=environment)) for _ in range(7))
    print(f"The offline model adds {share:.1%} to importing create_agent (goal: at most 15%)")


def checks() -> None:
    agent = create_agent(OfflineChatModel())
    bare_turn = partial(agent.invoke, {"messages": ["My name is Ana."]})
    times, turns = {}, []
    for lesson in (each for each in lessons() if each.number != LESSON):  # its checks run a server
        for exercise in lesson.exercises:
            run = partial(assess, exercise.id, *answers_from(lesson.number, exercise.id, edit()))
            if run().status is not Status.CORRECT:  # also pays for the imports
                sys.exit(f"The solution to {exercise.id} does not pass.")
            # In turn, so that a busy spell on the machine slows both.
            rounds = [(seconds(bare_turn, repeats=5), seconds(run)) for _ in range(7)]
            times[exercise.id] = median(check / turn for turn, check in rounds)
            turns += [turn for turn, _ in rounds]
    print(f"A bare agent turn, with no tools, store or checkpointer: {median(turns) * 1e3:.1f} ms")
    print(f"  the median of {len(times)} checks: {median(times.values()):.1f} turns (goal: 10)")
    slowest = sorted(times, key=times.__getitem__, reverse=True)[:3]
    print("  the slowest:", ", ".join(f"{id} {times[id]:.0f}" for id in slowest))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (importing, checks, validation)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"There is no part {min(unknown)!r}. The parts are {', '.join(parts)}.")
    for name in sys.argv[1:] or parts:
        parts[name]()
