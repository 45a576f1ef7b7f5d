"""A class on a real hub, with real accounts."""

import csv
import re
import shlex
import sysconfig

import httpx
import pytest
import websocket
from playwright.sync_api import expect

from course_utils.catalog import lessons
from course_utils.workspace.versions import is_outdated
from drivers.lab import chromium, find_chromium
from tests.hub.manual import PASSWORD, add_learner, commands, for_learner, running_hub, section
from tests.hub.visitor import HUB, PATIENCE, client, eventually, execute, log_in, type_in
from tests.support.handins import IDS, LESSON, notebook
from tests.support.released import unpack

FIRST_PAGE = f"/lab/tree/lessons/{lessons()[0].file_name}"
WORK = f"lessons/{LESSON.file_name}"


@pytest.fixture(scope="module")
def hub(machine):
    with running_hub(machine) as log:
        yield log


@pytest.fixture(scope="module")
def ana(machine, hub):
    add_learner(machine, "ana")
    visitor = log_in("ana", PASSWORD)
    assert visitor.landing() == FIRST_PAGE
    return visitor


def test_the_terminal_finds_the_command(ana):
    shown = type_in(ana.terminal(), "command -v python; memory-course progress; echo status $?")
    assert f"{sysconfig.get_path('scripts')}/python\n" in shown
    assert "status 0" in shown


def test_a_wrong_password_and_an_outsider_are_refused(machine, ana):
    machine.run("passwd grader", typed=f"{PASSWORD}\n" * 2)
    for name, password in (("ana", "wrong"), ("grader", PASSWORD)):
        with pytest.raises(httpx.HTTPStatusError, match="403"):
            log_in(name, password)


@pytest.mark.browser
def test_a_returning_learner_lands_on_their_next_exercise(ana):
    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
    earlier = [
        each.id for lesson in lessons() if lesson.name < LESSON.name for each in lesson.exercises
    ]
    kernel = ana.kernel(WORK)

    def passes(ids):
        code = (
            "from course_utils.progress import *\n"
            f"for id in {ids}: record(Outcome(id, Status.CORRECT, ''), Path())"
        )
        assert execute(kernel, code)["status"] == "ok"

    with chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(HUB)
        page.get_by_label("Username").fill("ana")
        page.get_by_label("Password").fill(PASSWORD)
        with page.expect_request(  # until yesterday's tab is remembered
            lambda sent: (
                sent.method == "PUT"
                and lessons()[0].name in (sent.post_data or "")
                and "/workspaces/" in sent.url
            )
        ):
            page.keyboard.press("Enter")

        passes([*earlier, IDS[0]])
        page.goto(HUB)
        task = page.get_by_role("heading", name=LESSON.exercises[1].title.replace("`", ""))
        expect(task).to_be_in_viewport(timeout=60_000)


def test_the_manual_leads_to_a_gradebook(machine, ana):
    add_learner(machine, "never")
    machine.run("useradd --create-home --gid learners primary")
    saved = {"type": "notebook", "content": notebook("solutions", work_1="remember = None")}
    ana.ask("PUT", f"api/contents/{WORK}", json=saved).raise_for_status()
    collect, grade = commands("Collect and grade")

    printed = machine.run(f"cd /srv/memory-course; umask 077; {collect}")
    assert f"ana: {len(lessons())} files\n" in printed
    assert "never: empty" in printed
    assert "primary: empty" in printed
    *_, pasted = printed.splitlines()
    as_written = shlex.split(grade)
    assert shlex.split(pasted)[:-1] == as_written[:-1]
    assert shlex.split(pasted)[-1].split()[1:] == as_written[-1].split()[1:]
    machine.run(f"cd /srv/memory-course; {grade}")

    (gradebook,) = re.findall(r"`(/\S+\.csv)`", section("Collect and grade"))
    with machine.path(gradebook).open(encoding="utf-8-sig") as file:
        passed = {row["learner"]: row["passed"] for row in csv.DictReader(file)}
    assert passed.items() >= {"ana": str(len(IDS) - 1), "never": "", "primary": ""}.items()
    assert "grader" not in passed
    for private in (gradebook, shlex.split(collect)[2], "/home/ana"):
        assert "Permission denied" in machine.run(f"runuser -u never ls {private}", status=2)
    assert "Permission denied" in machine.run(f"runuser -u ana ls {gradebook}", status=2)


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("/srv/x", "add --for"),
        ("/srv/x --for root", "without privileges"),
        ("/srv/x --for ana", "not a learner's"),
        ("/srv/memory-course/x --for grader", "grader cannot enter /srv/memory-course"),
    ],
)
def test_work_is_not_collected_for_the_wrong_account(machine, ana, arguments, advice):
    assert advice in machine.run(f"memory-course collect {arguments}", status=1)
    assert not machine.path(arguments.split()[0]).exists()


