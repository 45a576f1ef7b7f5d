"""Everyday pairs, which a model wrote without sight of the rules. They guard against regressions.

The rules have been fitted to some of them, so only a new set measures generalisation.
"""

import pytest

from benchmarks.everyday import FOLDER, REFUSAL, SHAPES, failures, load, replies

PASSING = {"set1": 37, "set2": 37, "set3": 34, "set4": 32, "set5": 30, "set6": 26}
PASSING |= {"set7": 38, "set8": 36, "set9": 35, "set10": 38}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", PASSING)
def test_what_worked_still_works(name, shape):
    pairs = load(FOLDER / f"{name}.json")
    failed = failures(pairs, shape)
    assert len(pairs) - len(failed) >= PASSING[name], failed


@pytest.mark.parametrize("shape", SHAPES)
def test_an_unrelated_question_gets_no_answer(shape):
    pairs = load(FOLDER / "set1.json")
    crossed = [(pair["statement"], pairs[i - 13]["question"]) for i, pair in enumerate(pairs)]
    assert [reply for reply in replies(shape, crossed) if not REFUSAL.search(reply)] == []


@pytest.mark.parametrize("shape", SHAPES)
def test_it_recalls_personas_of_five_facts(shape):
    pairs = load(FOLDER / "personas1.tsv")
    assert len(failures(pairs, shape)) <= 0.12 * len(pairs)
