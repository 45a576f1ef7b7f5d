"""A hub keeps its own copy of the configuration, which must outlive an upgrade of the package."""

import shutil
from pathlib import Path

from course_utils.catalog import lessons
from tests.hub.manual import PASSWORD, add_learner, running_hub
from tests.hub.visitor import log_in, type_in


def test_the_first_releases_configuration_still_serves_the_course(machine):
    released = Path(__file__).with_name("released_config.txt")
    shutil.copyfile(released, machine.path("/srv/memory-course/jupyterhub_config.py"))
    add_learner(machine, "ana")
    machine.run("rm /usr/local/bin/memory-course; usermod --shell /bin/sh ana")  # as its manual had
    with running_hub(machine):
        ana = log_in("ana", PASSWORD)
        assert ana.landing() == f"/lab/tree/lessons/{lessons()[0].file_name}"
        assert "status 0" in type_in(ana.terminal(), "memory-course progress; echo status $?")
