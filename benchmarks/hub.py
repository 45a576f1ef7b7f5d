"""Memory for each seat, while five learners run a lesson at once on a real JupyterHub.

Run on Linux, with the `hub` extra and configurable-http-proxy on PATH:
python benchmarks/hub.py [LESSON]

It loads the shipped configuration and changes what needs root: the seats share this account,
each with its own home, and an API token takes the place of passwords.
"""

import asyncio
import json
import secrets
import socket
import subprocess
import sys
import tempfile
import uuid
from collections import Counter
from contextlib import suppress
from pathlib import Path

import httpx
import nbformat
import psutil
from tornado.httpclient import HTTPRequest
from tornado.websocket import WebSocketClientConnection, websocket_connect

from course_utils.catalog import Lesson, find_lesson, material
from course_utils.outcome import Status
from course_utils.progress import read_progress

LEARNERS = [f"learner{number}" for number in range(1, 6)]
CLASS = 30
CONFIG = """
load_subconfig({shipped!r})
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.JupyterHub.authenticator_class = "null"
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.JupyterHub.services = [{{"name": "benchmark", "api_token": {token!r}}}]
scopes = ["admin:users", "admin:servers", "access:servers"]
c.JupyterHub.load_roles = [{{"name": "benchmark", "services": ["benchmark"], "scopes": scopes}}]
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


async def wait_for(web: httpx.AsyncClient, path: str) -> None:
    while True:
        with suppress(httpx.TransportError):
            if (await web.get(path)).status_code == 200:
                return
        await asyncio.sleep(1)


async def attend(web: httpx.AsyncClient, name: str, lesson: Lesson) -> None:
    """Start a seat, open the lesson and run the solution's cells in it. The kernel stays up."""
    (await web.post(f"/hub/api/users/{name}")).raise_for_status()
    (await web.post(f"/hub/api/users/{name}/server")).raise_for_status()
    await wait_for(web, f"/user/{name}/api/status")
    path = f"lessons/{lesson.file_name}"
    (await web.get(f"/user/{name}/api/contents/{path}")).raise_for_status()
    session = await web.post(
        f"/user/{name}/api/sessions",
        json={"path": path, "type": "notebook", "kernel": {"name": "python3"}},
    )
    kernel = session.raise_for_status().json()["kernel"]["id"]
    url = web.base_url.copy_with(scheme="ws", path=f"/user/{name}/api/kernels/{kernel}/channels")
    headers = {"Authorization": web.headers["Authorization"]}
    channel = await websocket_connect(HTTPRequest(str(url), headers=headers, request_timeout=300))
    for cell in nbformat.read(material() / "solutions" / lesson.file_name, as_version=4).cells:
        if cell.cell_type == "code":
            await execute(channel, cell.source)
    channel.close()


async def execute(channel: WebSocketClientConnection, code: str) -> None:
    header = {"msg_id": uuid.uuid4().hex, "msg_type": "execute_request", "version": "5.3"}
    request = {"header": header, "content": {"code": code, "silent": False}, "channel": "shell"}
    await channel.write_message(json.dumps(request | {"parent_header": {}, "metadata": {}}))
    while (message := await channel.read_message()) is not None:
        reply = json.loads(message) if isinstance(message, str) else {}
        if reply.get("msg_type") == "execute_reply":
            if reply["content"]["status"] != "ok":
                raise RuntimeError(f"A cell failed: {reply['content'].get('evalue')}")
            return
    raise RuntimeError("The kernel's connection closed.")


def megabytes(hub: psutil.Process, folder: Path, measure: str) -> Counter[str]:
    """Memory by learner, and the rest as "hub".

    "rss" counts a shared page in full for every process, and "pss" splits it among them.
    """
    sizes: Counter[str] = Counter()
    for process in (hub, *hub.children(recursive=True)):
        with suppress(psutil.Error):
            where = Path(process.cwd())
            owner = next((name for name in LEARNERS if where.is_relative_to(folder / name)), "hub")
            sizes[owner] += getattr(process.memory_full_info(), measure) // 1_000_000
    return sizes


async def hold_class(
    hub: psutil.Popen, port: int, token: str, folder: Path, lesson: Lesson
) -> dict[str, Counter[str]]:
    """Run the class, and measure it along the way and at the end, with the lesson still open."""
    web = httpx.AsyncClient(
        base_url=f"http://127.0.0.1:{port}",
        headers={"Authorization": f"token {token}"},
        timeout=300,
        trust_env=False,
    )

    async def everyone() -> None:
        await wait_for(web, "/hub/api/users")
        await asyncio.gather(*(attend(web, name, lesson) for name in LEARNERS))

    peak: Counter[str] = Counter()
    async with web, asyncio.timeout(1200):
        running = asyncio.create_task(everyone())
        while not running.done():
            await asyncio.wait([running], timeout=0.5)
            if hub.poll() is not None:
                sys.exit(f"The hub stopped:\n{(folder / 'hub.log').read_text(encoding='utf-8')}")
            peak |= megabytes(hub, folder, "rss")
        running.result()
    still_open = {f"open, {kind.upper()}": megabytes(hub, folder, kind) for kind in ("pss", "rss")}
    return still_open | {"peak, RSS": peak}


def main() -> None:
    lesson = find_lesson(sys.argv[1] if sys.argv[1:] else "04")
    ports, token = [free_port() for _ in range(3)], secrets.token_hex()
    shipped = str(Path(__file__).resolve().parents[1] / "hub" / "jupyterhub_config.py")
    with tempfile.TemporaryDirectory() as name, Path(name, "hub.log").open("wb") as log:
        folder = Path(name).resolve()
        config = CONFIG.format(
            shipped=shipped, ports=ports, token=token, homes=str(folder / "{username}")
        )
        (folder / "jupyterhub_config.py").write_text(config, encoding="utf-8")
        hub = psutil.Popen(
            [sys.executable, "-m", "jupyterhub"], cwd=folder, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            measured = asyncio.run(hold_class(hub, ports[0], token, folder, lesson))
        finally:
            with suppress(psutil.NoSuchProcess):
                hub.terminate()  # it stops its seats and its proxy
            hub.wait()
        for learner in LEARNERS:
            progress = read_progress(folder / learner / "my-course" / "lessons")
            passed = sum(progress[each.id] is Status.CORRECT for each in lesson.exercises)
            print(f"{learner}: {passed} of {len(lesson.exercises)} passed")
            if passed < len(lesson.exercises):
                sys.exit("That learner's own workspace does not show the lesson as done.")
    # Not its peak: a seat begins as a fork of the hub, which would count the hub twice.
    shared = measured["open, RSS"]["hub"]
    print(f"Hub and proxy: {shared} MB")
    for label, sizes in measured.items():
        seat = max(sizes[learner] for learner in LEARNERS)
        total = (CLASS * seat + shared) / 1000
        print(f"Lesson {lesson.number} {label}: {seat} MB a seat, {total:.1f} GB for {CLASS}")


if __name__ == "__main__":
    main()
