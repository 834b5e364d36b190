"""The matchers that judge a set: each was fitted without that set, and without all that is made from it."""

from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from anas.matching.scorers import general

FOLDER = Path("runs", "matcher")
FOLDS = (
    ("abt-buy", "quora"),
    ("dblp-acm", "cora", "hadoop"),
    ("movies", "korean"),
    ("names", "mrpc"),
    ("faq-banking", "restaurants"),
)


def file_without(source):
    sources = next(fold for fold in FOLDS if source in fold)
    return FOLDER / f"without-{'-'.join(sources)}.json"


@contextmanager
def without(source):
    """In this process, the general matcher is one that has not seen `source`."""
    if not file_without(source).exists():
        raise SystemExit("First run: python -m benchmarks.matcher held_out")
    with patch.object(general, "FILE", file_without(source)):
        yield
