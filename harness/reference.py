"""The manual's page of options, made from the code. To renew it: python -m harness.reference"""

import inspect
import re

from typer.main import get_command

import anas
from anas.cli import app
from harness.manual import DOCS

PAGE = DOCS / "options.md"


def page():
    lines = [
        "# Every option",
        "",
        "This page is generated from the code by `python -m harness.reference`.",
        "",
    ]
    for name, command in get_command(app).commands.items():
        lines += [f"## anas {name}", "", _first_paragraph(command.help), ""]
        lines += ["| Option | Default | Meaning |", "|---|---|---|", *map(_row, command.params), ""]
    lines += ["## Python", ""]
    for name in anas.__all__:
        # The options that a function shares with its command are listed above.
        text = inspect.getdoc(getattr(anas, name)).partition("\n\nKeyword Args:")[0]
        lines += [f"### anas.{name}", "", "```text", text, "```", ""]
    return "\n".join(lines)


def _first_paragraph(text):
    return " ".join(inspect.cleandoc(text or "").partition("\n\n")[0].split())


def _row(option):
    names = [*option.opts, *option.secondary_opts] if option.param_type_name == "option" else [option.metavar]
    shown = getattr(option, "show_default", None)
    default = shown if isinstance(shown, str) else "" if option.default in (None, False) else option.default
    cells = [
        ", ".join(f"`{each}`" for each in names),
        "required" if option.required else default,
        option.help,
    ]
    return (
        "| "
        + " | ".join(re.sub(r"([|<*])", r"\\\1", str(cell or "")) if cell != 0 else "0" for cell in cells)
        + " |"
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
