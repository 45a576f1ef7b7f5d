"""Who the learners are, and which account may be given their work to grade."""

import grp
import os
import pwd
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from course_utils.errors import CourseError

Account = pwd.struct_passwd


def homes_of_group(name: str) -> dict[str, Path]:
    """The home of each member, whether the group is their primary one or not."""
    try:
        group = grp.getgrnam(name)
    except KeyError:
        raise CourseError(
            f"There is no group {name!r}: name the learners' with --group, or the folder of "
            "their homes with --homes."
        ) from None
    members = [account for account in pwd.getpwall() if account.pw_gid == group.gr_gid]
    for member in group.gr_mem:
        with suppress(KeyError):  # a deleted account that the group still lists
            members.append(pwd.getpwnam(member))
    if not members:
        raise CourseError(f"The group {name!r} has no members, so there is nothing to collect.")
    return {account.pw_name: Path(account.pw_dir) for account in members}


def homes_in(folder: Path) -> dict[str, Path]:
    try:
        inside = [path for path in folder.iterdir() if path.is_symlink() or path.is_dir()]
    except OSError as error:
        raise CourseError(f"{folder} cannot be read ({error.strerror}).") from None
    homes = {
        path.name: path
        for path in inside
        if not path.name.startswith(".") and path.name != "lost+found"
    }
    if not homes:
        raise CourseError(f"{folder} has no folders in it: name the one that holds the homes.")
    return homes


def grading_account(name: str, learners: Mapping[str, Path], destination: Path) -> Account:
    try:
        account = pwd.getpwnam(name)
    except KeyError:
        raise CourseError(
            f"There is no account {name!r}. Make it with: useradd --create-home {name}"
        ) from None
    if account.pw_uid == 0 or name in learners:
        raise CourseError(
            f"{name} cannot be the one to grade: name an account without privileges that is not "
            "a learner's."
        )
    if os.geteuid() not in (0, account.pw_uid):
        raise CourseError(f"Only root can give the work to {name}: run this as root.")
    above = next(folder for folder in destination.parents if os.path.exists(folder))
    if os.geteuid() == 0 and not _can_enter(account, above):
        raise CourseError(
            f"{name} cannot enter {above}: collect into another place, such as /srv/handins."
        )
    return account


def _can_enter(account: Account, folder: Path) -> bool:
    groups = os.getgrouplist(account.pw_name, account.pw_gid)
    asked = subprocess.run(
        ["/bin/sh", "-c", 'test -x "$0"', folder],
        user=account.pw_uid,
        group=account.pw_gid,
        extra_groups=groups,
    )
    return asked.returncode == 0
