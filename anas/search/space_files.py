"""The built-in spaces, and the JSON file that changes one."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.families.networks.families import FeatureNetwork, WordNetwork
from anas.families.registry import Families
from anas.search.family_space import FamilySpace
from anas.search.space import Space

BASES = ("wide", "paper")
PAPER = {
    **{
        name: WordNetwork.space()[name]
        for name in ("blocks", "units", "dropout", "learning_rate", "batch_size")
    },
    "schedule": "linear",
    "both_orders": True,
}
WORDS = WordNetwork.name
FEATURES = FeatureNetwork.name

Entries = Mapping[str, Any]


def load_space(source: str | Entries, families: Families | None = None, only: Collection[str] = ()) -> Space:
    """A built-in space by its name, or the one that a JSON file or its content describes.

    `only` names the families to search, whichever the space would.
    """
    families = families or Families()
    for name in only:
        families.named(name)
    if not isinstance(source, str) or source in BASES:
        return _read({"base": source} if isinstance(source, str) else source, families, only)
    try:
        content = json.loads(Path(source).read_bytes())
    except OSError as error:
        raise AnasError(
            f"{source} is neither a built-in space ({', '.join(BASES)}) "
            f"nor a file that I can read: {error.strerror}."
        ) from None
    except ValueError as error:
        raise AnasError(f"{source} is not valid JSON: {error}.") from None
    if not isinstance(content, dict):
        raise AnasError(f'{source} must hold one JSON object, like {{"base": "paper", "blocks": 4}}.')
    try:
        return _read(content, families, only)
    except AnasError as error:
        raise AnasError(f"{source}: {error}") from None


def _read(content: Entries, families: Families, only: Collection[str]) -> Space:
    base = content.get("base")
    if not isinstance(base, str) or base not in BASES:
        raise AnasError(f'"base" must name a built-in space ({", ".join(BASES)}), but is {json.dumps(base)}.')
    loose = {name: entry for name, entry in content.items() if name != "base" and name not in families}
    sections = _for_the_networks(loose, base) if loose else {}
    for name in (name for name in families if name in content):
        if not isinstance(content[name], dict):
            raise AnasError(
                f'"{name}" takes an object of that family\'s settings, or {{}} for its usual ones.'
            )
        sections[name] = sections.get(name, {}) | content[name]
    asked = set(only or sections or ([WORDS] if base == "paper" else []))
    optional = set() if only else {each.name for each in families.own} if asked else set(families)
    spaces = {
        name: FamilySpace.from_dict(
            family, _usual_entries(family.space(), name, base) | sections.get(name, {})
        )
        for name, family in families.items()
        if name in asked | optional
    }
    return Space(base=base, families=spaces, optional=optional - asked)


def _usual_entries(declared: dict[str, Any], family: str, base: str) -> dict[str, Any]:
    if base == "paper" and family in (WORDS, FEATURES):
        return {name: entry for name, entry in PAPER.items() if name in declared}
    return declared


def _for_the_networks(entries: dict[str, Any], base: str) -> dict[str, dict[str, Any]]:
    """Entries outside any family's section are the networks'. A width of 0 means a feature network."""
    for name, entry in entries.items():
        if name not in WordNetwork.space() and isinstance(entry, dict) and "low" not in entry:
            raise AnasError(f'"{name}" is no setting and no family. For a family of your own, give --plugin.')
    features = {name: entry for name, entry in entries.items() if name in FeatureNetwork.space()}
    match entries.get("width"):
        case 0 | [0] | {"high": 0}:
            return {FEATURES: features}
        case [*widths] if 0 in widths:
            return {WORDS: entries | {"width": [each for each in widths if each != 0]}, FEATURES: features}
        case {"low": 0}:
            return {WORDS: entries | {"width": entries["width"] | {"low": 1}}, FEATURES: features}
        case None if base == "wide":
            return {WORDS: entries, FEATURES: features}
    return {WORDS: entries}