@pytest.fixture(scope="module")
def ben(machine, hub):
    """He worked in the first release, and has a file that is named like a module of Python's."""
    add_learner(machine, "ben")
    assert is_outdated(LESSON, unpack(machine.path("/home/ben")))
    machine.run("chown -R ben /home/ben; echo 'raise SystemExit' >/home/ben/tempfile.py")
    visitor = log_in("ben", PASSWORD)
    assert visitor.landing().startswith("/lab/tree/lessons/02_")
    return visitor


def test_an_old_workspace_is_upgraded_at_login(machine, ben):
    assert not is_outdated(LESSON, machine.path("/home/ben/my-course"))


def test_a_removed_learner_loses_every_way_in(machine, hub, ana, ben):
    assert ben.ask("GET", "/user/ana/api/contents").status_code == 403
    ben.ask("GET", "/hub/token")
    token = ben.ask("POST", "/hub/api/users/ben/tokens").raise_for_status().json()["token"]
    script = client(HUB, headers={"Authorization": f"token {token}"})
    kernel, terminal = ben.kernel(WORK), ben.terminal()
    type_in(terminal, "setsid --fork nohup sleep 600 >/dev/null 2>&1")
    assert execute(kernel, "1")["status"] == "ok"
    assert script.get("/user/ben/api/contents").is_success
    assert {"bash", "sleep", "python"} <= {each.name() for each in machine.processes_of("ben")}

    (remove,) = commands("Remove a learner")
    machine.run(for_learner(remove, "ben"))
    eventually(lambda: not machine.processes_of("ben"), seconds=60)

    for use in (lambda: execute(kernel, "1"), lambda: type_in(terminal, "true")):
        with pytest.raises((websocket.WebSocketException, ConnectionError)):
            use()
    for path in ("/hub/home", "/hub/spawn", "/user/ben/lab"):
        assert ben.ask("GET", path).url.path == "/hub/login"
    assert script.post("/hub/api/users/ben/server").status_code == 403
    assert script.get("/user/ben/api/contents").url.path.startswith("/hub/")
    with pytest.raises(httpx.HTTPStatusError, match="403"):
        log_in("ben", PASSWORD)
    assert ana.ask("GET", "api/contents").is_success
    assert machine.path(f"/home/ben/my-course/{WORK}").exists()

    machine.run("gpasswd --add ben learners")
    log_in("ben", PASSWORD)
    assert script.get("/hub/api/user").status_code == 403
    machine.run("userdel --force ben")  # while his server is starting
    eventually(lambda: hub.read_text(encoding="utf-8").count("ben is no longer allowed") == 2)


def test_a_full_disk_keeps_nobody_out(machine, hub):
    machine.run("mkdir /home/cy /home/di")
    for name in ("cy", "di"):
        machine.run(f"mount -t tmpfs -o size=40m,mode=755 none /home/{name}")
        add_learner(machine, name)
    unpack(machine.path("/home/di"))
    for name in ("cy", "di"):
        machine.run(f"chown -R {name} /home/{name}; cp /dev/zero /home/{name}/big || true")
    new, returning = log_in("cy", PASSWORD), log_in("di", PASSWORD)

    assert new.landing() == "/lab"
    assert returning.landing().startswith("/lab/tree/lessons/")
    for name in ("cy", "di"):
        assert f"The server in /home/{name} starts all the same" in hub.read_text(encoding="utf-8")
    returning.ask("GET", f"api/contents/{WORK}").raise_for_status()
    returning.ask("POST", f"api/contents/{WORK}/checkpoints").raise_for_status()
    assert execute(returning.kernel(WORK), "import os; os.remove('../../big')")["status"] == "ok"
