"""Texts dealt into train, validation and test before any pair is drawn, so that no text is in two."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

SHARES = {"train": 0.70, "test": 0.15, "validation": 0.15}
"""In the order in which they are served when there are too few groups for all."""


@dataclass(frozen=True)
class Component:
    """Texts that may be duplicates of one another, and so stay together. Most components are one text."""

    texts: list[int]
    duplicates: list[tuple[int, int]]


def split_components(components: Sequence[Component], random: Random) -> dict[str, list[Component]]:
    """Only as many splits are made as can have both classes: a pair of duplicates, and a second component."""
    # Large components go first, so that the small ones can even out the shares.
    order = sorted(
        random.sample(components, len(components)), key=lambda component: -len(component.duplicates)
    )
    linked = [component for component in order if component.duplicates]
    count = max(1, min(len(linked), len(components) // 2))
    splits: dict[str, list[Component]] = {name: [] for name in list(SHARES)[:count]}
    for kind in (linked, order[len(linked) :]):
        loads = dict.fromkeys(splits, 0.0)
        for component in kind:
            name = _neediest(splits, loads)
            splits[name].append(component)
            loads[name] += max(1, len(component.duplicates)) / SHARES[name]
    return splits


def _neediest(splits: dict[str, list[Component]], loads: dict[str, float]) -> str:
    """A split that still lacks its two components; else the one that is furthest below its share."""
    return min(splits, key=lambda name: (min(len(splits[name]), 2), loads[name]))
