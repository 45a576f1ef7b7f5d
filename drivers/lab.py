"""Start the course by its own command and drive its JupyterLab in a real browser."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, urlsplit

import nbformat
import psutil
from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

PATIENCE = 240  # seconds; nothing waits this long unless it is broken
QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium(), args=QUIET_BROWSER) as browser,
    ):
        yield browser


@dataclass
class Course:
    """A running JupyterLab on a workspace, and a browser to look at it with."""

    workspace: Path
    settings: Path
    address: str
    token: str
    browser: Browser
    requested: list[str] = field(default_factory=list)  # every address that a page asked for

    @property
    def first_page(self) -> str:
        """Where the file that Jupyter hands to the learner's browser leads."""
        (launcher,) = self.workspace.parent.glob("runtime/jpserver-*-open.html")
        return re.findall(r'href="(.+?)"', launcher.read_text(encoding="utf-8"))[0]

    def hosts(self) -> set[str]:
        return {host for address in self.requested if (host := urlsplit(address).hostname)}

    def write(self, name: str, *cells: str) -> str:
        """Add a notebook of code cells beside the lessons, and return its path."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.workspace / "lessons" / f"{name}.ipynb")
        return f"lessons/{name}.ipynb"

    @contextmanager
    def open(self, path: str = "", dark: bool = False, scale: float = 1) -> Iterator["Notebook"]:
        """A notebook in a new window, 1280 pixels wide. By default, the one that `start` opens."""
        theme = self.settings / "@jupyterlab/apputils-extension/themes.jupyterlab-settings"
        theme.parent.mkdir(parents=True, exist_ok=True)
        chosen = {"theme": f"JupyterLab {'Dark' if dark else 'Light'}"}
        theme.write_text(json.dumps(chosen), encoding="utf-8")
        size = {"width": 1280, "height": 900}
        with self.browser.new_context(viewport=size, device_scale_factor=scale) as window:
            window.set_default_timeout(PATIENCE * 1000)
            window.on("request", lambda request: self.requested.append(request.url))
            page = window.new_page()
            page.on("websocket", lambda socket: self.requested.append(socket.url))
            # A layout of its own, so that no tab of an earlier window comes back.
            layout = f"{self.address}/lab/workspaces/{secrets.token_hex(4)}"
            page.goto(
                f"{layout}/tree/{quote(path)}?token={self.token}" if path else self.first_page
            )
            notebook = Notebook(page)
            notebook.wait_for_kernel()
            try:
                yield notebook
            finally:
                page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")


@dataclass
class Notebook:
    """Whichever notebook is in front."""

    page: Page

    @property
    def panel(self) -> Locator:
        return self.page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")

    def wait_for_kernel(self) -> None:
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")

    def command(self, name: str) -> None:
        """Run a command of JupyterLab's menus, and wait for it to finish."""
        self.page.evaluate(
            "name => { window.ended = false; "
            "jupyterapp.commands.execute(name).finally(() => { window.ended = true }) }",
            name,
        )
        self.page.wait_for_function("window.ended")

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")

    def cell(self, text: str) -> Locator:
        """Scroll to the cell whose id is this text, or else the first whose source has it."""
        index = self.page.evaluate(
            """async text => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const cells = notebook.widgets.map(({model}) => model.sharedModel);
                let found = cells.findIndex(cell => cell.getId() == text);
                if (found < 0) found = cells.findIndex(cell => cell.getSource().includes(text));
                if (found < 0) throw new Error(`No cell has ${text}`);
                notebook.activeCellIndex = found;
                await notebook.scrollToItem(found, "start");
                return found;
            }""",
            text,
        )
        panel = self.page.evaluate("jupyterapp.shell.currentWidget.id")  # other tabs have cells too
        return self.page.locator(f'[id="{panel}"] .jp-Cell[data-windowed-list-index="{index}"]')

    def run(self, cell: Locator) -> Locator:
        """Run a cell, and return its output."""
        cell.locator(".cm-content").click()
        self.command("notebook:run-cell")
        return cell.locator(".jp-OutputArea")

    def type_into(self, cell: Locator, source: str) -> None:
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)


def say(playground: Locator, message: str) -> None:
    """Type a message into a playground, and wait until its turn has ended."""
    playground.locator(".mc-thread").first.wait_for()
    said = playground.locator(".mc-said")
    before = said.count()
    entry = playground.get_by_placeholder("Type a message")
    entry.fill(message)
    entry.press("Enter")
    expect(said).to_have_count(before + 1)
    expect(playground.locator(".mc-working")).to_have_count(0)


@contextmanager
def running_course(folder: Path) -> Iterator[Course]:
    """Run `memory-course start` with all its files, and Jupyter's, inside a folder."""
    workspace, settings, runtime = folder / "my-course", folder / "settings", folder / "runtime"
    token = secrets.token_hex(16)
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("COURSE_", "MEMORY_COURSE_", "JUPYTER"))
    }
    private = {
        "JUPYTER_CONFIG_DIR": folder / "config",
        "JUPYTER_DATA_DIR": folder / "data",
        "JUPYTER_RUNTIME_DIR": runtime,
        "JUPYTERLAB_SETTINGS_DIR": settings,
        "IPYTHONDIR": folder / "ipython",
    }
    command = [Path(sysconfig.get_path("scripts"), "memory-course"), "start", workspace, "--"]
    command += ["--no-browser", "--port=0", f"--IdentityProvider.token={token}"]
    command += ["--LabApp.expose_app_in_browser=True"]
    log = folder / "jupyter.log"
    with log.open("wb") as output:
        server = psutil.Popen(
            command,
            cwd=folder,
            env=inherited | {name: str(path) for name, path in private.items()},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        address = _wait_for_address(server, runtime, log)
        expect.set_options(timeout=PATIENCE * 1000)
        with chromium() as browser:
            yield Course(workspace, settings, address, token, browser)
    finally:
        _stop(server)


def _wait_for_address(server: psutil.Popen, runtime: Path, log: Path) -> str:
    deadline = time.monotonic() + PATIENCE
    while server.poll() is None and time.monotonic() < deadline:
        for path in runtime.glob("jpserver-*.json"):
            with suppress(ValueError):  # half written
                return json.loads(path.read_bytes())["url"].rstrip("/")
        time.sleep(0.2)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text(encoding='utf-8')}")


def _stop(server: psutil.Popen) -> None:
    with suppress(psutil.NoSuchProcess):
        family = [server, *server.children(recursive=True)]
        server.terminate()
        for process in psutil.wait_procs(family, timeout=20)[1]:
            process.kill()
