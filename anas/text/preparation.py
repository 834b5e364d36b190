"""From a text as it was written to what it says."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from . import mail, mail_version_1
from .boilerplate import WORDS_COMPARED, find_boilerplate, fingerprint, passages
from .markup import visible_text

VERSION = 2
MOST_PASSES = 8


@dataclass(frozen=True)
class Preparation:
    """Takes markup, quoted replies, signatures and a collection's boilerplate out of texts.

    What is left keeps its spelling, and is what a trained model reads. Retrievers read it after `fold`.

    >>> preparation, cleaned = Preparation.learn(["Export is slow", "Printing hangs"])
    >>> preparation.clean("<p>Login fails</p>")
    'Login fails'
    """

    boilerplate: frozenset[int] = frozenset()
    version: int = VERSION
    """Of the rules. What is stored keeps those that it was made with."""

    @classmethod
    def learn(cls, texts: Sequence[str], version: int = VERSION) -> tuple[Self, list[str]]:
        """The preparation that suits these texts, and what it makes of them."""
        plain = list(map(cls(version=version).clean, texts))
        learned = cls(find_boilerplate(plain, None if version == 1 else WORDS_COMPARED), version)
        shortened = map(learned._without_boilerplate, plain)
        return learned, [
            new if new == old else learned.clean(new) for old, new in zip(plain, shortened, strict=True)
        ]

    def clean(self, text: str) -> str:
        """Nothing is taken out where nothing would be left."""
        own_words = mail_version_1.own_words if self.version == 1 else mail.own_words
        # One layer can hide another, as where HTML was escaped twice.
        for _ in range(MOST_PASSES):
            before = text
            text = self._without_boilerplate(own_words(_tidy(visible_text(text, self.version))))
            if text == before:
                break
        return text

    def _without_boilerplate(self, text: str) -> str:
        if not self.boilerplate or len(parts := passages(text)) < 2:
            return text
        kept = [part for part in parts if fingerprint(part) not in self.boilerplate]
        return "\n".join(kept) if len(kept) < len(parts) and any(map(str.isalnum, "".join(kept))) else text


def _tidy(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text.strip()
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
