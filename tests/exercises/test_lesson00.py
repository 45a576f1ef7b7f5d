from drivers.attempts import edit
from tests.support.proofs import Proof, prove

TestProofs = prove(
    "00",
    {
        "first-message": Proof(
            right=["def user_message(words): return dict(content=words, role='user')"],
            wrong={
                "`return` a dictionary": edit("return ", ""),
                "names of the entries": edit('"content"', '"text"'),
                "Who is speaking": edit('"user"', '"assistant"'),
                "whatever the argument": edit(": text}", ': "Good morning."}'),
            },
        ),
    },
)
