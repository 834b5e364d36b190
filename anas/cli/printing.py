"""Results on standard output."""

import json
from collections.abc import Container, Mapping, Sequence
from typing import Any

from anas.tools.wording import counted


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]], left: Container[int] = (0,)) -> None:
    """Columns are aligned to the right, but for those in `left`."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        cells = (f"{cell:{'<' if i in left else '>'}{widths[i]}}" for i, cell in enumerate(row))
        print("  ".join(cells).rstrip())


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name:<{width}}  {value}")


def expectation(summary: Mapping[str, Any]) -> str:
    """The last line of `dedupe` and `link`."""
    joined = f"Joined {counted(summary['joined'], 'row')}."
    if summary["expected_wrong"] is None:
        return joined
    return (
        f"{joined} Expect about {summary['expected_wrong']:,.0f} of them to be wrong, "
        f"and about {summary['expected_missed']:,.0f} more to have been missed."
    )
