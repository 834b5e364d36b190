"""What a person can see in a pair: each agreement and difference, with its words and a phrase for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from anas.matching.alignment import IndexedTokens, Relation, TokenAlignment, reading_at
from anas.matching.collection import CELL_CHARACTERS, Texts
from anas.matching.edits import EditedText
from anas.matching.tokens import Kind, Token, shortened, tokens
from anas.text.spans import Span, without, word_spans

QUOTED_CHARACTERS = 32
LONGEST_NAMED_CELL = CELL_CHARACTERS * 3 // 4
"""A longer cell may have been cut, so nothing is said of its column as a whole."""

_NOUNS = {Kind.CODE: "code", Kind.VERSION: "version", Kind.DATE: "date", Kind.NUMBER: "number"}
_SPELLINGS = {
    Relation.ABBREVIATION: "abbreviated",
    Relation.ACRONYM: "abbreviated",
    Relation.TYPO: "misspelt",
    Relation.COMPOUND: "spaced differently",
}


class Word(NamedTuple):
    place: int
    """Among the words of its text."""
    span: Span
    folded: str
    column: str | None


class Clue(NamedTuple):
    phrase: str
    is_agreement: bool
    words: tuple[Sequence[Word], Sequence[Word]]
    """Of the left and of the right text. `MEANING` has none."""


MEANING = Clue("alike in meaning", True, ((), ()))


class _Role(NamedTuple):
    is_agreement: bool
    name: str
    """A noun such as "code", or one of `_SPELLINGS`."""


class RowWords:
    """One text of a collection, word by word."""

    def __init__(self, texts: Texts, position: int) -> None:
        self.text = shortened(texts.cleaned[position])
        self.cells = {name: cells[position] for name, cells in texts.cells.items()}
        self.reading = reading_at(texts, position)
        spans = word_spans(self.text)
        folded = [texts.fold(span.word) for span in spans]
        self.words = list(map(Word, range(len(spans)), spans, folded, _columns(folded, self.cells)))
        self.rarities = texts.words.lexicon.relative_rarities(folded)
        self.tokens = _tokens_of_words(folded, self.reading)
        """For each word."""

    def without(self, origin: int, words: Sequence[Word] = ()) -> EditedText:
        """The text and its cells with these words taken out. `origin` is its position."""
        cells = []
        for name, cell in self.cells.items():
            gone = {word.folded for word in words if word.column == name}
            spans = [span for span in word_spans(cell) if span.word in gone] if gone else []
            rest = without(cell, spans)
            # Punctuation alone would be a value that differs, where an empty cell is no evidence.
            cells.append(rest if not spans or word_spans(rest) else "")
        return EditedText(origin, without(self.text, (word.span for word in words)), tuple(cells))


class PairClues:
    """Two rows of a collection, and the clues in their words. No word is in two clues.

    A clue's phrase is like "same city", "shared word Kestrel" or "number differs: 14 vs 16".
    """

    def __init__(self, texts: Texts, left: int, right: int) -> None:
        self._positions = left, right
        self.rows = texts.derived(RowWords, left), texts.derived(RowWords, right)
        alignment = TokenAlignment(self.rows[0].reading, self.rows[1].reading)
        self._roles = [_roles(row, alignment, side) for side, row in enumerate(self.rows)]
        columns = {name: clue for name in texts.cells if (clue := self._column_clue(name))}
        self.clues = [*columns.values(), *self._word_clues(set(columns))]

    def unedited(self) -> tuple[EditedText, EditedText]:
        return self._without((), ())

    def without(self, clue: Clue) -> tuple[EditedText, EditedText]:
        """The pair with that evidence taken away."""
        ours, theirs = clue.words
        if clue is MEANING:
            left, right = self.unedited()
            return left, right._replace(has_vector=False)
        # Two texts that both lost what they agree in would agree as much as before.
        return self._without(() if clue.is_agreement and theirs else ours, theirs)

    def _without(self, ours: Sequence[Word], theirs: Sequence[Word]) -> tuple[EditedText, EditedText]:
        left, right = self._positions
        return self.rows[0].without(left, ours), self.rows[1].without(right, theirs)

    def _column_clue(self, name: str) -> Clue | None:
        """Where the two cells agree or differ as a whole."""
        one, other = (row.cells[name] for row in self.rows)
        ours, theirs = ([word for word in row.words if word.column == name] for row in self.rows)
        words = ours, theirs
        are_found = (bool(ours), bool(theirs)) == (bool(one), bool(other))
        if not (ours or theirs) or not are_found or max(len(one), len(other)) > LONGEST_NAMED_CELL:
            return None
        if one == other:
            return Clue(f"same {_cut(name)}", True, words)
        roles = {self._roles[side].get(word) for side in (0, 1) for word in words[side]}
        agreements = {role.is_agreement for role in roles if role}
        if agreements == {False}:
            return Clue(f"{_cut(name)} {'differs' if one and other else 'is missing in one'}", False, words)
        if agreements != {True}:
            return None
        # The other row may have these words in another column.
        alignment = TokenAlignment(IndexedTokens(one), IndexedTokens(other))
        if any(token.kind is not Kind.FILLER for side in alignment.left_over for token in side):
            return None
        found = set(alignment.related.values())
        spelling = next((said for relation, said in _SPELLINGS.items() if relation in found), None)
        return Clue(f"{_cut(name)} {spelling}" if spelling else f"same {_cut(name)}", True, words)

    def _word_clues(self, settled_columns: set[str]) -> Iterator[Clue]:
        found: defaultdict[_Role, tuple[list[Word], list[Word]]] = defaultdict(lambda: ([], []))
        for side, roles in enumerate(self._roles):
            for word, role in roles.items():
                if word.column not in settled_columns:
                    found[role][side].append(word)
        for role, words in found.items():
            yield Clue(self._phrase(role, words), role.is_agreement, words)

    def _phrase(self, role: _Role, words: tuple[list[Word], list[Word]]) -> str:
        quotes = [self._quote(side, own) for side, own in enumerate(words) if own]
        both = " vs ".join(quotes)
        if role.name in _SPELLINGS.values():
            return f"{role.name}: {both}"
        if role == _Role(True, "word"):
            return f"shared word{'s' * (len(words[0] or words[1]) > 1)} {quotes[0]}"
        if role.is_agreement:
            return f"same {role.name} {quotes[0]}"
        if len(quotes) == 2:
            return f"words differ: {both}" if role.name == "word" else f"{role.name} differs: {both}"
        return f"only one has {both}" if role.name == "word" else f"only one has the {role.name} {both}"

    def _quote(self, side: int, words: list[Word]) -> str:
        """The words in their runs, the rarest run first."""
        row = self.rows[side]
        runs = [[words[0]]]
        for word in words[1:]:
            last = runs[-1][-1]
            between = row.words[last.place + 1 : word.place]
            # A word with no role, such as "of", holds a run together.
            if word.column == last.column and not any(each in self._roles[side] for each in between):
                runs[-1].append(word)
            else:
                runs.append([word])
        runs.sort(key=lambda run: -sum(row.rarities[word.place] for word in run))
        quotes: dict[str, str] = {}
        for run in runs:
            quote = row.text[run[0].span.start : run[-1].span.end]
            quotes.setdefault(quote.casefold().replace("-", ""), quote)
        return _cut(", ".join(quotes.values()))


def _cut(text: str) -> str:
    """On one line, and cut at a word's end where there is one."""
    text = " ".join(text.split())
    if len(text) <= QUOTED_CHARACTERS:
        return text
    return text[: QUOTED_CHARACTERS + 1].rsplit(" ", 1)[0].rstrip(",") + "…"


