"""Which tokens of two texts stand for each other, and which are left over."""

from enum import Enum, auto
from functools import cache, cached_property, lru_cache
from itertools import accumulate
from math import log10
from string import punctuation
from typing import Literal

from rapidfuzz.distance import OSA, LCSseq

from anas.matching.collection import Texts
from anas.matching.tokens import MOST_CHARACTERS, Kind, Token, tokens
from anas.retrieval.retrievers.terms import LONGEST_TERM, is_code
from anas.text.folding import without_marks

Difference = Literal["number", "date", "version", "negation", "marks"]

MOST_LEFT_OVER = 40
"""Texts that differ in more tokens are too unlike for their spellings to matter."""
LONGEST_ABBREVIATION = 4
FUNCTION_WORD_ZIPF = 6.0
"""A commoner word, such as "in", stands for no other."""
RARE_ZIPF = 3.1
"""Even the commonest misspellings are rarer than this."""
MISSPELLING_GAP = 1.5
"""On the Zipf scale, a misspelling is at least so much rarer than its word."""
_DENYING_PREFIXES = ("un", "dis", "non", "de", "in", "im")
_FIGURES: dict[Kind, Difference] = {
    Kind.DATE: "date",
    Kind.VERSION: "version",
    Kind.NUMBER: "number",
    Kind.CODE: "number",
}


class Relation(Enum):
    """How two tokens are related. `LOOKALIKE` and `OPPOSITE` make two words; the others, one."""

    COMPOUND = auto()
    """One is written apart: KX TG and kxtg."""
    ACRONYM = auto()
    ABBREVIATION = auto()
    TYPO = auto()
    LOOKALIKE = auto()
    """Two words that are spelt nearly alike: sulfate and sulfide."""
    OPPOSITE = auto()


class IndexedTokens:
    """A text's tokens, with the tables that aligning it takes."""

    def __init__(self, folded: str) -> None:
        self._folded = folded
        self.tokens = tokens(folded)
        self.keys = [token.key for token in self.tokens]
        self.key_set = set(self.keys)
        self.squeezed = "".join([token.form for token in self.tokens])
        self.spellable = " ".join([self.squeezed, *(initials for initials, _ in self._initials())])
        """It holds whatever a run of the tokens, or of their initials, spells."""

    @cached_property
    def places(self) -> dict[int, int]:
        """From where a token starts in `squeezed` to its place among the tokens."""
        starts = accumulate((len(token.form) for token in self.tokens), initial=0)
        return {start: place for place, start in enumerate(starts)}

    @cached_property
    def codes(self) -> set[str]:
        """Its words that mix letters and digits, without their punctuation."""
        chunks = self._folded[:MOST_CHARACTERS].replace("-", "").replace("/", " ").split()
        return {chunk.strip(punctuation) for chunk in chunks if is_code(chunk[:LONGEST_TERM])}

    def run_that_spells(self, form: str) -> list[Token]:
        """Two or more tokens in a row that are `form` when written together."""
        start = self.squeezed.find(form)
        if start < 0 or start not in self.places or start + len(form) not in self.places:
            return []
        run = self.tokens[self.places[start] : self.places[start + len(form)]]
        return run if len(run) > 1 else []

    def run_with_initials(self, form: str) -> list[Token]:
        """The words in a row whose initials are `form`. Fillers may be passed over."""
        for initials, words in self._initials():
            start = initials.find(form)
            if start >= 0:
                return words[start : start + len(form)]
        return []

    def _initials(self) -> list[tuple[str, list[Token]]]:
        main_words = [token for token in self.tokens if token.kind is not Kind.FILLER or len(token.form) > 3]
        return [("".join([token.form[0] for token in words]), words) for words in (main_words, self.tokens)]


def reading_at(texts: Texts, position: int) -> IndexedTokens:
    return texts.derived(_read, position)


def _read(texts: Texts, position: int) -> IndexedTokens:
    return IndexedTokens(texts.folded[position])


