"""The model folder's table of contents."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.runs.candidate import Candidate

FORMAT = 3
MANIFEST_FILE = "manifest.json"
INFLUENCES = (0.0, 0.3, 0.5, 0.7, 0.85, 1.0)
"""The values of `Manifest.influence` that are tried."""
DEFAULT_INFLUENCE = 0.3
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
class Estimate:
    """A cheap estimate of the model's log-odds. Its members need not be among the model's own."""

    members: list[Member]
    intercept: float


@dataclass(frozen=True, kw_only=True)
class Screen(Estimate):
    """The first stage of a cascade. It settles the pairs that it puts further than `margin` from the cut."""

    margin: float


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """A pair's probability is `sigmoid(intercept + sum(weight * logit))` over the members."""

    members: list[Member]
    intercept: float
    threshold: float
    screen: Screen | None = None
    student: Estimate | None = None
    task: dict[str, Any] | None = None
    """What the labels meant. Without it, duplicate or not."""
    influence: float = DEFAULT_INFLUENCE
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
        """All that has files in its folder: its members, and those of its first stage and its student."""
        parts = {member.name: member for member in self.members}
        for estimate in filter(None, (self.screen, self.student)):
            for member in estimate.members:
                parts.setdefault(member.name, member)
        return list(parts.values())

    def answering_by(self, estimate: Estimate) -> "Manifest":
        """The same model with the estimate's members alone."""
        return replace(
            self, members=estimate.members, intercept=estimate.intercept, screen=None, student=None
        )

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
        # Format 2 has the influence under the key "say".
        content = {"influence" if key == "say" else key: value for key, value in content.items()}
        upgrade = _from_format_1 if content["format"] == 1 else dict
        members = [Member(**upgrade(member)) for member in content["members"]]
        if not members:
            raise ValueError("it has no members")
        screen = content["screen"]
        if screen and content["format"] < 3:
            screen = _screen_from_format_2(screen, members)
        student = content.get("student")
        return replace(
            cls(**content),
            members=members,
            screen=screen and Screen(**_with_members(screen)),
            student=student and Estimate(**_with_members(student)),
            format=FORMAT,
        )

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
            found = (folder / name).stat().st_size
            if found != size:
                raise ValueError(f"{name} has {found:,} bytes instead of {size:,}")
        return manifest


def _with_members(estimate: dict[str, Any]) -> dict[str, Any]:
    return estimate | {"members": [Member(**member) for member in estimate["members"]]}


def _screen_from_format_2(screen: dict[str, Any], members: list[Member]) -> dict[str, Any]:
    """Up to format 2, a first stage was one of the members, by name."""
    [member] = (each for each in members if each.name == screen["name"])
    own = asdict(member) | {"weight": screen["weight"]}
    return {"members": [own], "intercept": screen["intercept"], "margin": screen["margin"]}


def _from_format_1(member: dict[str, Any]) -> dict[str, Any]:
    own = member["blueprint"]
    symmetric = own["both_orders"] or own["width"] == 0 or (own["shared_encoder"] and own["symmetric"])
    return member | {"blueprint": Candidate.from_dict(own).to_dict(), "symmetric": symmetric}
