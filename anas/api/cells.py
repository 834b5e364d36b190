"""Results as the cells of an output table."""

from anas.data.tables.cells import Typed


def score_cell(score: float) -> str:
    return Typed(f"{score:.6f}", round(float(score), 6))
