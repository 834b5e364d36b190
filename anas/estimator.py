"""The names under which version 0.1 pickled a `PairClassifier`, so that such a pickle still loads."""

from anas.api.estimator import PairClassifier
from anas.model.matcher import from_files as _KeptModel  # noqa: N812

__all__ = ["PairClassifier", "_KeptModel"]
