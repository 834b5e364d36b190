"""What scikit-learn asks of a fitted classifier. Only scikit-learn's own calls import it."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from anas.errors import AnasError


class FittedClassifier:
    """It is frozen, as in a `FrozenEstimator`: fitting and cloning leave it as it is."""

    @property
    def classes_(self) -> NDArray[np.int64]:
        """0 for texts that differ, and 1 for duplicates."""
        return np.array([0, 1])

    def fit(self, pairs: object = None, labels: object = None, **options: object) -> Self:
        """Do nothing, so that a pipeline can fit its other steps. `anas.PairClassifier` trains anew."""
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def set_params(self, **parameters: object) -> Self:
        if parameters:
            raise AnasError(f"a trained model has no parameter to set, got {', '.join(parameters)}.")
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags(multi_class=False),
            input_tags=InputTags(string=True),
        )
