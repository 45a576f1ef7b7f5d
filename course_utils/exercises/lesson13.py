"""Checks and hints for lesson 13: measuring memory."""

from math import isclose
from numbers import Real
from typing import Any

from course_utils.checking.spec import Check, Wrong, trying
from course_utils.checking.trials import call, shown
from course_utils.evaluation.conversation import Question


def number(value: Any, tried: str) -> float:
    if not isinstance(value, Real):
        cause = " Is it returned?" if value is None else ""
        raise Wrong(f"{tried} Expected a number, got {shown(value)}.{cause}")
    return float(value)


def recall_at_k(function: Any) -> str:
    short, long = [7, 2, 9, 4, 0, 5], list(range(40, 10, -1))
    for ranking, evidence, k in [
        (short, {2}, 3),
        (short, {4}, 3),
        (short, {9}, 3),
        (short, {7, 5}, 3),
        (short, {7, 2, 4, 5}, 2),
        (short, {7, 0, 8}, 10),
        (short, {0}, 5),
        (short, {7, 2}, 1),
        (long, {16, 15}, 25),
    ]:
        tried = f"I gave the ranking {ranking}, the evidence {evidence} and k = {k}."
        found = evidence & set(ranking[:k])
        expected = len(found) / len(evidence)
        got = number(call(function, list(ranking), set(evidence), k), tried)
        if not isclose(got, expected, abs_tol=0.005):
            raise Wrong(
                f"{tried} The best {k} are {ranking[:k]}, and hold {len(found)} of the "
                f"{len(evidence)} evidence turns. Expected {expected:.2g}, got {got:.3g}."
            )
    return "It looks at the best k only, and gives the share of the evidence that is there."


def tune_then_report(function: Any) -> str:
    _try_tuning(function, tune={1: 0.5, 2: 0.7, 4: 0.6}, report={1: 0.4, 2: 0.55, 4: 0.65})
    _try_tuning(function, tune={0: 0.8, 3: 0.3, 8: 0.75}, report={0: 0.2, 3: 0.9, 8: 0.85})
    _try_tuning(function, tune={6: 0.1, 9: 0.2, 5: 0.4}, report={6: 0.7, 9: 0.3, 5: 0.45})
    _try_tuning(
        function,
        tune={"a": 0.62, "b": 0.5, "c": 0.61, "d": 0.3, "e": 0.55, "f": 0.624, "g": 0.1},
        report={"a": 0.6, "b": 0.9, "c": 0.5, "d": 0.4, "e": 0.3, "f": 0.0, "g": 0.2},
    )
    _try_tuning(function, tune={7: 0.3}, report={7: 0.6})
    return "The setting is chosen on one conversation, and measured once on the other."


def _try_tuning(function: Any, tune: dict[Any, float], report: dict[Any, float]) -> None:
    recalls = {"tuning conversation": tune, "reporting conversation": report}
    reported = set()

    def measure(setting: Any, conversation: str) -> float:
        if conversation not in list(recalls) or setting not in list(tune):
            raise Wrong(
                f"Your code called `measure({shown(setting)}, {shown(conversation)})`. "
                "It takes one of the settings, then `tune` or `report`."
            )
        if recalls[conversation] is report:
            reported.add(setting)
        return recalls[conversation][setting]

    given = f"The settings score {tune} on `tune` and {report} on `report`."
    with trying(given):
        got = call(function, list(tune), measure, *recalls)
    if not isinstance(got, tuple | list) or len(got) != 2:
        raise Wrong(f"{given} Expected a pair, the setting and its recall, got {shown(got)}.")
    chosen = max(tune, key=tune.__getitem__)
    tried = f"{given} Expected {(chosen, report[chosen])}, got {shown(got)}."
    if got[0] != chosen:
        raise Wrong(f"{tried} The setting to return first is the one that does best on `tune`.")
    recall = number(got[1], given)
    if not isclose(recall, report[chosen]):
        source = "its recall on `tune`" if isclose(recall, tune[chosen]) else "another figure"
        raise Wrong(f"{tried} The setting is right, but it comes with {source}.")
    if not reported:
        raise Wrong(f"{given} The result is right, but your code measured nothing on `report`.")
    if reported != {chosen}:
        raise Wrong(
            f"{given} The result is right, but your code measured {sorted(reported)} on `report`. "
            "Figures that you have seen tempt you to choose again. Measure only the chosen one."
        )


def pick_threshold(function: Any) -> str:
    for answerable, unanswerable in [
        ([0.8, 0.6, 0.7], [0.2, 0.4]),
        ([0.9, 0.1, 0.55, 0.7], [0.3, 0.45, 0.2]),
        ([3.5, 2.0, 4.0, 2.5], [9.0, 1.0, 1.5]),
        ([0.31, 0.32, 0.33, 0.34, 0.95], [0.36, 0.37]),  # the lowest score is the best
        ([0.1], [0.2, 0.5, 0.3, 0.4]),  # an unanswerable score is the best
        ([0.1, 0.2, 0.9], [0.3, 0.4, 0.5]),  # with the next, neither mistake may weigh more
        ([0.1, 0.2, 0.3, 0.9], [0.4, 0.5]),
        ([0.2, 0.3, 0.6, 0.7, 0.8, 0.9], [0.4]),  # counts, not shares
        ([0.2, 0.2, 0.2, 0.9], [0.4, 0.5]),  # equal scores each count
        ([0.3, 0.8], [0.3, 0.3, 0.1]),
        ([-0.20001, -0.1], [-0.20002, -0.6]),
    ]:
        tried = f"I gave the answerable scores {answerable} and the unanswerable {unanswerable}."
        got = number(call(function, list(answerable), list(unanswerable)), tried)
        mistakes = {
            threshold: (
                [score for score in answerable if score < threshold],
                [score for score in unanswerable if not score < threshold],
            )
            for threshold in [*answerable, *unanswerable, got]
        }
        counts = {threshold: sum(map(len, both)) for threshold, both in mistakes.items()}
        best = min(counts, key=counts.__getitem__)
        if counts[got] > counts[best]:
            refused, let_through = mistakes[got]
            cause = " A score equal to the threshold is not refused." if got in let_through else ""
            if got == counts[best] and got not in [*answerable, *unanswerable]:
                cause = " Did you return the number of mistakes in place of the threshold?"
            raise Wrong(
                f"{tried} Mistakes with your threshold of {got:g}: {counts[got]}. It refuses "
                f"{refused or 'none'} of the answerable, and lets through {let_through or 'none'} "
                f"of the unanswerable.{cause} Mistakes with {best:g}: {counts[best]}."
            )
    return "It finds the threshold with the fewest mistakes, also when the scores overlap."


