"""The families that a search knows: the built-in ones, and a user's own."""

import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from anas.errors import AnasError
from anas.families.base import Box, Family, describe_settings
from anas.families.networks.families import FeatureNetwork, WordNetwork
from anas.families.transformers.bi_encoder import BiEncoder
from anas.families.transformers.cross_encoder import CrossEncoder
from anas.families.transformers.untrained import UntrainedEncoder
from anas.families.trees.family import Trees
from anas.runs.candidate import Candidate

BUILT_IN: tuple[type[Family], ...] = (FeatureNetwork, Trees, WordNetwork, BiEncoder, CrossEncoder)
"""The cheapest first, so that a search soon has a model."""
_OWN_FILE = "families.pickle"


class Families(Mapping[str, type[Family]]):
    """By name."""

    def __init__(self, own: Iterable[type[Family]] = ()) -> None:
        self.own = tuple(each for each in dict.fromkeys(own) if each not in BUILT_IN)
        self._known = {family.name: family for family in BUILT_IN}
        for family in self.own:
            name = getattr(family, "name", None)
            if not isinstance(name, str) or not name.replace("-", "_").isidentifier():
                raise AnasError(f'{family.__name__} needs a name of one word, like name = "mine".')
            if name in self._known or name in ("base", UntrainedEncoder.name):
                raise AnasError(f'the name "{name}" of {family.__name__} is taken. Give it another.')
            self._known[name] = family

    def __getitem__(self, name: str) -> type[Family]:
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)

    def named(self, name: str) -> type[Family]:
        if name not in self:
            raise AnasError(
                f'There is no family named "{name}". Choose from {", ".join(self)}, '
                "or name the file of your own with --plugin."
            )
        return self[name]

    def configure(self, candidate: Candidate) -> Family:
        is_untrained = candidate.family == UntrainedEncoder.name
        return (UntrainedEncoder if is_untrained else self.named(candidate.family)).of(candidate.settings)

    def describe(self, candidate: Candidate) -> str:
        """It needs no plugin, and neither does `diagram`."""
        if candidate.family in (*self, UntrainedEncoder.name):
            return self.configure(candidate).describe()
        return describe_settings(candidate)

    def diagram(self, candidate: Candidate, *, has_encoder: bool) -> list[list[Box]]:
        if candidate.family not in self:
            return [[Box(self.describe(candidate))]]
        return self.configure(candidate).diagram(has_encoder=has_encoder)

    def share(self, folder: Path) -> None:
        """Put the code of a user's families where workers read their data. No model ever holds it."""
        import cloudpickle

        # A worker may be on a machine that lacks the user's module.
        modules = {sys.modules[each.__module__] for each in self.own if each.__module__ in sys.modules}
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            (folder / _OWN_FILE).write_bytes(cloudpickle.dumps(self.own))
        except (pickle.PicklingError, TypeError) as error:
            raise AnasError(f"your families cannot be sent to the workers: {error}.") from None
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    @classmethod
    def shared_in(cls, folder: Path) -> "Families":
        path = folder / _OWN_FILE
        return cls(pickle.loads(path.read_bytes()) if path.exists() else ())
