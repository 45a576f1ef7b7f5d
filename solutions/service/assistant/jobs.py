"""The durable queue, which is DBOS. A job that was added runs at least once, even after a crash.

DBOS keeps every job's arguments, and does not keep jobs in order across a crash. So a job holds
only a user's label, and means "see whether this user has something waiting".
"""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from uuid import uuid4

from dbos import DBOS, SetWorkflowID

QUEUE = "learning"


class Jobs:
    def __init__(self, work: Callable[[str], Awaitable[None]]) -> None:
        @DBOS.step(name="try", retries_allowed=True, max_attempts=10)
        async def attempt(user: str) -> None:
            await work(user)

        @DBOS.workflow(name="learn")
        async def job(user: str) -> None:
            await attempt(user)

        self.job = job

    @asynccontextmanager
    async def running(self, url: str) -> AsyncIterator[None]:
        """DBOS allows one of these in a process. On starting, it takes up interrupted jobs."""
        # By default the version is a hash of the code, and a new one leaves the old one's jobs.
        config = {"system_database_url": url, "application_version": "1", "log_level": "WARNING"}
        DBOS(config={"name": "assistant", "sys_db_pool_size": 5, **config})  # type: ignore[typeddict-item]
        try:
            DBOS.launch()
            await DBOS.register_queue_async(QUEUE, worker_concurrency=20, polling_interval_sec=0.1)
            yield
        finally:
            await asyncio.to_thread(DBOS.destroy, destroy_registry=True)

    async def add(self, user: str) -> None:
        with SetWorkflowID(_prefix(user) + uuid4().hex):
            await DBOS.enqueue_workflow_async(QUEUE, self.job, user)

    async def erase(self, user: str) -> None:
        """Delete the record of a user's finished jobs."""
        jobs = await DBOS.list_workflows_async(
            workflow_id_prefix=_prefix(user), status=["SUCCESS", "ERROR"]
        )
        await DBOS.delete_workflows_async([job.workflow_id for job in jobs])


def _prefix(user: str) -> str:
    """Of one length, so that no user's is the start of another's."""
    return hashlib.sha256(user.encode()).hexdigest()[:32]
