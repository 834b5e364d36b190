"""Importing this module lets Keras open the `.keras` file of any built-in member."""

from anas.families.networks.architecture.network import Network
from anas.families.trees.model import TreeEnsemble
from anas.training.pair_model import PairModel

__all__ = ["Network", "PairModel", "TreeEnsemble"]