class TokenAlignment:
    """Two texts, token by token.

    >>> left = IndexedTokens("14 north larkspur street")
    >>> alignment = TokenAlignment(left, IndexedTokens("16 n larkspur st"))
    >>> [[token.form for token in side] for side in alignment.left_over]
    [['14'], ['16']]
    """

    def __init__(self, one: IndexedTokens, other: IndexedTokens) -> None:
        self.readings = one, other
        self.shared = one.key_set & other.key_set
        self.relations: list[Relation] = []
        self.related: dict[Token, Relation] = {}
        """The tokens of either text that the other has in another spelling."""
        self.left_over = [
            {token: None for token in side.tokens if token.key not in self.shared} for side in self.readings
        ]
        """For each text, the tokens that nothing in the other stands for, as an ordered set."""
        if sum(map(len, self.left_over)) <= MOST_LEFT_OVER:
            self._match_runs(0, 1)
            self._match_runs(1, 0)
            self._match_spellings()

    @property
    def numbers_are_swapped(self) -> bool:
        one, other = (
            [token.key for token in side.tokens if token.kind is Kind.NUMBER and token.key in self.shared]
            for side in self.readings
        )
        return len(one) == len(other) and one != other

    @property
    def denies(self) -> bool:
        """Whether one has a negation that the other lacks."""
        one, other = (side.keys.count("not") for side in self.readings)
        return one != other or Relation.OPPOSITE in self.relations

    @property
    def difference(self) -> Difference | None:
        """What a person should check first, if the texts differ in such a thing."""
        ours, theirs = self.left_over
        kinds = {token.kind for token in (*ours, *theirs)}
        for kind, name in _FIGURES.items():
            if kind in kinds:
                return name
        if self.numbers_are_swapped:
            return "number"
        if self.denies:
            return "negation"
        if {without_marks(token.form) for token in ours} & {without_marks(token.form) for token in theirs}:
            return "marks"
        return None

    def _match_runs(self, side: int, other_side: int) -> None:
        """Match single tokens of one side with runs of the other."""
        ours = self.left_over[side]
        theirs = self.left_over[other_side]
        other = self.readings[other_side]
        for token in [token for token in ours if len(token.form) > 1 and token.form in other.spellable]:
            relation = Relation.COMPOUND
            run = other.run_that_spells(token.form)
            if not run and _may_be_acronym(token):
                relation = Relation.ACRONYM
                run = other.run_with_initials(token.form)
            if any(each in theirs for each in run):
                self.relations.append(relation)
                self.related.update(dict.fromkeys([token, *run], relation))
                del ours[token]
                for each in run:
                    theirs.pop(each, None)

    def _match_spellings(self) -> None:
        ours, theirs = self.left_over
        for token in list(ours):
            start = token.form[0]
            end = token.form[-2:]
            for other in theirs:
                if other.form[0] != start and other.form[-2:] != end:
                    continue
                relation = _relation(token, other)
                if relation is None:
                    continue
                self.relations.append(relation)
                if relation not in (Relation.LOOKALIKE, Relation.OPPOSITE):
                    self.related[token] = self.related[other] = relation
                    del ours[token], theirs[other]
                    break


def zipf(word: str) -> float:
    """How common a word is in English text, names included: 7 for "the", 3 for one in a million, else 0."""
    frequency = _frequencies().get(word)
    return log10(frequency) + 9 if frequency else 0.0


@cache
def _frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict("en")


def _may_be_acronym(token: Token) -> bool:
    form = token.form
    return 2 <= len(form) <= 8 and form.isalpha() and (len(form) > 2 or zipf(form) < FUNCTION_WORD_ZIPF)


@lru_cache(2**16)
def _relation(one: Token, other: Token) -> Relation | None:
    short, long = sorted((one.form, other.form), key=len)
    if {one.kind, other.kind} <= {Kind.NUMBER, Kind.CODE}:
        # The same figure, of which only one gives the unit.
        is_bare = short[-1].isdigit() and long.startswith(short) and long[len(short) :].isalpha()
        return Relation.ABBREVIATION if is_bare else None
    if not (short.isalpha() and long.isalpha()):
        return None
    if len(short) > 3 and any(long == prefix + short for prefix in _DENYING_PREFIXES):
        return Relation.OPPOSITE
    if long.startswith("dis") and short == f"en{long[3:]}":
        return Relation.OPPOSITE
    slips = OSA.distance(short, long, score_cutoff=2)
    if slips <= len(long) // 4 and _is_misspelling(short, long):
        return Relation.TYPO
    if _abbreviates(short, long):
        return Relation.ABBREVIATION
    return Relation.LOOKALIKE if slips <= min(2, len(long) // 3) else None


def _is_misspelling(one: str, other: str) -> bool:
    if without_marks(one) == without_marks(other):
        return False
    rarer, commoner = sorted((zipf(one), zipf(other)))
    return not rarer or (rarer < RARE_ZIPF and commoner - rarer > MISSPELLING_GAP)


def _abbreviates(short: str, long: str) -> bool:
    """By its start, as Univ does, or by some of its letters, as Blvd and Dept do."""
    if zipf(short) > FUNCTION_WORD_ZIPF:
        return False
    if long.startswith(short):
        # A long start with a short rest is more often another word, as Niger is beside Nigeria.
        least_rest = 2 if len(short) <= LONGEST_ABBREVIATION else 4
        return len(long) - len(short) >= least_rest or len(short) == 1
    is_contraction = short[-1] == long[-1] or not set(short[1:]) & set("aeiou")
    is_short = len(short) <= LONGEST_ABBREVIATION and len(long) > len(short) + 1
    return (
        is_short and is_contraction and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)
    )
