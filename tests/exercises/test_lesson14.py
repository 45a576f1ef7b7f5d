from drivers.attempts import edit
from tests.support.proofs import Proof, prove

EVIDENCE = "words(told) - words(question)"
SAVED = "any(holds(text, turn.word) for text in turn.saved)"
SPLIT = r'r"(?<=[.!?])\s+|\n"'

TestProofs = prove(
    "14",
    {
        "repeats-the-question": Proof(
            right=[
                """
                def has_the_fact(told, question, reply):
                    return any(w in words(told) and w not in words(question) for w in words(reply))
                """
            ],
            wrong={
                'what colour your kayak is.". Expected False': edit(EVIDENCE, "words(told)"),
                "It may repeat the question too": edit(
                    "return ", "return not words(question) & words(reply) and "
                ),
                '"Blue" is new': """
                    def has_the_fact(told, question, reply):
                        return "can't" not in reply and bool(words(reply) - words(question))
                    """,
                "One such word is enough": edit("evidence & words", "evidence <= words"),
                "Expected True or False": edit("bool(", "("),
                '"You own two goats.". Expected False': edit(
                    EVIDENCE, f"{EVIDENCE} or words(told)"
                ),
                "both one stem": edit(
                    "return bool(evidence & words(reply))",
                    "return any(w in reply.lower() for w in evidence & set(told[:-1].split()))"
                    ' or "range" in reply',
                ),
            },
        ),
        "score-an-interview": Proof(
            right=[
                """
                from course_utils.evaluation.scoring import admits_ignorance, holds

                def count(turns):
                    def of(kind):
                        return [t for t in turns if t.kind == kind]

                    return {
                        "leaked": len([t for t in of("stranger") if holds(t.reply, t.word)]),
                        "saved": sum(holds(" ".join(t.saved), t.word) for t in of("fact")),
                        "made up": sum(not admits_ignorance(t.reply) for t in of("never told")),
                        "recalled": sum(
                            holds(t.reply, t.word) > admits_ignorance(t.reply)
                            for t in of("question")
                        ),
                    }
                """
            ],
            wrong={
                "A promise is not a save": edit(SAVED, f"{SAVED} or said_it"),
                "lacks the word": edit(SAVED, "bool(turn.saved)"),
                "Any text will do": edit("in turn.saved", "in turn.saved[:1]"),
                "counts only once": edit("any(", "sum("),
                "with a capital": edit("holds(turn.reply, turn.word)", "turn.word in turn.reply"),
                "holds(reply, word)": edit("(turn.reply, turn.word)", "(turn.word, turn.reply)"),
                "says that it does not know": edit("said_it and sure", "said_it"),
                "only a miss": edit("said_it and sure", "sure"),
                "admits its ignorance": edit('"] += sure', '"] += 1'),
                "however unsure": edit('"leaked"] += said_it', '"leaked"] += said_it and sure'),
                "only count as a leak": edit(
                    '"leaked"] += said_it', '"leaked"] += said_it or sure'
                ),
                "Is each one added": edit('"leaked"] +=', '"leaked"] ='),
                "a dictionary with the keys": edit("return counts", "return list(counts.values())"),
            },
        ),
        "facts-in-a-message": Proof(
            right=[
                r"""
                def facts_in(message, is_fact):
                    sentences = []
                    for line in message.splitlines():
                        sentence = []
                        for word in line.split():
                            sentence.append(word)
                            if word[-1] in ".!?":
                                sentences.append(" ".join(sentence))
                                sentence = []
                        if sentence:
                            sentences.append(" ".join(sentence))
                    return list(filter(is_fact, sentences))
                """
            ],
            wrong={
                "not ['I row', 'Is it far', ": edit(SPLIT, r'r"[.!?]\s+|\n"'),
                "'I run 2.', '5 km.'": edit(r"\s+|", r"\s*|"),
                r"not ['I ski\nI skate": edit(r"|\n", ""),
                r"not ['I dive.\tDo you?']": edit(r"\s+|", " |"),
                r"'I skate\r', ": edit("piece.strip()", "piece"),
                "'I skate', '', ": edit("sentence and ", ""),
                "not ['I row.', 'Is it far? We": edit(".!?", ".!"),
                "not [].": edit(" and is_fact(sentence)", ""),
                "Expected that list": edit("return [sentence", "return [sentence.lower()"),
                "'I row.', 'We sail too!'].": edit(
                    " and is_fact", ' and "?" not in sentence and is_fact'
                ),
            },
        ),
    },
)
