"""How a family declares a setting: its default, the values to search, and the values that make sense."""

import math
from collections.abc import Callable
from dataclasses import Field, dataclass, field
from typing import Any, TypeVar

from anas.errors import AnasError

Value = TypeVar("Value", bool, int, float, str)


@dataclass(frozen=True)
class Rule:
    expected: str
    holds: Callable[[Any], bool]


POSITIVE = Rule("above 0", lambda value: 0 < value < math.inf)
SHARE = Rule("at least 0 and under 1", lambda value: 0 <= value < 1)


def at_least(least: int) -> Rule:
    return Rule(f"{least} or more", lambda value: least <= value < math.inf)


def one_of(*names: str) -> Rule:
    return Rule(" or ".join(names), names.__contains__)


def setting(default: Value, values: object = None, allowed: Rule | None = None) -> Value:
    """Declare a setting of a `Family`.

    Args:
        default: Its value in the family's first candidate.
        values: What a search tries, as a space file would say it: a list of choices, or a range such as
            `{"low": 0.001, "high": 0.1, "log": True}`. Without it, the search keeps the default.
        allowed: The rule that every value must meet.

    Example:
        >>> class Mine(anas.Family):
        ...     units: int = anas.setting(64, [32, 64, 128])
        >>> Mine().units, Mine.space()
        (64, {'units': [32, 64, 128]})
    """
    return field(default=default, metadata={"values": values, "allowed": allowed})


def searched_values(declared: Field[Any]) -> Any:
    values = declared.metadata.get("values")
    return declared.default if values is None else list(values) if isinstance(values, tuple) else values


def check(declared: Field[Any], value: object) -> None:
    kind = type(declared.default)
    if type(value) is not kind and (type(value), kind) != (int, float):
        raise AnasError(f"{declared.name} must be like {declared.default!r}, but is {value!r}.")
    rule = declared.metadata.get("allowed")
    if rule and not rule.holds(value):
        raise AnasError(f"{declared.name} must be {rule.expected}, but is {value!r}.")
