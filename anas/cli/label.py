import logging
import os
import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from anas.cli.options import AllowHost, AsJson, Exact, Host, OutputFile, Port, file_of
from anas.cli.printing import print_json
from anas.errors import AnasError
from anas.options.matching import EncoderOptions
from anas.options.reading import PairOptions, TwoFileOptions
from anas.tools.installation import require_extra

log = logging.getLogger(__name__)


def label(
    meaning: EncoderOptions,
    texts: TwoFileOptions,
    pairs: PairOptions,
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
    seed: Annotated[int, Option(metavar="N", min=0, help="The seed of all random draws.")] = 0,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    allow_host: AllowHost = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    top: Annotated[int, Option(metavar="N", min=1, help="With a model, the most labels to list.")] = 50,
    output: OutputFile = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """Label the pairs that teach the most on a local page, and review the groups that follow.

    Example: anas label --data tickets.csv --out labels.csv

    Example: anas label --left ours.csv --right supplier.csv --out labels.csv

    Example: anas label runs/mine --data labels.csv
    """
    from anas.data.tables.output import Output

    if model is not None:
        from anas.api.doubts import write_doubts

        if data is None or left or right or out or imports:
            raise AnasError("With a model, anas label takes --data PAIRS, and writes to --output or prints.")
        path = file_of(output)
        counts = write_doubts(model, data, pairs.reading, Output(path, exact, as_json), top, meaning.encoder)
        if path and as_json:
            print_json({"output": str(path), **counts})
        return

    if output:
        raise AnasError("The answers go to --out. --output is for the labels that a model doubts.")
    if data is not None and left is None and right is None:
        files = [(data, texts.text_reading(pairs))]
    elif data is None and left is not None and right is not None:
        files = list(zip((left, right), texts.text_readings(pairs), strict=True))
    else:
        raise AnasError("Give either --data FILE, or both --left FILE and --right FILE.")
    require_extra("serve", needed_by="anas label")

    from anas.api.label import labelling
    from anas.service import server
    from anas.service.labelling.app import create_app

    out = out or Path("labels.csv")
    token = os.environ.get("ANAS_TOKEN", "").strip()
    with (
        server.listen(host, port) as listener,
        labelling(files, out, imports=imports or (), encoder=meaning.encoder, seed=seed) as session,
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
