"""What `--config` names: the candidates to train."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.families.base import Family
from anas.families.networks.families import WordNetwork
from anas.families.registry import Families
from anas.model.manifest import Manifest
from anas.model.matcher import opening
from anas.runs.candidate import Candidate


@dataclass(frozen=True)
class Config:
    members: list[Family]
    model: Path | None = None
    """The model folder that they come from."""

    @property
    def wide(self) -> bool:
        """Whether any is more than a network of the paper."""
        return not all(isinstance(each, WordNetwork) and each.is_of_the_paper for each in self.members)


def load_config(config: str, families: Families) -> Config:
    """`paper`, a JSON file with a blueprint, or a model, whose members are all taken."""
    path = Path(config)
    if config == "paper" and not path.is_file():
        return Config([WordNetwork()])
    if path.is_dir():
        with opening(path) as folder:
            return Config(
                [_configured(each.blueprint, families) for each in Manifest.load(folder).members], folder
            )
    if not path.exists():
        raise AnasError(f"{config}: no such file. --config takes paper, a JSON file or a model.")
    try:
        blueprint = json.loads(path.read_bytes())
        if not isinstance(blueprint, dict) or not isinstance(blueprint.get("family", ""), str):
            raise AnasError('it must hold one JSON object, like {"blocks": 4, "units": 200}.')
        return Config([_configured(blueprint, families)])
    except ValueError as error:
        raise AnasError(f"{config} is not valid JSON: {error}.") from None
    except AnasError as error:
        raise AnasError(f"{config}: {error}") from None


def from_reported(blueprint: Mapping[str, Any]) -> Candidate:
    """Read a blueprint. The summary of a run of format 2 has nulls for the settings that its family lacks."""
    if "family" in blueprint:
        blueprint = {name: value for name, value in blueprint.items() if value is not None}
    return Candidate.from_dict(blueprint)


def _configured(blueprint: Mapping[str, Any], families: Families) -> Family:
    return families.configure(from_reported(blueprint))
