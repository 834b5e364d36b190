"""The `anas` command. A subcommand imports its part of the API when it runs, to keep start-up quick."""

import io
import sys
from collections.abc import Sequence
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from anas.cli.address_space import guard_imports, is_out_of_room
from anas.cli.baselines import baselines
from anas.cli.benchmark import benchmark
from anas.cli.dedupe import dedupe
from anas.cli.evaluate import evaluate
from anas.cli.export import export
from anas.cli.fetch import fetch
from anas.cli.index import index
from anas.cli.inspect import inspect
from anas.cli.label import label
from anas.cli.link import link
from anas.cli.option_groups import with_option_groups
from anas.cli.pairs import pairs
from anas.cli.predict import predict
from anas.cli.query import query
from anas.cli.report import report
from anas.cli.search import search
from anas.cli.serve import serve
from anas.cli.train import train
from anas.errors import AnasError
from anas.tools.installation import naming_what_to_install
from anas.tools.notices import notices_shown
from anas.version import __version__

BAD_INPUT = 2
NO_MEMORY = "There is not enough memory. Use less data or fewer workers, or give the process more."


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second file or column where one is taken: the first would be dropped in silence."""
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            if option.metavar in ("FILE", "COLUMN") and not option.multiple and given.count(option) > 1:
                raise AnasError(f"{option.opts[0]} takes one {option.metavar.lower()}, and is given twice.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for panel, commands in {
    "Prepare data": (inspect, label, pairs, fetch),
    "Find a model": (search, train),
    "Judge it": (report, evaluate, baselines, benchmark),
    "Use it": (predict, dedupe, link, index, query, serve, export),
}.items():
    for command in commands:
        app.command(cls=_Command, rich_help_panel=panel)(with_option_groups(command))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"anas {__version__}")
        raise typer.Exit


@app.callback()
def _anas(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find a model that tells whether two texts mean the same, and put it to work.

    Example: anas search --data demo
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: 0 on success, 2 on bad input, and, by Typer, 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal's encoding may lack characters that the user's text has.
        sys.stdout.reconfigure(errors="backslashreplace")
    guard_imports()
    try:
        with notices_shown(), naming_what_to_install():
            app(arguments, prog_name="anas")
    except AnasError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse(NO_MEMORY)
    except (ImportError, RuntimeError) as error:
        if not is_out_of_room(error):
            raise
        _refuse(NO_MEMORY)
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))


def _refuse(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
