"""How much of the machine a local model may use."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import psutil

from course_utils.errors import CourseError
from course_utils.settings import setting

CONTEXT_TOKENS = 8192  # twice the longest request of any lesson
REPLY_TOKENS = 1024  # a small model can repeat itself for ever
PROMPT_CACHE_MIB = 512
CGROUP = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Limits:
    threads: int
    context: int


def chosen_limits() -> Limits:
    return Limits(chosen_threads(), chosen_context())


def chosen_threads() -> int:
    cores = usable_cores()
    return min(cores, _number("COURSE_LOCAL_THREADS", default=cores, least=1))


def chosen_context() -> int:
    return _number("COURSE_LOCAL_CONTEXT", default=CONTEXT_TOKENS, least=2 * REPLY_TOKENS)


def usable_cores() -> int:
    """llama.cpp's threads spin while they wait, so one too many slows them all."""
    counts = [psutil.cpu_count(logical=False), os.cpu_count()]
    if hasattr(os, "sched_getaffinity"):
        counts.append(len(os.sched_getaffinity(0)))
    if quota := _container_numbers("cpu.max", r"(\d+) (\d+)"):
        counts.append(max(1, quota[0] // quota[1]))
    return min(filter(None, counts), default=1)


def free_memory() -> int:
    memory = psutil.virtual_memory()
    # macOS reports little as available, and makes room by compressing all that is not wired.
    free = memory.total - memory.wired if hasattr(memory, "wired") else memory.available
    if limit := _container_numbers("memory.max", r"(\d+)"):
        return min(free, limit[0] - sum(_container_numbers("memory.stat", r"anon (\d+)")))
    return free


def in_bytes(count: int) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def _container_numbers(name: str, pattern: str) -> list[int]:
    """A container sees the whole machine's cores and memory, and its own share only here."""
    try:
        found = re.match(pattern, (CGROUP / name).read_text(encoding="ascii"))
    except OSError:
        return []
    return list(map(int, found.groups())) if found else []


def _number(name: str, *, default: int, least: int) -> int:
    text = setting(name) or str(default)
    if not text.isdecimal() or int(text) < least:
        raise CourseError(f"{name}={text!r} is not understood: use a whole number from {least} up.")
    return int(text)
