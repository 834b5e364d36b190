"""The model folder's table of contents."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.runs.candidate import Candidate

FORMAT = 3
MANIFEST_FILE = "manifest.json"
SAYS = (0.0, 0.3, 0.5, 0.7, 0.85, 1.0)
"""Those that are tried."""
USUAL_SAY = 0.3
"""Of a model of format 1, whose search did not measure it."""


@dataclass(frozen=True, kw_only=True)
class Member:
    name: str
    """Its files are this name with a suffix."""
    weight: float
    blueprint: dict[str, Any]
    symmetric: bool = True
    """Whether the order of a pair's texts is all the same to it."""
    scorer: str = "graph"
    """How its files are fed and run."""
    reads_encoder: bool = True
    """Whether it needs the frozen sentence encoder, if the model has one."""

    def __post_init__(self) -> None:
        if Path(self.name).name != self.name:
            raise ValueError(f"{self.name!r} is no name for a member")


@dataclass(frozen=True, kw_only=True)
class Screen:
    """The first stage of a cascade: a cheap estimate of the model's log-odds, good to about `margin`."""

    name: str
    weight: float
    intercept: float
    margin: float
    member: Member | None = None
    """What gives the estimate, unless `name` is one of the model's own members."""


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A pair's probability is `sigmoid(intercept + sum(weight * logit))` over the members."""

    members: list[Member]
    intercept: float
    threshold: float
    screen: Screen | None = None
    task: dict[str, Any] | None = None
    """What the labels meant. Without it, duplicate or not."""
    say: float = USUAL_SAY
    """How much it knows beyond a similarity, from 0 to 1. It sets its weight in a collection."""
    scarcity: float = 1.0
    """The collection that it learned from has so many texts for each one with a known duplicate."""
    sizes: dict[str, int] = field(default_factory=dict)
    """The bytes of each file that prediction reads, to tell a copy that was cut short."""
    checksums: dict[str, str] = field(default_factory=dict)
    """Of the same files. Format 1 has none."""
    format: int = FORMAT

    @property
    def parts(self) -> list[Member]:
        """All that has files in its folder: the members, and a first stage that is none of them."""
        return [*self.members, self.screen.member] if self.screen and self.screen.member else self.members

    @property
    def lacking_graphs(self) -> list[str]:
        """The members of a written model that have no `.onnx` file, since JAX trained them."""
        return [member.name for member in self.parts if f"{member.name}.onnx" not in self.sizes]

    @property
    def reads_encoder(self) -> bool:
        return any(member.reads_encoder for member in self.parts)

    def files_in(self, folder: Path) -> list[Path]:
        """Those of its parts."""
        return sorted(file for member in self.parts for file in folder.glob(f"{member.name}.*"))

    def save(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(json.dumps(asdict(self), indent=2) + "\n", encoding="utf-8")

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "Manifest":
        upgrade = _from_format_1 if content["format"] == 1 else dict
        members = [Member(**upgrade(member)) for member in content["members"]]
        if not members:
            raise ValueError("it has no members")
        screen = content["screen"] and Screen(**content["screen"])
        if screen and (own := content["screen"].get("member")):
            screen = replace(screen, member=Member(**own))
        return replace(cls(**content), members=members, screen=screen, format=FORMAT)

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        content = json.loads((folder / MANIFEST_FILE).read_bytes())
        if content["format"] > FORMAT:
            raise AnasError(
                f"{folder} has model format {content['format']}, and this anas reads up to {FORMAT}. "
                "Upgrade anas."
            )
        manifest = cls.from_dict(content)
        for name, size in manifest.sizes.items():
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"{name} has {found:,} bytes instead of {size:,}")
        return manifest


def _from_format_1(member: dict[str, Any]) -> dict[str, Any]:
    own = member["blueprint"]
    symmetric = own["both_orders"] or own["width"] == 0 or (own["shared_encoder"] and own["symmetric"])
    return member | {"blueprint": Candidate.from_dict(own).to_dict(), "symmetric": symmetric}
