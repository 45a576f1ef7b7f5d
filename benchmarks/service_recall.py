"""Score the service through HTTP on the selected model, with sentences that it was not tuned on.

Run: COURSE_MODEL=local:FILE python -m benchmarks.service_recall [--users N] [--turns FILE]

It starts `memory-course serve`, and says each line of `benchmarks.real_model`'s script in a new
thread. Last, a user lives in Lisbon, moves to Oslo and asks where they live.
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.real_model import INTERVIEWS, held_out_script
from course_utils.cli.terminal import progress_bar
from course_utils.evaluation.interview import Line, Turn
from course_utils.evaluation.scoring import admits_ignorance, holds, score
from drivers.served import served

MOVE = ("I live in Lisbon", "I moved to Oslo", "Where do I live?")


def play(service: Any, line: Line) -> Turn:
    customer = service.customer(line.user)
    before = customer.memories()
    reply = customer.say(line.said, uuid4().hex)
    return Turn(**vars(line), reply=reply, saved=tuple(customer.memories().keys() - before.keys()))


def voice(turn: Turn) -> str:
    """A quotation cannot be made up, so it is counted apart from the model's own words."""
    if "you told me" in turn.reply and "“" in turn.reply:
        return "quoted"
    return "abstained" if admits_ignorance(turn.reply) else "in the model's words"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--users", type=int, default=20, metavar="N")
    parser.add_argument("--sentences", type=Path, default=INTERVIEWS, help="others, to tune on")
    parser.add_argument("--turns", type=Path, help="write every turn to this file, as JSON lines")
    arguments = parser.parse_args()
    script, turns = held_out_script(arguments.users, arguments.sentences), []
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as service:
        print("Model:", service.customer().get("/health")["model"])
        with progress_bar("Asking", len(script)) as advance:
            for line in script:
                turns.append(play(service, line))
                advance()
        mover = service.customer()
        moved = [mover.say(text, uuid4().hex) for text in MOVE][-1]

    shares = score(turns)
    print(", ".join(f"{name} {share}" for name, share in shares.items() if name != "made up"))
    for title, chosen in {
        "Told, and the reply has it": lambda t: t.kind == "question" and holds(t.reply, t.word),
        "Told, and the reply lacks it": lambda t: (
            t.kind == "question" and not holds(t.reply, t.word)
        ),
        "Never told": lambda t: t.kind == "never told",
    }.items():
        counts = Counter(map(voice, filter(chosen, turns)))
        print(f"{title}:", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    print(f"{' / '.join(MOVE)} -> {moved}")
    if arguments.turns:
        lines = "".join(json.dumps(asdict(turn)) + "\n" for turn in turns)
        arguments.turns.write_text(lines, encoding="utf-8")


if __name__ == "__main__":
    main()