def find_regressions(function: Any) -> str:
    # question, evidence, found before, found after, why it is or is not a regression
    worse = [
        ("Where is Mei's boat?", {3}, [3, 1], [1, 8], "Its only evidence turn was lost."),
        ("Which pets has Kofi?", {4, 6}, [4, 6], [6, 0], "Losing half of the evidence counts too."),
        ("Who are Mei's aunts?", {1, 2, 3}, [1, 2], [3], "One turn was gained, but two were lost."),
        ("When is Kofi's race?", {0}, [1, 2, 3, 4, 5, 0], [1, 2], "Turn 0 was lost, from sixth."),
        (
            "What has Mei read?",
            set(range(12)),
            list(range(12)),
            list(range(11)),
            "Losing one turn of many counts too.",
        ),
    ]
    no_worse = [
        ("Who is Mei's coach?", {2}, [0, 1], [2, 1], "Its recall went up."),
        (
            "What does Kofi drink?",
            {5},
            [5, 1],
            [9, 5],
            "Other results changed, but not its recall.",
        ),
        ("When is Mei's exam?", {7}, [0, 1], [1, 2], "It was missed before as well."),
        ("Where has Kofi lived?", {8, 9}, [8, 0], [9, 0], "One evidence turn replaced another."),
        (
            "Who is Kofi's boss?",
            {4},
            [4],
            [0, 1, 2, 3, 5, 4],
            "More results hold the same evidence.",
        ),
        ("Has Mei a twin?", set(), [1, 2], [3, 4], "It is unanswerable, so nothing can be lost."),
    ]
    mixed = [no_worse[0], worse[1], *no_worse[1:], *worse[2:], worse[0]]
    # Each goes alone first, so that a crash names its question.
    for cases in (*([case] for case in [*worse, *no_worse]), mixed, no_worse):
        questions = [Question(text, _kind(wanted), frozenset(wanted)) for text, wanted, *_ in cases]
        before, after = [list(case[2]) for case in cases], [list(case[3]) for case in cases]
        got = call(function, questions, before, after)
        asked = [case[0] for case in cases]
        if not isinstance(got, list | tuple) or any(text not in asked for text in got):
            raise Wrong(
                f"I gave the questions {shown(asked)}. Expected a list that holds the `.text` of "
                f"each question that got worse, got {shown(got)}."
            )
        expected = [case[0] for case in cases if case in worse]
        for text, evidence, old, new, cause in cases:
            if (text in got) != (text in expected):
                raise Wrong(
                    f'"{text}" has the evidence {evidence or "of no turn"}. The old search found '
                    f"{old} and the new one {new}. You "
                    f"{'listed it' if text in got else 'left it out'}. {cause}"
                )
        if list(got) != expected:
            raise Wrong(
                f"Expected {expected}, got {shown(got)}. List each once, in the order given."
            )
    return "It names the questions whose recall fell, whatever happened to the mean."


def _kind(evidence: set[int]) -> str:
    return {0: "unanswerable", 1: "direct"}.get(len(evidence), "neighbours")


CHECKS = {
    "recall-at-k": Check(
        recall_at_k,
        hints=(
            "Which argument is never used? And what should finding one of two turns score?",
            "Only the first `k` positions count. Recall is a share: the evidence found there, out "
            "of all the evidence.",
            "The shape:\n\n    found = evidence & set(ranking[...])\n"
            "    return len(...) / len(...)",
        ),
    ),
    "tune-then-report": Check(
        tune_then_report,
        hints=(
            "Which conversation does the choice depend on now? Which argument is never used?",
            "Measure every setting on `tune` and pick the best. The recall that you return needs "
            "one more call of `measure`.",
            "The shape:\n\n    recalls = {setting: measure(setting, ...) for setting in settings}\n"
            "    chosen = ...\n    return chosen, measure(..., ...)",
        ),
    ),
    "pick-threshold": Check(
        pick_threshold,
        hints=(
            "Given one threshold, how would you count the mistakes that it makes?",
            "Count the answerable scores below it and the unanswerable scores at or above it. "
            "`min` with `key=` finds the candidate with the lowest count.",
            "The shape:\n\n    def mistakes(threshold):\n"
            "        return sum(... for score in answerable) + sum(... for score in unanswerable)\n"
            "    return min(..., key=mistakes)",
        ),
    ),
    "find-regressions": Check(
        find_regressions,
        hints=(
            "For one question, which two numbers do you need to compare?",
            "`zip` the three lists. Count the evidence among the old results and among the new. "
            "Counts need no division, so an unanswerable question is no trouble.",
            "The shape:\n\n    for question, old, new in zip(questions, before, after):\n"
            "        if len(question.evidence & ...) < len(...):\n            ...",
        ),
    ),
}
