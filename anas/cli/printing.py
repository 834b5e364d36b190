"""Results on standard output."""

import json
from collections.abc import Mapping


def print_json(result: object) -> None:
    print(json.dumps(result, allow_nan=False))


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        print(f"{name:<{width}}  {value}")
