"""Code that is meant to fail."""

import pytest

from course_utils import expect_error
from course_utils.settings import SEALED


def test_the_error_inside_a_group_is_shown_and_sealed_runs_drop_its_address(capsys, monkeypatch):
    monkeypatch.setenv(SEALED, "1")
    with expect_error():
        raise ExceptionGroup("tasks", [TypeError(f"bad {object()}")])
    assert capsys.readouterr().out == "TypeError: bad <object object>\n"


def test_success_is_reported(capsys):
    with expect_error():
        pass
    assert capsys.readouterr().out.startswith("Nothing failed.")


def test_an_interrupt_still_stops_the_cell():
    with pytest.raises(KeyboardInterrupt), expect_error():
        raise KeyboardInterrupt
