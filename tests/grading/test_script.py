import json

import pytest

from course_utils.catalog import lessons, material
from course_utils.errors import CourseError
from course_utils.grading import script
from course_utils.grading.script import read_script
from tests.support.handins import IDS, LESSON, notebook, save


def checked(read):
    return [step.checks.id for step in read.steps if step.checks]


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)
def test_shipped_notebooks_need_no_note(lesson):
    ids = [exercise.id for exercise in lesson.exercises]
    for kind, begun in (("lessons", set()), ("solutions", set(ids))):
        read = read_script(material() / kind / lesson.file_name)
        assert (read.lesson, checked(read), read.begun, read.notes) == (lesson, ids, begun, ())


def test_a_renamed_notebook_with_no_ids_or_metadata_is_known_by_its_checks(tmp_path):
    cells = [{"cell_type": c["cell_type"], "source": c["source"]} for c in notebook()["cells"]]
    read = read_script(save({"cells": cells}, tmp_path, "final (2).ipynb"))
    assert (read.lesson, checked(read)) == (LESSON, IDS)
    assert read.notes == (f"was renamed; graded as {LESSON.name}.",)


def test_an_exercise_that_is_gone_is_not_checked_against_later_code(tmp_path):
    read = read_script(save(notebook(work_1=None, check_1=None), tmp_path))
    assert IDS[1] not in [*checked(read), *read.begun]
    assert "counted as not attempted" in read.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_way_a_file_was_saved_changes_nothing(tmp_path, encoding):
    path = save(notebook("lessons"), tmp_path)
    clean = read_script(path)
    path.write_text(json.dumps(notebook("lessons"), indent=1), encoding=encoding, newline="\r\n")
    assert read_script(path) == clean


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"cells": [', "not valid JSON"),
        (b"\x80\x81", "not valid JSON"),
        (b"[]", "not a Jupyter notebook"),
        (b'{"cells": [1]}', "not a Jupyter notebook"),
        (b'{"cells": [{"cell_type": "code", "source": null}]}', "not a Jupyter notebook"),
        (b'{"cells": []}', "not a lesson"),
    ],
)
def test_other_files_are_refused(tmp_path, data, cause):
    (tmp_path / "a.ipynb").write_bytes(data)
    with pytest.raises(CourseError, match=cause):
        read_script(tmp_path / "a.ipynb")


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(script, "MAX_MEGABYTES", 0.001)
    with pytest.raises(CourseError, match="clear its outputs"):
        read_script(save(notebook(), tmp_path))
