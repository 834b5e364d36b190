"""The settings of trees. The family imports the code that grows them, which reads only these."""

from anas.families.base import Family
from anas.families.settings import POSITIVE, Rule, at_least, one_of, setting

METHODS = {"boosting": "boosted trees", "forest": "random forest"}


class TreeSettings(Family):
    method: str = setting("boosting", list(METHODS), one_of(*METHODS))
    trees: int = setting(250, {"low": 50, "high": 500, "log": True}, at_least(1))
    leaves: int = setting(15, {"low": 4, "high": 128, "log": True}, at_least(2))
    """The most in one boosted tree. A forest's trees may have sixteen times as many."""
    leaf_pairs: int = setting(20, {"low": 2, "high": 100, "log": True}, at_least(1))
    """The fewest training pairs in a leaf."""
    feature_share: float = setting(
        0.5, {"low": 0.1, "high": 0.8}, Rule("above 0 and up to 1", lambda share: 0 < share <= 1)
    )
    shrinkage: float = setting(0.03, {"low": 0.01, "high": 0.2, "log": True}, POSITIVE)
    """The learning rate of boosting."""
