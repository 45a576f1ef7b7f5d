import hashlib
from dataclasses import replace

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_utils.workspace.cells import Cell, Notebook, combine, parse
from course_utils.workspace.merge import merge, serialise

SETUP = "import os\nfrom math import pi\n\nstore = make(1, 2, 3)"
NEW_SETUP = SETUP.replace("3", "4")


def built(text, kind="code"):
    return Cell(hashlib.sha256(f"1 {text}".encode()).hexdigest()[:10], kind, text)


def lesson(*parts):
    """Each part is a cell, or an exercise as (id, the name that it asks for)."""
    cells, exercises = [Cell("opening", "markdown", "# Title")], []
    for part in parts:
        if isinstance(part, Cell):
            cells.append(part)
            continue
        id, name = part
        starter, call = f"def {name}(): ...", f'check("{id}", {name})'
        exercises.append({"id": id, "starter": starter, "check_call": call})
        cells += [
            Cell(f"task-{id}", "markdown", f"### Task {id}\n\nWrite {name}."),
            Cell(f"work-{id}", "code", starter),
            Cell(f"check-{id}", "code", call),
        ]
    return Notebook(tuple(cells), {"course": {"exercises": exercises}})


OLD = lesson(built(SETUP), ("a", "f"), built("show(store)"), ("b", "g"))
NEW = lesson(built(NEW_SETUP), ("a", "f"), built("show(store)"), ("b", "g"))


def worked(changes, old=OLD):
    """Each change is a cell's new text, or the cells that stand in its place."""
    cells = []
    for cell in old.cells:
        change = changes.get(cell.id, [cell])
        cells += [replace(cell, text=change)] if isinstance(change, str) else change
    return replace(old, cells=tuple(cells))


def merged(mine, new=NEW, old=OLD):
    notebook, tally = merge(mine, new, combine(old.texts, new.texts))
    return [cell.text for cell in notebook.cells], tally


def below(text, texts):
    return texts[texts.index(text) + 1]


def test_an_edit_stays_where_the_course_has_not_changed_the_cell():
    edits = {built("show(store)").id: "show(other)", "check-a": 'check("a", mine)'}
    texts, tally = merged(worked(edits))
    assert texts == [cell.text for cell in worked(edits, NEW).cells] and tally.edits == 2


@pytest.mark.parametrize(
    ("edited", "kept", "left"),
    [
        (f"{SETUP}\nimport json", "import json", 0),
        (SETUP.replace("import pi", "import pi, e"), "from math import pi, e", 0),
        (SETUP.replace("3", "9"), None, 1),
        ("import re\n" + SETUP.replace("3", "9"), "import re", 1),
        (f"{SETUP}\n    indented()", None, 1),
        ("something = 'else'", "something = 'else'", 0),
    ],
)
def test_of_a_cell_that_both_changed_only_additions_are_kept(edited, kept, left):
    texts, tally = merged(worked({built(SETUP).id: edited}))
    assert below(NEW_SETUP, texts) == (kept or NEW.texts["task-a"]) and tally.left == left


def test_a_note_in_a_task_goes_below_the_new_task():
    texts, _ = merged(worked({"task-a": OLD.texts["task-a"] + "\n\nAsk Ben."}))
    assert below(NEW.texts["task-a"], texts) == "Ask Ben."


def test_a_helper_stays_below_whatever_replaced_the_cell_it_needs():
    new = lesson(built("nothing = alike()"), ("a", "f"))
    texts, _ = merged(worked({built(SETUP).id: [built(SETUP), Cell("x", "code", "helper")]}), new)
    assert below("nothing = alike()", texts) == "helper"


def test_an_answer_that_was_cut_and_pasted_is_not_hidden_by_the_starter():
    cells = [Cell("x", "code", "helper = 1"), Cell("y", "code", "def f(): return helper")]
    texts, tally = merged(worked({"work-a": cells}))
    assert texts[3:6] == ["helper = 1", "def f(): return helper", NEW.texts["check-a"]]
    assert tally.answers == ["a"]


