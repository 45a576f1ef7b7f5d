"""Score lesson 14's designs on the selected model, with sentences that none was tuned on.

Run: COURSE_MODEL=local:FILE python -m benchmarks.real_model [DESIGN...] [--users N] [--turns FILE]

Each of 20 users tells five facts, asks for each in a new thread, and asks three questions about
facts never told. They are in data/interviews.tsv, which is model-written and is for measuring only:
nothing may be tuned on it.
"""

import argparse
import csv
import json
from dataclasses import asdict
from pathlib import Path

from course_utils import get_chat_model
from course_utils.cli.terminal import progress_bar
from course_utils.evaluation.designs import DESIGNS
from course_utils.evaluation.interview import Line, interview, make_script
from course_utils.evaluation.scoring import score
from course_utils.views.model_names import name_of

INTERVIEWS = Path(__file__).parent / "data" / "interviews.tsv"
STRANGERS = 5


def held_out_script(users: int, path: Path = INTERVIEWS) -> list[Line]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    chosen = list(dict.fromkeys(user for user, *_ in rows))[:users]
    rows = [row for row in rows if row[0] in chosen]
    return make_script(
        [(user, sentence, question, word) for user, sentence, question, word in rows if sentence],
        [(user, question) for user, sentence, question, _ in rows if not sentence],
        STRANGERS,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("designs", nargs="*", default="14", choices=DESIGNS, help="default: 14")
    parser.add_argument("--users", type=int, default=20, choices=range(1, 21), metavar="N")
    parser.add_argument("--turns", type=Path, help="add every turn to this file, as JSON lines")
    arguments = parser.parse_args()
    model, script = get_chat_model(), held_out_script(arguments.users)
    print(f"Model: {name_of(model)}")
    for number in [arguments.designs] if isinstance(arguments.designs, str) else arguments.designs:
        with progress_bar(f"Lesson {number}", len(script)) as advance:
            turns = interview(DESIGNS[number].make(model), script, advance)
        shares = ", ".join(f"{name} {share}" for name, share in score(turns).items())
        print(f"Lesson {number}: {shares}", flush=True)
        if arguments.turns:
            with arguments.turns.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps({"design": number} | asdict(t)) + "\n" for t in turns)


if __name__ == "__main__":
    main()
