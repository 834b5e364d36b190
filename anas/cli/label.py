import logging
import os
import sys
import webbrowser
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from anas.cli.collection_options import Delimiter, Encoder, Encoding, Exact, IdColumn, OutputFile, TextColumn
from anas.cli.options import AsJson, Columns, Positive, PositiveAt
from anas.cli.printing import print_json
from anas.errors import AnasError

log = logging.getLogger(__name__)

_PAGE, _DOUBTS = "The page", "With a model"
_OneFile = Annotated[
    str | None,
    Option(metavar="COLUMN", help="As --text or --id, for one file.", rich_help_panel="Reading texts"),
]


def label(
    model: Annotated[
        Path | None,
        Argument(
            metavar="MODEL", help="With a model, list the labels of the pair file --data that it doubts."
        ),
    ] = None,
    data: Annotated[str | None, Option(metavar="FILE", help="The texts, one a row.")] = None,
    left: Annotated[str | None, Option(metavar="FILE", help="In place of --data: one of two files.")] = None,
    right: Annotated[str | None, Option(metavar="FILE", help="The other one.")] = None,
    out: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The pair file for the answers, to start or go on with. Default: labels.csv."
        ),
    ] = None,
    imports: Annotated[
        list[str] | None,
        Option("--import", metavar="FILE", help="A pair file of earlier labels. May be repeated."),
    ] = None,
    encoder: Encoder = "auto",
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed of all random draws.")] = 0,
    host: Annotated[
        str,
        Option(
            metavar="ADDRESS",
            help="Where to listen; 0.0.0.0 is open to other machines.",
            rich_help_panel=_PAGE,
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int,
        Option(metavar="N", min=0, max=65535, help="The port; 0 takes a free one.", rich_help_panel=_PAGE),
    ] = 8000,
    allow_host: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A further host name to answer to.", rich_help_panel=_PAGE),
    ] = None,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the page's address.", rich_help_panel=_PAGE)
    ] = False,
    top: Annotated[
        int, Option(metavar="N", min=1, help="The most labels to list.", rich_help_panel=_DOUBTS)
    ] = 50,
    output: OutputFile = None,
    exact: Exact = False,
    text: TextColumn = None,
    id: IdColumn = None,
    left_text: _OneFile = None,
    left_id: _OneFile = None,
    right_text: _OneFile = None,
    right_id: _OneFile = None,
    columns: Columns = None,
    positive: Positive = None,
    positive_at: PositiveAt = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Label the pairs that teach the most on a local page, and review the groups that follow.

    Example: anas label --data tickets.csv --out labels.csv

    Example: anas label --left ours.csv --right supplier.csv --out labels.csv

    Example: anas label runs/mine --data labels.csv
    """
    from anas.data.options import ReadOptions
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    if model is not None:
        from anas.api.doubts import write_doubts

        if data is None or left or right or out or imports:
            raise AnasError("With a model, anas label takes --data PAIRS, and writes to --output or prints.")
        path = None if output == Path("-") else output
        reading = ReadOptions(columns, positive, positive_at, encoding, delimiter)
        counts = write_doubts(model, data, reading, Output(path, exact, as_json), top, encoder)
        if path and as_json:
            print_json({"output": str(path), **counts})
        return

    if output:
        raise AnasError("The answers go to --out. --output is for the labels that a model doubts.")
    if data is not None and left is None and right is None:
        sides: list[tuple[str, str | list[str] | None, str | None]] = [(data, text, id)]
    elif data is None and left is not None and right is not None:
        sides = [(left, left_text or text, left_id or id), (right, right_text or text, right_id or id)]
    else:
        raise AnasError("Give either --data FILE, or both --left FILE and --right FILE.")
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise AnasError(
            'anas label needs FastAPI and uvicorn. In your clone of anas, run: pip install ".[serve]"'
        )

    from anas.api.label import labelling
    from anas.service import server
    from anas.service.labelling.app import create_app

    files = [(name, TextOptions(text, id, encoding, delimiter)) for name, text, id in sides]
    out, token = out or Path("labels.csv"), os.environ.get("ANAS_TOKEN", "").strip()
    with (
        server.listen(host, port) as listener,
        labelling(files, out, imports=imports or (), encoder=encoder, seed=seed) as session,
    ):
        app = create_app(session, server.allowed_hosts(listener, host, allow_host or ()), token, exact=exact)
        url = server.url_of(listener)
        if as_json:
            print_json({"url": url, "out": str(out)})
            sys.stdout.flush()
        log.info(
            f"Label at {url} until Ctrl-C. Each answer is saved to {out}; then run: anas search --data {out}"
        )
        if not no_browser:
            # Some browsers do not return until they are closed.
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run(app, listener, has_token=bool(token))