@pytest.mark.parametrize(("more", "kept"), [("", []), ("\ndef f(): 1", ["def f(): 1"])])
def test_an_old_hint_cell_leaves_only_what_was_typed_into_it(more, kept):
    hint = Cell("hint-a", "code", f"# Stuck? Remove the # below.\n hint('a'){more}")
    texts, _ = merged(worked({"task-b": [hint, OLD.cells[-3]]}))
    assert [text for text in texts if text not in NEW.texts.values()] == kept


@pytest.fixture
def with_a_copy_of_the_check():
    check = OLD.cells[-1]
    return worked({"work-b": "def g(): 1", "check-b": [check, replace(check, id="copy")]})


def test_the_answer_to_an_exercise_that_is_gone_stays_without_its_checks(with_a_copy_of_the_check):
    texts, tally = merged(with_a_copy_of_the_check, lesson(("a", "f")))
    assert texts[-1] == "def g(): 1" and tally.gone == ["b"]
    assert not any('"b"' in text for text in texts)


def test_a_changed_check_gets_its_starter_above_the_answer(with_a_copy_of_the_check):
    texts, tally = merged(with_a_copy_of_the_check, lesson(("a", "f"), ("b", "h")))
    assert texts[-4:] == ["def h(): ...", "def g(): 1", 'check("b", h)', 'check("b", h)']
    assert tally.changed == ["b"]


PARTS = [
    *(built(text) for text in (SETUP, NEW_SETUP, "show(store)", "x = 1")),
    *(built(text, "markdown") for text in ("## One thing", "## One thing more")),
    *(("a", "f"), ("b", "g"), ("b", "h"), ("c", "k")),
]
LESSONS = st.lists(
    st.sampled_from(PARTS), unique_by=lambda part: part if isinstance(part, Cell) else part[0]
).map(lambda parts: lesson(*parts))
KINDS = st.sampled_from(["code", "markdown", "raw"])
IDS = st.sampled_from(["", "same", "0123456789", "not valid!", "work-a", "check-b", "task-c"])


@st.composite
def learners(draw):
    """An old lesson, what a learner made of it, and the texts that they wrote."""
    old, cells, written = draw(LESSONS), [], []

    def write(start):
        written.append(f"{start}  # mine {len(written)} {draw(st.text(max_size=3))}")
        return written[-1]

    loses_ids = draw(st.booleans())
    for cell in old.cells:
        if cell.id.startswith("work-") and draw(st.booleans()):
            cell = replace(cell, text=write(cell.text))
        if draw(st.integers(0, 9)) < 9:
            cells.append(replace(cell, id="") if loses_ids else cell)
        for _ in range(draw(st.integers(0, 2))):
            id = draw(IDS.filter(lambda id: "-" not in id or id in [each.id for each in cells]))
            cells.append(Cell(id, draw(KINDS), write(draw(st.sampled_from(["y = 1", "f = 2"])))))
    if draw(st.booleans()):
        cells = draw(st.permutations([c for c in cells if c.id not in old.texts or c in old.cells]))
    mine = replace(old, cells=tuple(cells))
    return old, mine, [text for text in written if text in [cell.text for cell in cells]]


@settings(max_examples=150)
@given(learners(), LESSONS, LESSONS)
def test_no_cell_of_the_learners_is_lost_or_doubled_in_two_upgrades(learner, second, third):
    old, mine, written = learner
    known = combine(old.texts)
    for new in (second, third):
        known = combine(known, new.texts)
        stored = serialise(merge(mine, new, known)[0])
        nbformat.validate(nbformat.reads(stored.decode(), as_version=4))
        mine = parse(stored)
        texts = [cell.text for cell in mine.cells]
        assert [texts.count(text) for text in written] == [1] * len(written)
        assert [cell.id for cell in mine.cells if cell.id in new.texts] == list(new.texts)
        assert len(mine.texts) == len(mine.cells)


@settings(max_examples=50)
@given(LESSONS, LESSONS)
def test_an_untouched_lesson_becomes_the_new_one(old, new):
    assert merge(old, new, combine(old.texts, new.texts))[0] == new


@settings(max_examples=50)
@given(learners(), LESSONS)
def test_merging_again_changes_nothing(learner, new):
    old, mine, _ = learner
    known = combine(old.texts, new.texts)
    once, _ = merge(mine, new, known)
    assert merge(once, new, known)[0] == once
