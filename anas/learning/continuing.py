"""Which members of an earlier model a search can go on from."""

import logging

import numpy as np

from anas.dataset.corpus import DataProfile
from anas.dataset.encoding import Encoded
from anas.ensemble.earlier import EarlierRun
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
