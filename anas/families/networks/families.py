"""The two families of networks: their settings, joined with the code that trains and exports them.

That code reads the settings alone, and is imported late since it loads Keras.
"""

from pathlib import Path

from anas.dataset.corpus import Corpus
from anas.families.networks.base import NetworkSettings
from anas.families.networks.features import FeatureSettings
from anas.families.networks.words import WordSettings
from anas.features.feeder import Prepared
from anas.runs.jobs import Result, Training
from anas.training.trainer import Monitor


class NetworkFamily(NetworkSettings):
    def train(self, job: Training, corpus: Corpus, monitor: Monitor, start: bytes | None = None) -> Result:
        from anas.families.networks.training import train

        return train(self, job, corpus, monitor, start)

    def export(self, checkpoint: bytes, corpus: Corpus) -> dict[str, bytes]:
        from anas.families.networks.export import export

        return export(self, checkpoint, corpus)

    @classmethod
    def missing_graph(cls, member: Path, prepared: Prepared) -> bytes:
        from anas.families.networks.export import missing_graph

        return missing_graph(member, prepared)


class WordNetwork(NetworkFamily, WordSettings):
    """The paper's network, and the networks that align the words of the two texts."""


class FeatureNetwork(NetworkFamily, FeatureSettings):
    """Dense blocks on what the two texts have in common."""
