"""A user's own families and strategy, as classes or from a Python file."""

import runpy
from collections.abc import Iterable, Sequence
from inspect import isabstract
from pathlib import Path
from typing import Any, NamedTuple

from anas.errors import AnasError
from anas.families.base import Family
from anas.families.registry import Families
from anas.search.strategies import Strategy, strategy_named

_MODULE = "anas_plugin"


class Plugins(NamedTuple):
    families: list[type[Family]]
    strategies: list[type[Strategy]]


class Parts(NamedTuple):
    families: Families
    only: tuple[str, ...]
    """The families that were asked for by name."""
    strategy: type[Strategy]


def choose_parts(families: Any, strategy: Any, plugin_files: Sequence[Path], *, default: str) -> Parts:
    """From the arguments of `anas.search`. A plugin's strategy takes the place of the `default` one."""
    plugins = load_plugins(plugin_files)
    asked: Sequence[Any] = [families] if isinstance(families, type | Family) else families or ()
    if isinstance(asked, str):
        asked = [name.strip() for name in asked.split(",")]
    classes = [each for each in asked if not isinstance(each, str)]
    for each in classes:
        _check_class(each, Family, "families")
    known = Families([*plugins.families, *classes])
    if strategy is None and len(plugins.strategies) > 1:
        names = ", ".join(each.name for each in plugins.strategies)
        raise AnasError(f"the plugins define several strategies. Choose one with --strategy: {names}.")
    strategy = strategy or next(iter(plugins.strategies), default)
    if isinstance(strategy, str):
        strategy = strategy_named(strategy, plugins.strategies)
    _check_class(strategy, Strategy, "strategy")
    return Parts(known, tuple(each if isinstance(each, str) else each.name for each in asked), strategy)


def _check_class(given: object, base: type, argument: str) -> None:
    if not (isinstance(given, type) and issubclass(given, base)) or isabstract(given):
        raise AnasError(
            f"{argument} takes a name or a complete subclass of anas.{base.__name__}, "
            f"the class itself and no instance, but got {given!r}."
        )


def load_plugins(paths: Iterable[Path]) -> Plugins:
    """Run each file, and take the named families and the strategies that it defines."""
    found = Plugins([], [])
    for path in paths:
        if not path.is_file():
            raise AnasError(f"{path}: no such file. --plugin takes a Python file.")
        try:
            values = runpy.run_path(str(path), run_name=_MODULE).values()
        except Exception as error:
            raise AnasError(f"{path} cannot be run: {type(error).__name__}: {error}") from error
        own = [each for each in values if isinstance(each, type) and each.__module__ == _MODULE]
        families = [each for each in own if issubclass(each, Family) and "name" in vars(each)]
        strategies = [each for each in own if issubclass(each, Strategy) and not isabstract(each)]
        if not families and not strategies:
            raise AnasError(
                f"{path} defines no anas.Family with a name, and no anas.Strategy with a choose method."
            )
        found.families.extend(families)
        found.strategies.extend(strategies)
    return found
