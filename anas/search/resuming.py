"""Whether a stored run may carry on under the present settings."""

import math
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.tools.clock import format_duration

_DIGESTS = {
    "data": "the pairs, their labels or their split differ",
    "embeddings": "the word vectors differ",
    "encoder": "the sentence encoder differs",
    "from": "the model to go on from differs",
    "final": "only one of the two learns the test pairs",
}


def check_resumable(path: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    if stored.get("command") != "search":
        raise AnasError(f"{path} is not the run of a search, so there is nothing to resume.")
    differences = [_difference(name, stored.get(name), now) for name, now in wanted.items()]
    if any(differences):
        raise AnasError(
            f"{path} cannot be resumed with other data or settings: {'; '.join(filter(None, differences))}."
        )


def check_time(path: Path, before: float, now: float) -> None:
    if now < before or math.isinf(now) != math.isinf(before):
        longer = "" if math.isinf(before) else ", or a longer"
        raise AnasError(
            f"{path} cannot be resumed with --time {format_duration(now)}: it was given "
            f"--time {format_duration(before)}. Give the same{longer} time."
        )


def _difference(name: str, before: Any, now: Any) -> str | None:
    if before == now:
        return None
    option = f"--{name.replace('_', '-')}"
    if name in _DIGESTS:
        return f"{_DIGESTS[name]} ({option})"
    if name == "space":
        return _space_difference(before, now)
    return f"{option} was {before} and is {now}"


def _space_difference(before: dict[str, Any], now: dict[str, Any]) -> str:
    if before["base"] != now["base"]:
        return f"--space was built on {before['base']} and is on {now['base']}"
    old, new = ([name for name in each if name != "base"] for each in (before, now))
    if set(old) != set(new):
        return f"--families was {','.join(old)} and is {','.join(new)}"
    changed = (
        name
        for family in new
        for name in before[family] | now[family]
        if before[family].get(name) != now[family].get(name)
    )
    return f"--space differs in {', '.join(dict.fromkeys(changed))}"
