"""Show how a pair file is read, and what is in it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from itertools import repeat
from typing import Any

import numpy as np

from anas.data.copies import count_copies, first_copies
from anas.data.pairs import Pairs, ReadOptions, read_pairs, read_with_account
from anas.data.sources import locate_data
from anas.data.tables.cells import count_words


def inspect(data: str, options: ReadOptions) -> dict[str, Any]:
    reading = read_with_account(locate_data(data), options)
    pairs = reading.pairs
    table = reading.source.table
    return {
        "pairs": len(pairs),
        "duplicates": None if pairs.labels is None or pairs.scores is not None else int(pairs.labels.sum()),
        "scores": None if pairs.scores is None else [pairs.scores.min(), pairs.scores.max()],
        "skipped": reading.skipped.counts.total(),
        "skipped_rows": reading.skipped.describe(),
        "columns": reading.source.names(),
        "encoding": table.grid.encoding,
        "format": table.grid.format,
        **asdict(count_copies(pairs, first_copies(pairs))),
        "split": None if pairs.split is None else dict(Counter(pairs.split.tolist())),
        **_lengths(pairs),
    }


def inspect_model(path: str) -> tuple[dict[str, Any], str]:
    """Its summary, and its card."""
    from anas.model.card import read_facts, render, summary_of
    from anas.model.manifest import Manifest
    from anas.model.matcher import opening

    with opening(path) as folder:
        summary = summary_of(Manifest.load(folder), read_facts(folder))
    return summary, render(summary)


def inspect_rows(data: str, options: ReadOptions) -> Iterator[tuple[str, str, float | None]]:
    pairs = read_pairs(locate_data(data), options)
    labels = pairs.labels if pairs.scores is None else pairs.scores
    return zip(pairs.left, pairs.right, repeat(None) if labels is None else labels.tolist(), strict=False)


def _lengths(pairs: Pairs) -> dict[str, Any]:
    texts = pairs.left + pairs.right
    # Splitting at spaces is far quicker, and is right for ASCII text.
    words = [len(text.split()) if text.isascii() else count_words(text) for text in texts]
    return {
        "empty_texts": sum(not text.strip() for text in texts),
        "words": _spread(words),
        "characters": _spread([len(text) for text in texts]),
    }


def _spread(lengths: list[int]) -> dict[str, int]:
    median, most, longest = np.percentile(lengths, [50, 95, 100], method="higher").tolist()
    return {"median": median, "p95": most, "max": longest}
