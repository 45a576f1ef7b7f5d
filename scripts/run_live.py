"""Run solutions on the environment's models: python -m scripts.run_live [LESSON...]."""

import sys
import tempfile
from pathlib import Path

from nbclient.exceptions import CellExecutionError, CellTimeoutError

from course_utils.catalog import find_lesson, lessons
from drivers.notebooks import read, run


def main(names: list[str]) -> int:
    failed = False
    for lesson in [find_lesson(name) for name in names] or lessons():
        with tempfile.TemporaryDirectory() as folder:
            try:
                run(read("solutions", lesson), Path(folder), {})
                print(f"{lesson.name}: ran to its end", flush=True)
            except (CellExecutionError, CellTimeoutError) as error:
                failed = True
                print(f"{lesson.name}: FAILED\n{error}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
