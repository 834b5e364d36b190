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
"""The influence of a model of format 1, whose search did not measure it."""


@dataclass(frozen=True, kw_only=True)
class Member:
    """One trained model in an ensemble, with the weight on its logit."""

    name: str
    """The name of its files, without their suffixes."""
    weight: float
    blueprint: dict[str, Any]
    symmetric: bool = True
    """Whether it gives the same answer for both orders of a pair's texts."""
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
    """Describes a saved model.

    A pair's probability is `sigmoid(intercept + sum(weight * logit))` over the members.
    """

    members: list[Member]
    intercept: float
    threshold: float
    screen: Screen | None = None
    student: Estimate | None = None
    task: dict[str, Any] | None = None
    """What the labels meant. Without it, duplicate or not."""
    influence: float = DEFAULT_INFLUENCE
    """How much the model knows beyond a similarity, from 0 to 1. This sets its weight in a collection."""
    scarcity: float = 1.0
    """The number of texts for each one with a known duplicate, in the collection that it learned from."""
    sizes: dict[str, int] = field(default_factory=dict)
    """The bytes of each file that prediction reads, to tell a copy that was cut short."""
    checksums: dict[str, str] = field(default_factory=dict)
    """The checksums of the same files. Format 1 has none."""
    format: int = FORMAT

    @property
    def parts(self) -> list[Member]:
        """Every member with files in the folder: the model's own, its first stage's and its student's."""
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
        """The files of its `parts` in a folder."""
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
            actual_size = (folder / name).stat().st_size
            if actual_size != size:
                raise ValueError(f"{name} has {actual_size:,} bytes instead of {size:,}")
        return manifest


def _with_members(estimate: dict[str, Any]) -> dict[str, Any]:
    return estimate | {"members": [Member(**member) for member in estimate["members"]]}


def _screen_from_format_2(screen: dict[str, Any], members: list[Member]) -> dict[str, Any]:
    """Upgrade a first stage, which up to format 2 was one of the members, by name."""
    [member] = (each for each in members if each.name == screen["name"])
    own = asdict(member) | {"weight": screen["weight"]}
    return {"members": [own], "intercept": screen["intercept"], "margin": screen["margin"]}


def _from_format_1(member: dict[str, Any]) -> dict[str, Any]:
    blueprint = member["blueprint"]
    symmetric = (
        blueprint["both_orders"]
        or blueprint["width"] == 0
        or (blueprint["shared_encoder"] and blueprint["symmetric"])
    )
    return member | {"blueprint": Candidate.from_dict(blueprint).to_dict(), "symmetric": symmetric}
