import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

from anas.cli.options import AsJson, PairFile
from anas.cli.outcome import print_outcome
from anas.options.learning import SearchOptions


def search(data: PairFile, options: SearchOptions, as_json: AsJson = False) -> None:
    """Search for the best model for your pairs, and save it.

    Example: anas search --data pairs.csv --time 10m --out runs/first

    Example: anas search --data faq.csv --text question --group intent --time 10m
    """
    # Both signals stop it as Ctrl-C does. SIGINT is set too, since a script's background jobs ignore it.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    from anas.api.search import search
    from anas.runs.folder import RunFolder

    run = RunFolder.choose(Path(options.out) if options.out else None, resume=options.resume)
    try:
        result = search(data, **vars(replace(options, out=run.path)))
    except (KeyboardInterrupt, OSError):
        if run.journal.exists():
            print(f"To carry on:\n  {_resuming_command(options, run.path)}", file=sys.stderr)
        raise
    print_outcome(result.summary, as_json)


def _resuming_command(options: SearchOptions, run: Path) -> str:
    words = ["anas", *sys.argv[1:]]
    if not options.out:
        words += ["--out", str(run)]
    if not options.resume:
        words.append("--resume")
    return shlex.join(words)
