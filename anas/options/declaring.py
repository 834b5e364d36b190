"""How an option is declared, and how a Python function takes a group of options."""

import inspect
from collections.abc import Callable
from dataclasses import Field, dataclass, field
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Parameters = ParamSpec("Parameters")
Arguments = TypeVar("Arguments")
Returned = TypeVar("Returned")


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """What the help and the command line need to know of an option, beside its name, type and default."""

    help: str
    flag: str | None = None
    """Its spelling on the command line, where that does not follow from its name."""
    metavar: str | None = None
    parsed_as: Any = None
    """Its type on the command line, where Python accepts more."""
    shown_default: str | None = None
    minimum: int | None = None
    maximum: int | None = None


def option(default: Any, help: str, **details: Any) -> Any:
    """Declare a field of a dataclass as an option. `details` are further fields of `Declaration`."""
    return field(default=default, metadata={"declaration": Declaration(help=help, **details)})


def declared_options(group: Any) -> list[tuple[Field[Any], Declaration, str | None]]:
    """List a group's options, its own before the inherited ones, each with the heading of its class."""
    options = []
    for owner in group.__mro__:
        for name in inspect.get_annotations(owner):
            declared = group.__dataclass_fields__[name]
            if "declaration" in declared.metadata:
                options.append((declared, declared.metadata["declaration"], vars(owner).get("heading")))
    return options


def takes(
    arguments: Callable[Parameters, Arguments],
) -> Callable[[Callable[[Arguments], Returned]], Callable[Parameters, Returned]]:
    """Give a function the parameters of a dataclass. The function receives them as one instance of it.

    Type checkers and `help` then see each option with its type, its default and its meaning.
    """

    def decorate(function: Callable[[Arguments], Returned]) -> Callable[Parameters, Returned]:
        @wraps(function)
        def public(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
            return function(arguments(*args, **kwargs))

        returned = inspect.signature(function).return_annotation
        vars(public)["__signature__"] = inspect.signature(arguments).replace(return_annotation=returned)
        lines = [inspect.getdoc(function) or "", "", "Keyword Args:"]
        for declared, declaration, _ in declared_options(arguments):
            lines.append(f"    {declared.name}: {declaration.help}")
        public.__doc__ = "\n".join(lines)
        return public

    return decorate
