"""Turns the groups of `anas.options` into the options of a Typer command."""

import inspect
from collections.abc import Callable
from dataclasses import Field, fields, is_dataclass
from functools import wraps
from typing import Annotated, Any

from typer import Option

from anas.options.declaring import Declaration, declared_options


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Replace each parameter that is a group of options by the options in it.

    The command receives the groups. An option that two of them share is one flag, and fills both.
    """
    own = {}
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        else:
            own[name] = parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
    parameters = dict(own)
    for group in groups.values():
        for declared, declaration, heading in declared_options(group):
            parameters[declared.name] = _parameter(declared, declaration, heading)

    @wraps(command)
    def run(**values: Any) -> None:
        arguments = {name: values[name] for name in own}
        for name, group in groups.items():
            arguments[name] = _filled(group, values)
        command(**arguments)

    vars(run)["__signature__"] = inspect.Signature(list(parameters.values()))
    run.__annotations__ = {name: parameter.annotation for name, parameter in parameters.items()}
    return run


def _filled(group: Any, values: dict[str, Any]) -> Any:
    return group(**{declared.name: values[declared.name] for declared in fields(group)})


def _parameter(declared: Field[Any], declaration: Declaration, heading: str | None) -> inspect.Parameter:
    flag = declaration.flag or "--" + declared.name.replace("_", "-")
    kind = declaration.parsed_as or declared.type
    # A switch that is off by default needs no flag to turn it off.
    if kind in (bool, bool | None) and declared.default is not False:
        flag = f"{flag}/--no-{flag.removeprefix('--')}"
    typer_option = Option(
        flag,
        help=declaration.help,
        metavar=declaration.metavar,
        min=declaration.minimum,
        max=declaration.maximum,
        show_default=declaration.shown_default or True,
        rich_help_panel=heading,
    )
    return inspect.Parameter(
        declared.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=declared.default,
        annotation=Annotated[kind, typer_option],
    )
