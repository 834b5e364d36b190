"""The model folder's table of contents."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from anas.errors import AnasError

FORMAT = 1
MANIFEST_FILE = "manifest.json"


@dataclass(frozen=True, kw_only=True)
class Member:
    name: str
    """Its files are NAME.onnx and NAME.keras."""
    weight: float
    blueprint: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A pair's probability is `sigmoid(intercept + sum(weight * logit))` over the members."""

    members: list[Member]
    intercept: float
    threshold: float
    sizes: dict[str, int]
    """The bytes of each file that prediction reads, to tell a copy that was cut short."""
    format: int = FORMAT

    def save(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        content = json.loads((folder / MANIFEST_FILE).read_bytes())
        if content["format"] > FORMAT:
            raise AnasError(
                f"{folder} has model format {content['format']}, and this anas reads up to {FORMAT}. "
                "Upgrade anas."
            )
        manifest = cls(**content | {"members": [Member(**member) for member in content["members"]]})
        for name, size in manifest.sizes.items():
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"{name} has {found:,} bytes instead of {size:,}")
        return manifest
