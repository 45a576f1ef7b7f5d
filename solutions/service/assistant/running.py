"""Serve an app from this process, and say how to sign in."""

import asyncio
import os
import signal
import socket

import uvicorn
from fastapi import FastAPI

from assistant.identity import make_token
from assistant.settings import SetupError

DEMONSTRATION_USERS = ("ana@example.com", "ben@example.com")


def serve(app: FastAPI, secret: str, port: int) -> None:
    """On 127.0.0.1, until Ctrl-C."""
    if not 0 <= port <= 65_535:
        raise SetupError(f"There is no port {port}: give one from 0 to 65535.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SetupError(f"Port {port}: {os.strerror(error.errno or 0)}. Try --port 0.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each token waits 40 ms

    async def run() -> None:
        # Started here, because uvicorn would bury a SetupError in a traceback.
        async with app.router.lifespan_context(app):
            server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
            for stop in (signal.SIGINT, signal.SIGTERM):  # uvicorn repeats these when it has ended
                signal.signal(stop, server.handle_exit)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            print(f"Serving on {address}. Ctrl-C stops it. To sign in for 12 hours, open a link:")
            for user in DEMONSTRATION_USERS:
                print(f"\n{user}\n{address}/#token={make_token(user, secret)}", flush=True)
            await server.serve([listener])

    # psycopg cannot use the event loop that is the default on Windows.
    with listener, asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        runner.run(run())
