"""Lesson 17's checks: each runs one milestone's acceptance tests on the learner's project."""

import re
from typing import Any

import httpx

from course_utils.checking.spec import Check, Crashed, NotAttempted, Wrong
from course_utils.checking.trials import shown
from course_utils.errors import CourseError
from course_utils.project.handle import Project, acceptance, last_error

SCRIPTED_FAILURES = ("sk-scripted", "TimeoutError")  # what the tests make the model do


def milestone(id: str, passed: str, hints: tuple[str, str, str]) -> Check:
    def run(project: Any) -> str:
        if not isinstance(project, Project):
            raise Wrong(f"I need what `open_project` returned, and was given {shown(project)}.")
        try:
            _run_tests(id, project)
        except (Wrong, Crashed) as failure:
            if project.has_begun(id):
                raise
            raise NotAttempted(
                "This milestone's code is as it was given. Edit it, save the file, then run this "
                f"cell. As it stands:\n\n{failure}"
            ) from None
        return passed

    return Check(run, hints, seconds=110)


def _run_tests(id: str, project: Project) -> None:
    try:
        service = project.running()
    except CourseError as error:
        raise Crashed(str(error)) from None
    tests = vars(acceptance(f"test_{id.replace('-', '_')}"))
    for name in [name for name in tests if name.startswith("test_")]:
        logged = len(service.log())
        try:
            tests[name](service)
        except Exception as error:
            service.allow_a_race()  # a traceback is logged after its 500 is sent
            log = service.log()[logged:]
            if isinstance(error, httpx.TransportError):  # it may be stuck for good
                project.stop()
            raise _failure(id, f"The test that failed is `{name}`.", error, log) from None


def _failure(id: str, test: str, error: Exception, log: str) -> Exception:
    crash = last_error(log)
    if gap := re.search(r"NotImplementedError: milestone ([\w-]+)", crash):
        if gap[1] == id:
            return NotAttempted(f"There is still a gap to fill:\n\n{crash.splitlines()[-1]}")
        return NotAttempted(f"This needs the milestone `{gap[1]}`, which still has a gap.")
    if isinstance(error, httpx.TimeoutException):
        seen = "A request got no answer in 20 seconds. Does it wait for a lock that it holds?"
    elif isinstance(error, AssertionError):
        seen = str(error) or "A reply was not what the specification says."
    else:
        seen = f"A reply was missing or had the wrong shape ({type(error).__name__}: {error})."
    if crash and not any(sign in crash for sign in SCRIPTED_FAILURES):
        return Crashed(f"{seen}\n\nThe service's log ends with:\n\n{crash}\n\n{test}")
    return Wrong(f"{seen}\n\n{test}")


CHECKS = {
    "identity": milestone(
        "identity",
        "Nine kinds of bad token got 401 everywhere, and eight look-alike users shared nothing.",
        (
            "Which of a token's claims does PyJWT check only if they are there?",
            "`jwt.decode` checks the signature and `exp`, and every refusal is an "
            "`InvalidTokenError`. You name the algorithms and the claims that are required. A "
            "label that swaps characters for others lets two names meet; a digest does not.",
            "`jwt.decode(token, secret, algorithms=[...], options={'require': [...]})` in a `try`, "
            "and `hashlib.sha256(name.encode()).hexdigest()`.",
        ),
    ),
    "streaming": milestone(
        "streaming",
        "The first word came while the model was still writing, a failure and a hang each ended "
        "in `error`, and a turn outlived its client.",
        (
            "The status 200 has gone before the model fails. How else can the client be told? And "
            "what happens to a generator when nobody is reading it any more?",
            "Yield each piece as it comes, and turn an exception into an `error` event. The server "
            "cancels the response when the client leaves, so read `reply` somewhere that is not "
            "cancelled.",
            "One task reads `reply` and puts events on an `asyncio.Queue`. The generator that you "
            "return yields from that queue until `done` or `error`. Keep the task in `turns`.",
        ),
    ),
    "in-turn": milestone(
        "in-turn",
        "Messages sent at once were all answered in turn, and another user did not wait.",
        (
            "Two turns add to the same checkpoint. What must the second wait for?",
            "Each name needs one `asyncio.Lock`, which every caller with that name finds. A new "
            "lock for each call stops nobody, and one lock for all stops everybody.",
            "Keep a dictionary of locks on `self`. In `hold`: `async with` that name's lock, then "
            "`self.between_workers(name)`, and `yield` inside both.",
        ),
    ),
    "own-view": milestone(
        "own-view",
        "Memories came in pages, a queued write showed as pending, and the export held one user's "
        "twelve threads.",
        (
            "Which methods of `Service`, `Memories` and `Threads` already read what you need?",
            "`self.memories(user)` is this worker's copy, and is stale until you `await` its "
            "`refresh()`. `self.waiting(user)` lists the queued writes. A queued write holds the "
            "user's lock, so a listing that took the lock would never see one pending.",
            "Count `waiting`, refresh, slice `newest_first()` and turn each memory into a "
            "dictionary with `asdict`. For the export, add `self.history(user, name)` for each of "
            "`await self.threads(user).names()`.",
        ),
    ),
    "durable": milestone(
        "durable",
        "A fact survived `kill -9` while it was queued, and a slow write was not overtaken.",
        (
            "Two things are lost with the process: the message, and the intention to deal with it. "
            "Where can each be kept?",
            "Keep the message in the store, under the user's namespace, and call "
            "`self.jobs.add(user)`, which runs `run_job` even after a crash. A job may run twice, "
            "so remove the message in the same transaction that saves its facts.",
            "`learn_later` adds a job and puts `said` in the store, and `waiting` reads it back. "
            "`catch_up` commits `[*writes, PutOp(namespace, key, None)]`.",
        ),
    ),
    "forgetting": milestone(
        "forgetting",
        "A forgotten fact left every thread and table, and an erased user left no byte behind.",
        (
            "List where a fact lives. Which of those places could a queued job fill again?",
            "Hold the user's lock, so that no job is half done. `catch_up` empties the queue, "
            "`Threads.rewrite` with `redacting.without` cleans a thread and its old checkpoints, "
            "and `Database.scrub` cleans SQLite's files.",
            "`forget`: lock, catch up, rewrite each thread without `[memory.text, "
            "*memory.replaced]`, commit the removal. `erase`: lock, delete each thread, then every "
            "item under `('users', user)` (a search returns 10 unless told), then the jobs; scrub.",
        ),
    ),
}
