import ast
import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from typer.main import get_group

from course_utils.cli import app

CHECKOUT = Path(__file__).parents[2]
DEBIANS_PYTHON = "/usr/bin/python3"


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """A copy of course.py, in a folder of its own."""
    monkeypatch.delenv("UV_PROJECT_ENVIRONMENT", raising=False)
    (folder := tmp_path / "мой курс").mkdir()
    shutil.copy(CHECKOUT / "pins.txt", folder)
    path = shutil.copy(CHECKOUT / "course.py", folder)
    spec = importlib.util.spec_from_file_location("course", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def launch(launcher, monkeypatch):
    """Give a command line to the launcher, and get the options for uv and the program to run."""
    seen = {}

    def sync(options, was_ready):
        launcher.VENV.mkdir(exist_ok=True)
        seen["options"] = options

    def launch(line):
        seen.clear()
        launcher.main(line.split())
        return " ".join(seen.get("options", ())), " ".join(seen.get("program", ()))

    monkeypatch.setattr(launcher, "sync", sync)
    monkeypatch.setattr(launcher, "hand_over", lambda words: seen.update(program=words))
    return launch


@pytest.mark.parametrize(
    ("line", "options", "program"),
    [
        ("", "", "memory-course start"),
        ("--extra Local", "--extra=local", "memory-course start"),
        ("model --extra=local", "--extra=local", "memory-course model"),
        ("start -- --port=1 --extra x", "", "memory-course start -- --port=1 --extra x"),
        ("test -k a -n 0", "--extra=test", "pytest -n 2 --dist=worksteal -k a -n 0"),
        ("setup --extra redis --extra hub", "--extra=hub --extra=redis", ""),
        ("run --extra test uv sync --extra hub", "--extra=test", "uv sync --extra hub"),
    ],
)
def test_a_command_line_chooses_the_extras_and_the_program(launch, line, options, program):
    assert launch(line) == (options, program)


@pytest.mark.parametrize(
    ("line", "cure"),
    [
        ("run", "Name a program"),
        ("--extra", "needs a name"),
        ("setup postgres", "only --extra NAME"),
        ("tests", "mean test"),
        ("setpu", "mean setup"),
        ("--extra postgress", "extras are hub, local, .*postgres, redis, site, test"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_installed(launcher, launch, line, cure):
    with pytest.raises(launcher.SetupError, match=cure):
        launch(line)
    assert not launcher.VENV.exists()


@pytest.mark.parametrize("line", ["-h", "setup --help", "run --help"])
def test_help_installs_nothing(launch, line, capsys):
    assert launch(line) == ("", "")
    assert "--extra NAME" in capsys.readouterr().out


@pytest.mark.parametrize("name", get_group(app).commands)
def test_every_command_of_the_course_is_passed_on(launch, name):
    assert launch(name)[1] == f"memory-course {name}"


@pytest.mark.parametrize(
    ("line", "stays"),
    [("doctor", True), ("test", False), ("test -k mine", False), ("test mine::test_a", True)],
)
def test_only_tests_with_no_path_leave_the_working_folder(launcher, launch, line, stays):
    (here := Path.cwd()).joinpath("mine").touch()
    launch(line)
    assert Path.cwd() == (here if stays else launcher.ROOT)


def test_extras_are_remembered(launch):
    launch("setup --extra redis")
    assert launch("test")[0] == "--extra=redis --extra=test"


def test_a_moved_folder_is_installed_again_once(launcher, launch, monkeypatch):
    launch("setup")
    monkeypatch.setattr(launcher, "ROOT", launcher.ROOT.with_name("moved"))
    assert [launch("setup")[0], launch("setup")[0]] == ["--reinstall", ""]


def test_a_failed_update_stops_only_what_needs_it(launcher, launch, monkeypatch, capsys):
    def fail(options, was_ready):
        raise launcher.SetupError("no network")

    launch("test")
    monkeypatch.setattr(launcher, "sync", fail)
    assert launch("")[1] == "memory-course start"
    assert "Carrying on" in capsys.readouterr().err
    for line in ("setup", "test", "--extra local model"):
        with pytest.raises(launcher.SetupError):
            launch(line)
    launcher.RECORD.unlink()  # as after an interrupted first run
    with pytest.raises(launcher.SetupError):
        launch("")


def test_pips_mirror_goes_to_uv_unless_uv_has_its_own(launcher, monkeypatch):
    for name in launcher.FROM_PIP["index-url"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.delenv("PIP_INDEX_URL", raising=False)
    Path("pip.conf").write_text("[global]\nindex-url = https://mirror.invalid/?a=b\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", os.path.abspath("pip.conf"))
    config = launcher.quietly(*launcher.find_pip(), "config", "list").stdout

    assert launcher.uv_variables(config)["UV_DEFAULT_INDEX"] == "https://mirror.invalid/?a=b"
    monkeypatch.setenv("UV_INDEX_URL", "https://other.invalid")
    assert "UV_DEFAULT_INDEX" not in launcher.uv_variables(config)


@pytest.mark.parametrize(("windows", "arch"), [(True, "x86_64"), (False, None)])
def test_windows_gets_a_python_for_x86(launcher, monkeypatch, windows, arch):
    monkeypatch.delenv("UV_PYTHON_ARCH", raising=False)
    monkeypatch.setattr(launcher, "WINDOWS", windows)
    assert launcher.uv_variables("").get("UV_PYTHON_ARCH") == arch


def test_with_no_pip_and_no_apt_it_says_what_to_install(launcher, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(launcher.SetupError, match="python3-pip"):
        launcher.fetch_debians_pip()


def hand_over(launcher, code):
    script = f"import course; raise SystemExit(course.hand_over(['python', '-c', {code!r}]))"
    venv.create(launcher.VENV, symlinks=os.name != "nt")
    return subprocess.Popen(
        [sys.executable, "-c", script], cwd=launcher.ROOT, stdout=subprocess.PIPE, text=True
    )


def test_a_program_runs_in_the_environment_and_gives_the_exit_code(launcher):
    with hand_over(launcher, "import sys; print(ascii(sys.prefix)); sys.exit(7)") as process:
        assert launcher.VENV.samefile(ast.literal_eval(process.stdout.read()))
        assert process.wait() == 7


@pytest.mark.skipif(os.name == "nt", reason="Windows has no signal for one process")
def test_a_signal_reaches_the_program(launcher):
    code = "import signal, time; signal.signal(2, lambda *_: exit(5)); print(flush=True); "
    with hand_over(launcher, code + "time.sleep(60)") as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 5


def test_an_old_python_can_parse_it_and_gets_a_sentence(launcher, monkeypatch):
    source = (CHECKOUT / "course.py").read_text(encoding="utf-8")
    ast.parse(source, feature_version=(3, 6))
    with monkeypatch.context() as patch, pytest.raises(launcher.SetupError, match=r"3\.8 or later"):
        patch.setattr(sys, "version_info", (3, 7, 17))
        launcher.main([])


def test_its_uv_is_the_one_that_the_tests_use(launcher):
    pins = (CHECKOUT / "pins.txt").read_text(encoding="utf-8")
    assert f"uv=={launcher.UV_VERSION}" in pins.split()


@pytest.mark.install
@pytest.mark.skipif(
    not (shutil.which("apt-get") and os.path.exists(DEBIANS_PYTHON)), reason="needs Debian's Python"
)
def test_debians_python_with_no_pip_and_no_package_lists_obtains_uv(launcher, tmp_path):
    (lists := tmp_path / "no-lists").mkdir()
    (config := tmp_path / "apt.conf").write_text(
        f'Dir::State::Lists "{lists}";\nDir::Cache "{lists}";\n'
    )
    # -S hides an installed pip, and the patches hide ensurepip's wheel.
    script = (
        "import course, sysconfig; real = sysconfig.get_config_var; "
        "sysconfig.get_path = lambda name: 'nowhere'; "
        "sysconfig.get_config_var = lambda name: None if name == 'WHEEL_PKG_DIR' else real(name); "
        "course.fetch_uv(course.find_pip())"
    )
    hostile = {"APT_CONFIG": str(config), "PIP_USER": "1", "PIP_REQUIRE_VIRTUALENV": "1"}
    subprocess.run(
        [DEBIANS_PYTHON, "-S", "-c", script],
        cwd=launcher.ROOT,
        env=os.environ | hostile,
        check=True,
        timeout=300,
    )

    assert list(launcher.TOOLS.glob("pip-*.whl"))
    assert launcher.UV_VERSION in subprocess.check_output([launcher.UV, "--version"], text=True)
    assert (launcher.TOOLS / ".gitignore").read_text() == "*\n"
