"""From a pair as it was written to the texts and the tokens that a model reads."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..text.folding import fold
from ..text.preparation import VERSION, Preparation
from .tokens import Tokens, tokenize


@dataclass(frozen=True)
class PairReader:
    max_tokens: int
    boilerplate: Sequence[int] | None = None
    """That of its `Preparation`. With None it reads texts as they are, as the paper and format 1 do."""
    preparation_version: int = VERSION

    @cached_property
    def _preparation(self) -> Preparation:
        return Preparation(frozenset(self.boilerplate or ()), self.preparation_version)

    def text(self, text: str) -> str:
        return text if self.boilerplate is None else self._preparation.clean(text)

    def pairs(self, pairs: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
        if self.boilerplate is None:
            return pairs
        clean = {text: self.text(text) for text in {text for pair in pairs for text in pair}}
        return [self._past_shared_opening(clean[left], clean[right]) for left, right in pairs]

    def tokens(self, texts: Sequence[str]) -> Tokens:
        return Tokens.of(texts if self.boilerplate is None else list(map(fold, texts)), self.max_tokens)

    def _past_shared_opening(self, left: str, right: str) -> tuple[str, str]:
        """Where an opening that both have would fill most of the limit, read from just before they part."""
        half = self.max_tokens // 2
        if left[:half] != right[:half] or max(len(tokenize(left)), len(tokenize(right))) <= self.max_tokens:
            return left, right
        opening = os.path.commonprefix([left, right])  # noqa: RUF071
        if left == right or (count := len(tokenize(opening))) <= half:
            return left, right
        start = len(opening) * (count - half // 2) // count
        # At a word's start, in a script that has spaces.
        start = opening.rfind(" ", max(0, start - 20), start) + 1 or start
        return left[start:], right[start:]
