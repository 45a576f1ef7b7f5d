"""The check of lesson 02's `safe-label`: ids that a careless label confuses, and a restart."""

import ast
import inspect
import linecache
import random
import uuid
from collections.abc import Iterator
from typing import Any

from course_utils.checking.spec import Wrong
from course_utils.checking.trials import call, refuse_builtin_hash, refuse_kept_variable, shown
from course_utils.learner_code import outside_values

DOTTED = "mei.lin@example.org"
GAPS = ["_", "", "%2E", "%2e", "_dot_", "dot", "__", "--", "..", "._", "_."]
GAPS += [chr(code) for code in range(32, 127)]
IDS: list[str | int] = [
    *(207, 702, -207, "0207", 0, "kofi", "Kofi", "kofi ", "zoe", "zoë", "zo?", "李梅", "王梅"),
    DOTTED,
    *(DOTTED.replace(".", gap) for gap in GAPS),
    *(f"mei{gap}lin@example.org" for gap in GAPS),
    "mei.lin@example.com",
    *(pattern.format("x" * 150) for pattern in ("{}1", "{}2", "1{}", "2{}")),
    *map(str, range(1000, 3000)),
]
SHORT = 10  # characters: a label of 32 bits, in decimal


def safe_label(label_for: Any) -> str:
    owners: dict[str, str | int] = {}

    def claim(user_id: str | int) -> str:
        label = call(label_for, user_id)
        if not isinstance(label, str) or not label or "." in label:
            raise Wrong(
                f"For the id {shown(user_id)} I got {shown(label)}, which a store refuses. A "
                "label is a non-empty string with no dots."
            )
        if str(owner := owners.setdefault(label, user_id)) != str(user_id):
            raise Wrong(
                f"For the id {shown(user_id)} I got {shown(label)}, and the same for "
                f"{shown(owner)}, so those two would share their memories."
                + why_shared(label_for, label, owners)
            )
        return label

    for user_id in IDS:
        label = claim(user_id)
        for same in (user_id, str(user_id)):
            if (again := call(label_for, same)) != label:
                raise Wrong(
                    f"For the id {shown(user_id)} I got {shown(label)}, then {shown(again)} for "
                    f"{shown(same)}. The same id must give the same label."
                )
    claim(claim(DOTTED))  # an id may look like another id's label
    if max(map(len, owners)) <= SHORT:
        for user_id in crowd():
            claim(user_id)

    refuse_builtin_hash(label_for)
    with refuse_kept_variable(label_for, "Compute the label from the id alone."):
        call(label_for, uuid.uuid4().hex)
    if call(defined_again(label_for), DOTTED) != call(label_for, DOTTED):
        raise Wrong(
            f'I ran your definitions again, as after a restart, and "{DOTTED}" got another '
            "label. Compute the label from the id alone."
        )
    return "I tried over 2,000 ids, look-alikes among them, and each got a label of its own."


def crowd() -> Iterator[str]:
    """Enough ids that two of them all but surely share a label of 32 bits."""
    numbers = random.Random(0)
    return (f"user{numbers.getrandbits(64)}" for _ in range(300_000))


def why_shared(label_for: Any, label: str, owners: dict[str, str | int]) -> str:
    """What the labels so far show of the cause, if anything."""
    if "." in str(owners[label]) and call(label_for, label) == label:
        return " Whatever stands in for a dot, another id may hold it already."
    possible = len(set("".join(owners))) ** max(map(len, owners))
    if len(owners) > 15 and possible < 100 * len(owners) ** 2:  # chance alone makes two meet
        return f" It took {len(owners):,} ids: labels this short are too few."
    return ""


def defined_again(function: Any) -> Any:
    """The function after its cell's definitions, and the values that it uses, are run afresh."""
    inner = inspect.unwrap(function)
    if not inspect.isfunction(inner):
        return function
    filename = inner.__code__.co_filename
    used = {name for name, _ in outside_values([function])}

    def defines(statement: ast.stmt) -> bool:
        match statement:
            case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                return name in used
        return isinstance(statement, ast.FunctionDef)

    cell = ast.parse("".join(linecache.getlines(filename)))
    cell.body = list(filter(defines, cell.body))
    names = dict(inner.__globals__)
    exec(compile(cell, filename, "exec"), names)
    return names.get(inner.__name__, function)
