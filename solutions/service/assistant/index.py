"""Hybrid search over one user's memories, which can gain or lose one without a rebuild."""

from collections import defaultdict

import numpy as np

from assistant.language import stems

RELATED = 0.1  # the cosine from which a text may bear on a query. It suits WordLlama.


class Index:
    def __init__(self) -> None:
        self.rows: dict[str, int] = {}
        self.ids: list[str] = []
        self.live = np.zeros(0, bool)
        self.vectors = np.zeros((0, 0), np.float32)
        self.rows_with: defaultdict[str, list[int]] = defaultdict(list)

    def add(self, id: str, text: str, vector: np.ndarray) -> None:
        row = self.rows[id] = len(self.ids)
        if row == len(self.live):  # doubling, so that most additions copy nothing
            self.vectors = np.resize(self.vectors, (2 * row + 8, len(vector)))
            self.live = np.pad(self.live, (0, row + 8))
        self.ids.append(id)
        self.vectors[row], self.live[row] = vector, True
        for stem in set(stems(text)):
            self.rows_with[stem].append(row)

    def remove(self, id: str) -> None:
        self.live[self.rows.pop(id)] = False

    def search(self, query: str, vector: np.ndarray, limit: int) -> dict[str, bool]:
        """The best ids, best first, each with whether it is related to the query at all."""
        if not self.rows:
            return {}
        keywords = np.zeros(len(self.live))
        for stem in set(stems(query)) & self.rows_with.keys():
            # BM25's weight for a rare word. Memories are sentences, so length hardly matters.
            keywords[self.rows_with[stem]] += np.log1p(len(self.ids) / len(self.rows_with[stem]))
        rows = np.flatnonzero(self.live)
        keywords, cosines = keywords[rows], (self.vectors[: len(self.ids)] @ vector)[rows]
        scores = _standardised(keywords) + _standardised(cosines)
        related = (keywords > 0) | (cosines >= RELATED)
        best = np.argsort(-scores, kind="stable")[:limit]
        return {self.ids[rows[n]]: bool(related[n]) for n in best}


def _standardised(scores: np.ndarray) -> np.ndarray:
    return (scores - scores.mean()) / max(scores.std(), 0.05)
