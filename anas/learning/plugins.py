"""The families that a training without a search may use."""

from collections.abc import Sequence
from pathlib import Path

from anas.families.registry import Families


def families_with(plugins: Sequence[Path]) -> Families:
    """The built-in families, and those of the plugin files."""
    if not plugins:
        return Families()
    # Late, since it brings Optuna, which a machine that only trains may lack.
    from anas.search.plugins import load_plugins

    return Families(load_plugins(plugins).families)
