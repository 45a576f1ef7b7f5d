"""The persona benchmark's own reading and counting."""

import pytest

from benchmarks.persona import SHIPPED, Row, is_alone, playground_agent, read_rows, replies
from course_utils import CourseError
from course_utils.checking.trials import contents

HEADER = "user\tsentence\tquestion\tword\n"
BEES = Row("kofi", "I keep bees.", "What do I keep?", "bees")
TEMA = Row("kofi", "I live in Tema.", "Do I live in Tema?", "tema")


def test_the_shipped_set_has_a_hundred_different_sentences_that_hold_their_words():
    rows = read_rows(SHIPPED)
    assert len({row.sentence for row in rows}) == 100
    assert all(row.is_in(row.sentence) for row in rows)


def test_quotation_marks_and_a_byte_order_mark_are_read_as_a_spreadsheet_wrote_them(tmp_path):
    path = tmp_path / "rows.tsv"
    path.write_text(f'{HEADER}a\t"Emma" is my book.\tWhich book?\tEmma\n', encoding="utf-8-sig")
    assert read_rows(path) == [Row("a", '"Emma" is my book.', "Which book?", "Emma")]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"{HEADER}a\tI row.\tWhat do I do?\n", "line 2: no word"),
        ("user,sentence,question,word\na,b,c,d\n", "no user, sentence, question, word"),
        (f"{HEADER}a\tI row.\tDo I row?\trow\n", "no question to ask"),
        ("", "no question to ask"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(text, said, tmp_path):
    (tmp_path / "rows.tsv").write_text(text, encoding="utf-8")
    with pytest.raises(CourseError, match=said):
        read_rows(tmp_path / "rows.tsv")


def test_a_question_that_holds_its_word_is_not_asked_but_its_sentence_is_told():
    agent = playground_agent("04")
    assert [row for row, _ in replies(agent, [BEES, TEMA])] == [BEES]
    assert "Tema" in str(contents(agent.store))


def test_an_agent_whose_store_keeps_nothing_recalls_nothing():
    keeps_nothing = "def save_facts(store, user_id, facts): ..."
    [(row, reply)] = replies(playground_agent("07", {"lasting-fact-keys": keeps_nothing}), [BEES])
    assert not row.is_in(reply)


def test_a_reply_that_recites_other_facts_is_not_alone():
    assert is_alone(BEES, "You keep bees.", [BEES, TEMA])
    assert not is_alone(BEES, "You keep bees. You live in Tema.", [BEES, TEMA])