def _columns(words: list[str], cells: dict[str, str]) -> list[str | None]:
    """For each folded word of a joined text, its column, unless the preparation has changed that cell."""
    columns: list[str | None] = [None] * len(words)
    start = 0
    for name, cell in cells.items():
        own = [span.word for span in word_spans(cell)]
        if len(cell) > LONGEST_NAMED_CELL:
            # It may end in half a word.
            own = own[:-1]
        for place in range(start, len(words)) if own else ():
            if words[place] == own[0] and words[place : place + len(own)] == own:
                start = place + len(own)
                columns[place:start] = [name] * len(own)
                break
    return columns


def _tokens_of_words(words: list[str], reading: IndexedTokens) -> list[list[Token]]:
    by_form = {token.form: token for token in reading.tokens}
    numbers = [token for token in by_form.values() if token.kind is Kind.NUMBER]

    def token_of(form: str) -> Token | None:
        # A number and its unit are two words and one token.
        return by_form.get(form) or next((number for number in numbers if form in number.form), None)

    return [list(filter(None, map(token_of, _forms(word)))) for word in words]


def _roles(row: RowWords, alignment: TokenAlignment, side: int) -> dict[Word, _Role]:
    """What each word of one side is to the other text. Fillers and punctuation have no role."""
    roles = {}
    for word, found in zip(row.words, row.tokens, strict=True):
        own = [token for token in found if token.kind is not Kind.FILLER or token in alignment.related]
        if own:
            roles[word] = _role(own, alignment, side)
    return roles


def _role(own: list[Token], alignment: TokenAlignment, side: int) -> _Role:
    left_over = [token for token in own if token in alignment.left_over[side]]
    kinds = {token.kind for token in left_over or own}
    noun = next((noun for kind, noun in _NOUNS.items() if kind in kinds), None)
    if left_over:
        return _Role(False, noun or ("negation" if Kind.NEGATION in kinds else "word"))
    spelling = next((_SPELLINGS[alignment.related[each]] for each in own if each in alignment.related), None)
    return _Role(True, noun or spelling or "word")


@lru_cache(2**16)
def _forms(folded_word: str) -> tuple[str, ...]:
    return tuple(token.form for token in tokens(folded_word))
