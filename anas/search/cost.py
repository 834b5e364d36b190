"""What a blueprint costs to train, from a count of its arithmetic and not from the clock."""

from anas.runs.blueprint import Blueprint

USUAL_TOKENS = 25.0
"""In both texts of a pair of short questions."""


def rough_seconds(blueprint: Blueprint, dimensions: int, pairs: int, tokens: float = USUAL_TOKENS) -> float:
    """Training time on one recent core. Good to a factor of two."""
    width = blueprint.width
    new_words_a_pair = min(20, 120 * blueprint.batch_size**-0.42) * tokens / USUAL_TOKENS
    widths = [(2 + blueprint.symmetric) * width + 25 * blueprint.reads_overlap]
    widths += [blueprint.units] * blueprint.blocks
    weights = sum(inputs * blueprint.units for inputs in widths[:-1])
    token_layers = blueprint.alignments + blueprint.convolution * max(1, blueprint.alignments)
    operations = 4 * new_words_a_pair * dimensions * width + 6 * weights
    operations += 6 * tokens * width * (3 * width * token_layers + 2 * tokens * blueprint.alignments)
    operations += 30_000 * tokens * (blueprint.reads_overlap or blueprint.reads_in_context)
    return float(pairs * operations / 45e9)
