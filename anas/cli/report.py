from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.options import AsJson
from anas.cli.printing import print_json


def report(
    run: Annotated[Path, Argument(metavar="RUN", help="A run folder, finished or not.")],
    output: Annotated[
        Path | None, Option(metavar="FILE", help="Where to write it.", show_default="RUN/report.html")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write a run's figures, charts and mistakes as one page that works offline.

    Example: anas report runs/first
    """
    from anas.report.writing import write_report
    from anas.runs.folder import RunFolder

    path = write_report(RunFolder(run), output)
    if as_json:
        print_json({"report": str(path)})
    else:
        print(path)
