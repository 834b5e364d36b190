"""From a run folder to its report."""

import json
from pathlib import Path
from typing import Any

from anas.data.destinations import check_destination
from anas.data.tables.overwriting import replacing_output
from anas.errors import AnasError
from anas.families.config import from_reported
from anas.report.published import is_quora
from anas.runs.folder import RunFolder
from anas.runs.journal import Journal
from anas.search.standings import Standings
from anas.tools.files import replacing


def write_report(run: RunFolder, output: Path | None = None) -> Path:
    """It only reads the run, which may be going on meanwhile."""
    from anas.report.page import Story, render

    settings = run.read_settings()
    if not settings:
        raise AnasError(f"{run.path} is not a run folder: it has no {run.settings.name}.")
    if output:
        check_destination(output)
    journal = Journal(run.journal)
    summary = run.read_summary() if journal.ended else None
    leaders = Standings(journal).leaders()
    if summary:
        leaders = [trial for trial in leaders if trial.candidate == from_reported(summary["best"])]
    story = Story(
        run=run.path.resolve().name,
        settings=settings
        | {"read": [_without_folders(line, settings["given"]) for line in settings["read"]]},
        space=_read(run.space) or {},
        settled=journal.settled,
        elapsed=journal.elapsed,
        winner=next(iter(leaders), None),
        summary=summary,
        answers=run.read_answers(),
        on_quora=is_quora(settings),
    )
    with replacing_output(output) if output else replacing(run.report) as scratch:
        scratch.write_text(render(story), encoding="utf-8", errors="replace")
    return output or run.report


def _without_folders(line: str, given: dict[str, Any]) -> str:
    """A report is passed on, and a file's whole path would tell of its owner's machine."""
    for path in filter(None, (given.get(part) for part in ("data", "validation", "test"))):
        if line.startswith(f"{path}: "):
            return Path(path).name + line.removeprefix(path)
    return line


def _read(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.exists() else None
    except ValueError as error:
        raise AnasError(f"{path} is damaged: {error}.") from None
