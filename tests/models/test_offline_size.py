"""The stand-in must not grow: a new rule has to take the place of an old one."""

from pathlib import Path

from course_utils.models import offline, rules


def lines(*paths):
    return sum(len(path.read_text(encoding="utf-8").splitlines()) for path in paths)


def test_the_rules_stay_under_their_ceiling():
    files = [path for path in Path(rules.__file__).parent.rglob("*.*") if path.suffix != ".pyc"]
    assert 0 < lines(*files) <= 1_912
    assert lines(Path(offline.__file__)) <= 91
