import re
from pathlib import Path

import pytest

from course_utils import BundledEmbeddings
from course_utils.authoring.running import is_definition, run_cell, source_of
from course_utils.authoring.source import role
from course_utils.catalog import material
from course_utils.evaluation.shipped import SPLITS, load_conversation
from course_utils.retrieval import rank_memories
from drivers.attempts import edit
from tests.support.proofs import Proof, prove

PROOFS = {
    "recall-at-k": Proof(
        right=[
            """
                def recall_at_k(ranking, evidence, k):
                    return np.mean([turn in ranking[:k] for turn in evidence]).round(2)
                """,
            """
                def recall_at_k(ranking, evidence, k):
                    places = [n for n, turn in enumerate(ranking, 1) if turn in evidence]
                    return sum(place <= k for place in places) / len(evidence)
                """,
            "def recall_at_k(r, e, k): return 1 - len(e.difference(r[:k])) / len(e)",
        ],
        wrong={
            "{4} and k = 3": edit("[:k]", ""),
            "{9} and k = 3": edit("[:k]", "[: k - 1]"),
            "k = 10": edit("[:k]", "[:3]"),
            "k = 25": edit("[:k]", "[: min(k, 10)]"),
            "k = 1.": edit("[:k]", "[: max(k, 2)]"),
            "Expected 0.5, got 1": edit("len(found) / len(evidence)", "1.0 if found else 0.0"),
            "got 0.333": edit("len(evidence)", "k"),
            "got 100": edit("return ", "return 100 * "),
            "2 of the 4": edit("len(evidence)", "min(k, len(evidence))"),
            "Expected 0.67, got 1": edit("len(evidence)", "len(evidence & set(ranking))"),
            "Expected 1, got 0.": edit("ranking[:k]", "ranking[-k:]"),
            'got "100%".': edit(
                "len(found) / len(evidence)", 'f"{len(found) / len(evidence):.0%}"'
            ),
            "Is it returned": edit("return ", ""),
        },
    ),
    "tune-then-report": Proof(
        right=[
            """
                def tune_then_report(settings, measure, tune, report):
                    settings.sort(key=lambda s: -measure(setting=s, conversation=tune))
                    return [settings[0], measure(settings[0], report)]
                """,
            """
                def tune_then_report(settings, measure, tune, report):
                    best, highest = None, 0
                    for setting in settings:
                        if measure(setting, tune) > highest:
                            best, highest = setting, measure(setting, tune)
                    return best, measure(best, report)
                """,
        ],
        wrong={
            "its recall on `tune`": edit("measure(chosen, report)", "recalls[chosen]"),
            "another figure": edit("chosen, measure", "chosen, 100 * measure"),
            "got ('a', 0.6)": edit("measure(setting, tune)", "round(measure(setting, tune), 2)"),
            "got ('c', 0.5)": edit("in settings}", "in settings[-5:][:3]}"),
            "IndexError": edit(
                "max(recalls, key=recalls.get)",
                "max(settings[0], settings[1], *settings, key=recalls.get)",
            ),
            "measured nothing": edit("measure(chosen, report)", "0.55"),
            "Expected a number, got None": edit("measure(chosen, report)", "None"),
            "does best on `tune`": edit("max(", "min("),
            "got (2, 0.55)": edit(
                "chosen, measure(chosen, report)",
                "2, measure(2, report) if 2 in settings else 0.55",
            ),
            "Measure only the chosen": edit(
                "measure(chosen, report)", "{s: measure(s, report) for s in settings}[chosen]"
            ),
            "Expected a pair": edit("return chosen, ", "return "),
            "one of the settings, then": edit("(setting, tune)", "(tune, setting)"),
        },
    ),
    "pick-threshold": Proof(
        right=[
            """
                def pick_threshold(answerable, unanswerable):
                    yes, no = np.array(answerable), np.array(unanswerable)
                    tries = np.sort(np.concatenate([yes, no]))[::-1] - 1e-6
                    return tries[np.argmax([(yes >= t).sum() + (no < t).sum() for t in tries])]
                """,
            """
                def pick_threshold(answerable, unanswerable):
                    labelled = [(s, True) for s in answerable] + [(s, False) for s in unanswerable]
                    tries = [(sum((s >= t) != ok for s, ok in labelled), t) for t, _ in labelled]
                    return min(tries)[1]
                """,
        ],
        wrong={
            "equal to the threshold": edit("< threshold", "<= threshold", ">= thr", "> thr"),
            "the number of mistakes in place": edit(
                "min([*answerable, *unanswerable], key=mistakes)",
                "min(map(mistakes, answerable + unanswerable))",
            ),
            "threshold of 0.1: 3": edit("refused + let_through", "(refused, let_through)"),
            "threshold of 99": edit(
                "refused + let_through",
                "(let_through, refused)",
                "*answerable, *unanswerable",
                "*answerable, 99",
            ),
            "scores [0.1] and": edit("*answerable, *unanswerable", "*answerable"),
            "scores [0.1, 0.2, 0.9] and": edit("refused + let", "2 * refused + let"),
            "scores [0.1, 0.2, 0.3, 0.9] and": edit("+ let_through", "+ 1.6 * let_through"),
            "lets through none": edit(
                "refused + let_through",
                "refused / len(answerable) + let_through / len(unanswerable)",
            ),
            "scores [0.2, 0.2, 0.2, 0.9]": edit("in answerable)", "in set(answerable))"),
            "scores [-0.20001": edit(
                "return min(", "return round(min(", "mistakes)", "mistakes), 2)"
            ),
            "threshold of 0.5:": "def pick_threshold(answerable, unanswerable): return 0.5",
            "Is it returned": edit("return min", "min"),
        },
    ),
    "find-regressions": Proof(
        right=[
            """
                from course_utils.evaluation.recall import mean_recall

                def regressions(questions, before, after):
                    worse = []
                    for n, q in enumerate(questions):
                        old, new = [before[n]], [after[n]]
                        if q.evidence and mean_recall(new, [q]) < mean_recall(old, [q]):
                            worse.append(q.text)
                    return worse
                """,
            """
                def regressions(questions, before, after):
                    def missed(q, found):
                        return len(q.evidence.difference(found))

                    rows = zip(questions, before, after)
                    return [q.text for q, old, new in rows if missed(q, new) > missed(q, old)]
                """,
        ],
        wrong={
            "only evidence turn was lost": "def regressions(*lists): return []",
            "went up": edit(" < ", " != "),
            "not its recall": edit(" < ", " <= "),
            "replaced another": edit(
                "len(question.evidence & set(new)) < len(question.evidence & set(old))",
                "question.evidence & set(old) - set(new)",
            ),
            "two were lost": edit("len(", "("),
            "holds the `.text`": edit("question.text", "question"),
            "in the order given": edit("    ]", "    ][::-1]"),
            "from sixth": edit("set(old)", "set(old[:5])"),
            "More results hold": edit("set(new)", "set(new[: len(old)])"),
            "one turn of many": edit("< len(", "< 0.9 * len("),
            "Losing half": edit("len(", "bool("),
            "Has Mei a twin?": edit(
                "set(old))", "set(old)) * len(question.evidence) / len(question.evidence)"
            ),
        },
    ),
}
TestProofs = prove("13", PROOFS)


