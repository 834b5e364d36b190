"""Reading an index of format 1, which keeps its own similarity until it is changed.

Its archive holds the ids, the texts, and their unit vectors of terms weighted by rarity, term by term.
"""

import json
import re
from collections import Counter
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from anas.features.tokens import tokenize
from anas.index.entries import Entry
from anas.index.snapshot import Query, Shortlist, Snapshot, UnknownColumnError, distinct_texts
from anas.matching.collection import Memo, Texts, few_words
from anas.retrieval.arrays import Scores, highest
from anas.retrieval.retrievers.lexicon import Lexicon
from anas.retrieval.retrievers.terms import rarity

LEAD_WORDS = 20
"""A ticket opens with its title, so this many words count twice."""
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|ies|es|e|(?<!s)s|ly|y)$")


class Format1(Snapshot):
    def __init__(self, archive: ZipFile) -> None:
        ids, texts, terms = (json.loads(archive.read(f"{name}.json")) for name in ("ids", "texts", "terms"))
        arrays = (
            np.lib.format.read_array(archive.open(f"{name}.npy")) for name in ("starts", "rows", "weights")
        )
        self._starts, self._rows, self._weights = starts, rows, weights = tuple(arrays)
        sizes_agree = len(ids) == len(texts) and len(starts) == len(terms) + 1
        if not (sizes_agree and starts[-1] == len(rows) == len(weights) and rows.max(initial=-1) < len(ids)):
            raise ValueError("its parts do not fit together")
        numbered = ids == [str(number + 1) for number in range(len(ids))]
        self._entries = [Entry(id, text, numbered=numbered) for id, text in zip(ids, texts, strict=True)]
        self._places = {id: row for row, id in enumerate(ids)}
        self._terms = {term: number for number, term in enumerate(terms)}
        self._lexicon = Lexicon(self._rarities, float(rarity(np.array(1), len(ids))))

    def size(self) -> int:
        return len(self._entries)

    def entry(self, id: str) -> Entry | None:
        return self._entries[self._places[id]] if id in self._places else None

    def all_entries(self) -> list[Entry]:
        return self._entries

    def shortlist(self, query: Query, count: int) -> Shortlist:
        if query.where:
            raise UnknownColumnError(
                "This index has format 1, which stores no columns. Add them with anas index --store."
            )
        similarities = self._similarities(query.text)
        if query.exclude in self._places:
            similarities[self._places[query.exclude]] = 0
        rows = highest(similarities, count)
        entries = [self._entries[row] for row in rows]
        written = [query.text, *(entry.text for entry in entries)]
        firsts, positions = distinct_texts(list(map(self.folded, written)))
        cleaned = [written[place] for place in firsts]
        folded = list(map(self.folded, cleaned))
        memos: list[Memo] = [{} for _ in folded]
        texts = Texts(cleaned, folded, few_words(folded, memos, self._lexicon), memo=memos.__getitem__)
        return Shortlist(entries, texts, positions[1:], similarities[rows].astype(np.float64))

    def _rarities(self, vocabulary: list[str]) -> Scores:
        numbers = np.array([self._terms.get(term, -1) for term in vocabulary], np.intp)
        holders = np.where(numbers < 0, 0, self._starts[numbers + 1] - self._starts[numbers])
        return rarity(holders, self.size())

    def _similarities(self, text: str) -> NDArray[np.float32]:
        repeats = Counter(_terms(text))
        numbers = np.array([self._terms.get(term, -1) for term in repeats], np.intp)
        starts = self._starts[numbers]
        # An unknown term has an empty list, and still lengthens the vector.
        stops = np.where(numbers < 0, starts, self._starts[numbers + 1])
        weights = (1 + np.log(list(repeats.values()))) * (
            1 + np.log((1 + self.size()) / (1 + stops - starts))
        )
        total = np.zeros(self.size(), np.float32)
        for start, stop, weight in zip(
            starts, stops, (weights / np.linalg.norm(weights)).tolist(), strict=True
        ):
            np.add.at(total, self._rows[start:stop], weight * self._weights[start:stop])
        return np.minimum(total, 1, out=total)


def _terms(text: str) -> list[str]:
    tokens = tokenize(text)
    stems = [_ENDING.sub("", token) for token in tokens if token[0].isalnum()] or tokens
    return stems + stems[:LEAD_WORDS]
