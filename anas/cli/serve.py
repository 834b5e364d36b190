import logging
import os
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from anas.cli.options import AllowHost, AsJson, Host, Port
from anas.cli.printing import print_json
from anas.errors import AnasError
from anas.tools.installation import require_extra

log = logging.getLogger(__name__)


def serve(
    model: Annotated[
        Path | None,
        Argument(metavar="MODEL", help="A model folder or a run folder; or an index, to serve it alone."),
    ] = None,
    index: Annotated[
        Path | None, Option(metavar="DIR", help="An index from `anas index`, to answer /query.")
    ] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    allow_host: AllowHost = None,
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Processes for /query under load. Default: one a core, up to 4."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score pairs and answer queries over HTTP, with a page on which to try two questions.

    Example: anas serve runs/quora --index tickets.index

    Example: anas serve tickets.index
    """
    require_extra("serve", needed_by="anas serve")

    from anas.index.archive import is_index
    from anas.service import server
    from anas.service.app import create_app

    if model is not None and index is None and is_index(model):
        model, index = None, model
    if model is None and index is None:
        raise AnasError("Name a model or an index to serve.")
    token = os.environ.get("ANAS_TOKEN", "").strip() or None
    with server.listen(host, port) as listener:
        app = create_app(model, index, server.allowed_hosts(listener, host, allow_host or ()), token, workers)
        url = server.url_of(listener)
        if as_json:
            print_json({"url": url})
            sys.stdout.flush()
        log.info(f"Serving {model or index} at {url} until Ctrl-C.")
        server.run(app, listener, has_token=token is not None)