@pytest.fixture(scope="module")
def lesson():
    """The functions that the lesson defines, on the bundled embeddings."""
    names = {"embeddings": BundledEmbeddings()}
    for cell in source_of("13").cells:
        if cell.cell_type == "code":
            run_cell(cell.source, names, is_definition)
    return names


@pytest.mark.parametrize("split", SPLITS)
def test_the_lesson_arrives_at_rank_memories(lesson, split):
    talk = load_conversation(split)
    queries = [question.text for question in talk.questions]
    *_, recipe = lesson["all_methods"](talk.turns, queries).values()
    assert lesson["best"](recipe, 10) == rank_memories(talk.turns, queries, 10)


def test_what_the_prose_says_about_the_chart(lesson):
    noor, tomas = (lesson["compare"]([load_conversation(split)], 5) for split in SPLITS)
    assert all(tomas[method] < noor[method] for method in noor)
    assert tomas["hybrid"] < tomas["vectors"] < tomas["+ speaker"] == tomas["+ words"]


def test_what_the_prose_says_about_the_speaker(lesson):
    noor = load_conversation("tune")
    named = ["Noor" in question.text for question in noor.questions]
    assert (sum(named), len(named)) == (59, 60)
    assert not lesson["speaker_scores"](noor.turns, ["Which city do I live in?"]).any()


def test_the_comparison_runs_on_a_file_that_the_learner_names(lesson):
    (cell,) = (cell.source for cell in source_of("13").cells if 'LOCOMO_FILE = ""' in cell.source)
    tiny = Path(__file__).parents[1] / "evaluation" / "tiny_locomo.json"
    names = dict(lesson)
    run_cell(cell.replace('LOCOMO_FILE = ""', f"LOCOMO_FILE = {str(tiny)!r}"), names)
    assert list(names["recalls"].values()) == [100] * 6  # it has fewer than ten turns


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "more", [[], ["Ana: I moved to Oslo.", "Ana: Yes.", "Ana: Yes.", "", "", "the", "Ana: 👍"]]
)
def test_the_whole_lesson_runs_on_a_learners_conversation_with_equal_turns(more):
    page = (material() / "docs" / "retrieval.md").read_text(encoding="utf-8")
    *_, own = re.findall(r"```python\n(.*?)```", page, flags=re.DOTALL)
    own = own.replace("noor = ", f"turns += {more!r}\nnoor = ")
    names = {}
    for cell in source_of("13").cells:
        if cell.cell_type == "code" and role(cell) not in ("starter", "check"):
            run_cell(cell.source.replace('noor = load_conversation("tune")', own), names)

    turns = names["noor"].turns
    assert len(set(turns)) < len(turns) == 4 + len(more)
    hits = names["store"].search(names["memories"], query="Assistant: Noted.", limit=2)
    assert {hit.key for hit in hits} == {"1", "3"} and hits[0].score == hits[1].score > 0.99
    assert names["recall_by_kind"](names["recipe"]) == {"direct": "100%", "all": "100%"}
