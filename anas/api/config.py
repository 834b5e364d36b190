"""What `--config` names: the blueprints to train."""

import json
from dataclasses import dataclass
from pathlib import Path

from anas.errors import AnasError
from anas.model.manifest import Manifest
from anas.model.matcher import opening
from anas.runs.blueprint import Blueprint


@dataclass(frozen=True)
class Config:
    blueprints: list[Blueprint]
    model: Path | None = None
    """The model folder that they come from."""

    @property
    def wide(self) -> bool:
        return any(
            each.shared_encoder or each.reads_overlap or each.reads_in_context for each in self.blueprints
        )


def load_config(config: str) -> Config:
    """`paper`, a JSON file of blueprint fields, or a model, whose members are all taken."""
    path = Path(config)
    if config == "paper" and not path.is_file():
        return Config([Blueprint()])
    if path.is_dir():
        with opening(path) as folder:
            return Config(
                [Blueprint.from_dict(each.blueprint) for each in Manifest.load(folder).members], folder
            )
    if not path.exists():
        raise AnasError(f"{config}: no such file. --config takes paper, a JSON file or a model.")
    try:
        values = json.loads(path.read_bytes())
        if not isinstance(values, dict):
            raise AnasError('it must hold one JSON object, like {"blocks": 4, "units": 200}.')
        return Config([Blueprint.from_dict(values)])
    except ValueError as error:
        raise AnasError(f"{config} is not valid JSON: {error}.") from None
    except AnasError as error:
        raise AnasError(f"{config}: {error}") from None
