"""A blueprint as rows of boxes, from the texts down to the probability."""

from typing import NamedTuple

from anas.runs.blueprint import Blueprint
from anas.tools.wording import counted

_POOLING = {"max": "Maximum", "mean": "Mean", "attention": "Attention"}


class Box(NamedTuple):
    title: str
    detail: str = ""


def diagram(blueprint: Blueprint, *, has_encoder: bool) -> list[list[Box]]:
    """A row of two boxes treats each text by itself."""
    rows = [[Box("First text"), Box("Second text")]]
    described = []
    if blueprint.width:
        rows += _reader(blueprint)
        how = "difference, product and sum" if blueprint.symmetric else "side by side"
        described.append(Box("The two vectors", how))
    if blueprint.reads_overlap:
        likeness = ", the sentence encoder's likeness" * has_encoder
        described.append(
            Box(
                "Features of the pair",
                f"straight from the texts: shared words, spelling, numbers, order{likeness}",
            )
        )
    if blueprint.sentence_vectors and has_encoder:
        described.append(Box("The encoder's vectors", "difference, product and sum"))
    rows.append(described)
    if blueprint.blocks:
        details = [
            f"dropout {blueprint.dropout:.2g}",
            f"{blueprint.normalization} normalisation" * (blueprint.normalization != "none"),
            "residual" * (blueprint.residual and blueprint.blocks > 1),
        ]
        title = f"{counted(blueprint.blocks, 'block')} of {blueprint.units} units"
        rows.append([Box(title, ", ".join(filter(None, details)))])
    return [*rows, [Box("Probability of a duplicate")]]


def _reader(blueprint: Blueprint) -> list[list[Box]]:
    offsets = f", with {blueprint.offsets}-d trained offsets" * (blueprint.offsets > 0)
    dense = Box(f"Dense, {blueprint.width} units", "shared" if blueprint.shared_encoder else "its own")
    rows = [[Box("Word vectors", f"frozen{offsets}")] * 2, [dense] * 2]
    for _ in range(max(1, blueprint.alignments)):
        if blueprint.convolution:
            rows.append([Box("Convolution", "over three tokens")] * 2)
        if blueprint.alignments:
            rows.append([Box("Alignment", "each token against what matches it in the other text")])
    return [*rows, [Box(_POOLING[blueprint.pooling], "over the tokens")] * 2]
