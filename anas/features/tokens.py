"""Texts to numbered words. Saved models depend on these rules: changing them needs a new model format."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, count

import numpy as np
import regex
from numpy.typing import NDArray

PADDING = ""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A run of letters and digits; else one visible character, which covers punctuation and unspaced scripts.
_TOKEN = regex.compile(rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]+|[^\s\p{{C}}]\p{{M}}*", regex.VERSION1)
# The same rule for ASCII alone, where it runs three times as fast.
_ASCII_TOKEN = regex.compile(r"[a-z0-9]+|[!-~]")

_COMMON_ENGLISH = frozenset(
    {"the", "a", "of", "to", "and", "is", "are", "i", "you", "it", "for", "with", "what", "how", "not", "on"}
)
# Without accents, which folded texts lack, and without what English titles and addresses have too.
_FUNCTION_WORDS = {
    "Czech, Slovak": "jak jsem je na nebo neni se ze",
    "Danish, Norwegian, Swedish": "af att av det ett hvordan hur ikke inte jag jeg och og til",
    "Dutch": "een het hoe ik mijn naar niet voor zijn",
    "Finnish, Estonian": "ei ja kuidas mika miksi miten mutta ovat voi",
    "French": "au aux avec ce dans de des du est et les mon ne pas pour qui sur un une",
    "German": "auf aus bei das dem der ein eine fur ich im ist kann mein nicht und von wie wird zu zum",
    "Hungarian": "az egy hogy hogyan nem",
    "Indonesian, Malay": "apa bagaimana dari dengan ini itu saya tidak untuk yang",
    "Italian": "che della di il mio nel perche sono",
    "Polish": "czy dla jest moge nie sie",
    "Romanian": "cu este nu pe pentru si",
    "Serbian, Croatian, Slovene": "kako koji nije sto za",
    "Spanish, Portuguese": "como con da em en es esta meu mi nao para por que uma una",
    "Swahili": "katika kwa ni wa ya",
    "Tagalog": "ako ang ko mga ng sa",
    "Turkish": "bir bu icin ile nasil neden ve",
}
_COMMON_FOREIGN = frozenset(" ".join(_FUNCTION_WORDS.values()).split())
FOREIGN_SHARE = 0.03


def tokenize(text: str) -> list[str]:
    pattern = _ASCII_TOKEN if text.isascii() else _TOKEN
    tokens: list[str] = pattern.findall(unicodedata.normalize("NFKC", text).lower())
    return tokens


@dataclass(frozen=True)
class Tokens:
    """Texts as rows of positions in `words`, cut or padded to one length. Position 0 is the padding."""

    words: list[str]
    ids: NDArray[np.int32]
    cut: NDArray[np.bool_]
    """Which texts lost their ends."""

    @classmethod
    def of(cls, texts: Sequence[str], max_tokens: int) -> "Tokens":
        numbers: defaultdict[str, int] = defaultdict(count(1).__next__, {PADDING: 0})
        # One token past the limit shows that a text was cut.
        rows = [[numbers[word] for word in tokenize(text)[: max_tokens + 1]] for text in texts]
        lengths = np.fromiter(map(len, rows), np.int32, len(rows))
        slots = np.arange(lengths.max(initial=0) + 1)
        ids = np.zeros((len(rows), len(slots)), np.int32)
        ids[slots < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int32)
        return cls(list(numbers), np.ascontiguousarray(ids[:, :max_tokens]), lengths > max_tokens)


def may_be_english(texts: Sequence[str]) -> bool:
    """False only on evidence of another language. Titles and alerts have few function words of any."""
    if has_english_function_words(texts):
        return True
    words = _some_words(texts)
    foreign = sum(word in _COMMON_FOREIGN or not word.isascii() for word in words)
    return foreign < FOREIGN_SHARE * len(words)


def has_english_function_words(texts: Sequence[str]) -> bool:
    """A spread of them, in Latin letters. Too few words to tell count as having them."""
    words = _some_words(texts)
    if sum(word.isascii() for word in words) < 0.5 * len(words):
        return False
    if len(words) < 200:
        return True
    # Other languages in Latin letters share one or two of these words with English, not a spread.
    frequent = [word for word in _COMMON_ENGLISH if words.count(word) >= len(words) / 2000]
    return len(frequent) >= 5


def _some_words(texts: Sequence[str]) -> list[str]:
    sample = texts[:: max(1, len(texts) // 2000)]
    return [word for text in sample for word in tokenize(text) if word.isalpha()]
