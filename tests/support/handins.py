"""Lessons as learners might hand them in: 04 in full, and others in outline."""

import io
import json
import re
import zipfile
from collections import defaultdict
from pathlib import Path

from course_utils.catalog import find_lesson, material

LESSON = find_lesson("04")
IDS = [exercise.id for exercise in LESSON.exercises]


def notebook(kind="solutions", **sources):
    """The notebook, with the cells named like `work_0` or `check_1` changed, or removed by None."""
    data = json.loads((material() / kind / LESSON.file_name).read_bytes())
    for name, source in sources.items():
        if source is None:
            data["cells"].remove(cell(data, name))
        else:
            cell(data, name)["source"] = source
    return data


def cell(data, name):
    role, number = name.split("_")
    return next(each for each in data["cells"] if each["id"] == f"{role}-{IDS[int(number)]}")


def insert(data, code, before):
    added = {"cell_type": "code", "source": code, "metadata": {}, "outputs": [], "id": "added"}
    data["cells"].insert(data["cells"].index(cell(data, before)), added)
    return data


def save(data, folder, name=LESSON.file_name):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(json.dumps(data), encoding="utf-8")
    return folder / name


def honest(**sources):
    """The lesson with right answers typed in, which is no copy of the solution's notebook."""
    solved = notebook()
    answers = {f"work_{n}": cell(solved, f"work_{n}")["source"] for n in range(len(IDS))}
    return notebook("lessons", **answers | sources)


def worked(name):
    """The bytes of a tiny notebook of lesson 03 if the name has `03` or `#3` in it, else of 02."""
    lesson = find_lesson("03" if re.search(r"#3|(?<!\d)03(?!\d)", name) else "02")
    cells = [{"cell_type": "code", "source": f"{name!r}\n{lesson.exercises[0].check_call}"}]
    return json.dumps({"cells": cells}).encode()


def hand_in(*names):
    """Make these files. `a.zip/b` is inside a zip, and `@02` stands for that lesson's name."""
    for name, data in _packed({name: worked(name) for name in map(spelled, names)}).items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)


def spelled(name):
    return re.sub(r"@(\d\d)", lambda number: find_lesson(number[1]).name, name)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def _packed(files):
    plain, zips = {}, defaultdict(dict)
    for name, data in files.items():
        outer, found, inner = name.partition(".zip/")
        if found:
            zips[f"{outer}.zip"][inner] = data
        else:
            plain[name] = data
    return plain | {name: zipped(_packed(inner)) for name, inner in zips.items()}
