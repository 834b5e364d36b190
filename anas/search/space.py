"""The candidates that a search may try, from all of its families."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from typing import Any, TypeVar

import numpy as np

from anas.dataset.corpus import DataProfile
from anas.families.base import Family
from anas.families.registry import BUILT_IN
from anas.runs.candidate import Candidate
from anas.search.family_space import FamilySpace

Item = TypeVar("Item")


@dataclass(frozen=True, kw_only=True)
class Space:
    base: str
    """The built-in space that it comes from."""
    families: Mapping[str, FamilySpace]
    optional: Set[str] = frozenset()
    """The families that nobody asked for by name. They are left out where they do not suit the data."""
    starters: tuple[Candidate, ...] = ()
    """Known-good candidates, which every strategy tries first."""
    data: DataProfile | None = None
    """That for which the starters were chosen."""

    def draw(self, rng: np.random.Generator, *, avoid: Set[Candidate] = frozenset()) -> Candidate | None:
        """A random candidate outside `avoid`, from any family alike; None when the space is used up."""
        spaces = list(self.families.values())
        drawn = (spaces[index].draw(rng, avoid=avoid) for index in rng.permutation(len(spaces)))
        return next(filter(None, drawn), None)

    def nearest(self, candidate: Candidate) -> Candidate:
        """The point of its family's space that is most like it."""
        return self.families[candidate.family].nearest(vars(self.configure(candidate)))

    def lacks(self, candidate: Candidate) -> bool:
        """Whether it has the candidate's family, but not one of its values."""
        if candidate.family not in self.families:
            return False
        return self.nearest(candidate) != self.configure(candidate).candidate

    def configure(self, candidate: Candidate) -> Family:
        return self.families[candidate.family].family.of(candidate.settings)

    def suited_to(self, data: DataProfile) -> "Space":
        return self.without({name for name in self.optional if not self.families[name].family.suits(data)})

    @property
    def pretrained(self) -> Set[str]:
        """The families that fine-tune."""
        return {name for name, each in self.families.items() if each.family.pretrained}

    def fine_tunes_first(self, data: DataProfile) -> bool:
        """Whether transformers get most of the time. On large data, word networks are better."""
        has_others = self.families.keys() > self.pretrained
        return bool(self.pretrained) and not (data.is_large and has_others)

    @property
    def requested(self) -> Set[str]:
        """The families that the user named or wrote, and so expects to see tried."""
        own = {name for name, each in self.families.items() if each.family not in BUILT_IN}
        return own | self.families.keys() - self.optional

    def without(self, names: Set[str]) -> "Space":
        families = {name: each for name, each in self.families.items() if name not in names}
        starters = tuple(each for each in self.starters if each.family not in names)
        return replace(self, families=families, optional=self.optional - names, starters=starters)

    def started_on(self, data: DataProfile) -> "Space":
        """With the families' starters in turn, each moved to the nearest point of the space."""
        families = {name: each.on(data) for name, each in self.families.items()}
        starters = (
            dict.fromkeys(each.nearest(vars(starter)) for starter in each.family.starters(data))
            for each in families.values()
        )
        return replace(self, families=families, starters=tuple(in_turn(starters)), data=data)

    def fixing(self, **values: Any) -> "Space":
        """In each family that has those settings."""
        families = {
            name: each.fixing(**{key: values[key] for key in values if key in each.family.space()})
            for name, each in self.families.items()
        }
        return replace(self, families=families)

    def to_dict(self) -> dict[str, Any]:
        """In the form of a space file."""
        return {"base": self.base, **{name: each.to_dict() for name, each in self.families.items()}}


def in_turn(lines: Iterable[Iterable[Item]]) -> Iterable[Item]:
    """The first of each, then the second of each, and so on."""
    return filter(None, chain.from_iterable(zip_longest(*lines)))
