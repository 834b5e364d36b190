"""A text in runs, for a page to mark the words that decided its score."""

import re
from collections.abc import Mapping
from typing import Literal

from anas.text.spans import word_spans

MOST_MARKED = 20_000
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")

Run = tuple[str, Literal["for", "against"] | None]


def deciding_runs(text: str, deciding: Mapping[str, bool]) -> list[Run]:
    """Split all of a text into runs, each with whether it speaks for a match, against one, or neither.

    Args:
        deciding: Some of its words, each with whether it speaks for a match. Case does not count.
    """
    if not deciding:
        return [(text, None)] if text else []
    sides = {word.casefold(): is_for for word, is_for in deciding.items()}
    runs: list[Run] = []
    end = 0
    # Texts are compared without their markup, and a tag must not stick to the word beside it.
    plain = _TAG.sub(lambda tag: " " * len(tag[0]), text[:MOST_MARKED])
    for span in word_spans(plain):
        is_for = sides.get(span.word.casefold())
        if is_for is not None:
            runs += [(text[end : span.start], None), (span.word, "for" if is_for else "against")]
            end = span.end
    return [run for run in [*runs, (text[end:], None)] if run[0]]
