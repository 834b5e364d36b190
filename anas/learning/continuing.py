"""Which members of an earlier model a search trains further, and which it keeps as they are."""

import logging
from collections.abc import Container, Iterator

import numpy as np

from anas.dataset.corpus import Corpus, DataProfile
from anas.dataset.encoding import Encoded
from anas.ensemble.earlier import EarlierRun
from anas.ensemble.pool import Finalist
from anas.families.transformers.untrained import logits
from anas.model.transformer_scorer import read_member
from anas.runs.candidate import Candidate
from anas.runs.starts import Starts
from anas.search.space import Space

log = logging.getLogger(__name__)


def starts_from(earlier: EarlierRun, space: Space, encoded: Encoded, data: DataProfile) -> Starts:
    """Those of its transformers that lie in the space. Other weights are tied to their run's vocabulary."""
    space = space.started_on(data)
    checkpoints = {}
    for stored, checkpoint in earlier.checkpoints().items():
        if stored.family in space.pretrained:
            # It gets the defaults of any settings that are newer than its run.
            candidate = space.configure(stored).candidate
            if space.nearest(candidate) == candidate:
                checkpoints[candidate] = checkpoint
    for candidate in checkpoints:
        log.info(f"Going on from the {space.configure(candidate).describe()}.")
    if not checkpoints:
        log.info(
            "The earlier model has no transformer that this search can train further. Candidates train "
            "afresh, so they can beat it only if the file holds the earlier labels too."
        )
    training = encoded.written.texts()[: len(encoded.corpus.train)]
    return Starts(checkpoints, np.flatnonzero(~earlier.has_learned(training)))


def kept_members(
    earlier: EarlierRun, space: Space, corpus: Corpus, held_out: int, trained: Container[Candidate]
) -> Iterator[Finalist]:
    """Its transformers that the search has not `trained` further, scored on `held_out` validation pairs.

    A short search has time for one transformer, which alone would seldom beat the earlier ensemble.
    """
    rows = corpus.validation[:held_out].tolist()
    pairs = [(corpus.strings[left], corpus.strings[right]) for left, right, _ in rows]
    for member in earlier.manifest.members:
        stored = Candidate.from_dict(member.blueprint)
        if stored.family not in space.pretrained or (model := space.configure(stored)).candidate in trained:
            continue
        files = read_member(earlier.run.model, member.name)
        answers = np.full(len(corpus.validation), np.nan, np.float32)
        answers[: len(pairs)] = logits(files, pairs)
        yield Finalist(model, b"", answers, files=files)
