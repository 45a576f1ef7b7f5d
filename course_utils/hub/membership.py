"""Log learners in to JupyterHub, and put out anyone who would no longer be let in.

JupyterHub asks who is allowed only at login. A cookie, a token or an open connection is never
questioned again, so the hub has to go and look.
"""

import asyncio
from contextlib import suppress
from typing import Any

import psutil
from jupyterhub.auth import PAMAuthenticator
from jupyterhub.orm import User
from jupyterhub.utils import new_token
from tornado.ioloop import PeriodicCallback

SECONDS_BETWEEN_LOOKS = 2


class MembersOnly(PAMAuthenticator):
    def get_handlers(self, app: Any) -> list[Any]:
        # The one call in which an authenticator is given the hub, once, as the hub starts.
        self._leaving: dict[str, asyncio.Task[None]] = {}
        PeriodicCallback(lambda: self._look(app), SECONDS_BETWEEN_LOOKS * 1000).start()
        return super().get_handlers(app)

    def _look(self, hub: Any) -> None:
        self._leaving = {name: task for name, task in self._leaving.items() if not task.done()}
        for (name,) in hub.db.query(User.name).all():
            if name not in self._leaving and not self._may_stay(name):
                # Each in a task, so that a server that is slow to stop delays nobody else's.
                self._leaving[name] = asyncio.create_task(self._put_out(hub, hub.users[name]))

    def _may_stay(self, name: str) -> bool:
        try:
            return self.check_blocked_users(name) and self.check_allowed(name)
        except KeyError:  # the account was deleted
            return False

    async def _put_out(self, hub: Any, user: Any) -> None:
        name = user.name
        # First, so that they cannot start another server while this one stops.
        user.cookie_id = new_token()
        for token in list(user.api_tokens):
            hub.db.delete(token)
        hub.db.commit()
        for server, spawner in list(user.spawners.items()):
            if spawner.pending:
                return  # until the next look, when it has started or stopped
            if spawner.active:
                await hub.proxy.delete_user(user, server)
                await user.stop(server)
        _end_leftovers(name, hub.hub.api_url)
        self.delete_user(user)
        hub.users.delete(user)
        self.log.warning("%s is no longer allowed in, and was logged out everywhere.", name)


def _end_leftovers(name: str, hub_address: str) -> None:
    """End what was started from their server and outlived it, such as a job under `nohup`."""
    marks = {"JUPYTERHUB_USER": name, "JUPYTERHUB_API_URL": hub_address}
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if marks.items() <= process.environ().items():
                process.kill()
