import logging
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from anas.cli.collection_options import (
    Cluster,
    Delimiter,
    Encoder,
    Encoding,
    Exact,
    IdColumn,
    IgnoreNumbers,
    Labels,
    OptionalModel,
    OutputFile,
    Reasons,
    Same,
    TextColumn,
    file_of,
)
from anas.cli.options import AsJson
from anas.cli.printing import expectation, print_json
from anas.tools.wording import counted

log = logging.getLogger(__name__)

SAMPLE_CHARACTERS = 100
_PEOPLE = "Working with people"


def dedupe(
    data: Annotated[str, Option(metavar="FILE", help="One text a row; - for standard input.")],
    model: OptionalModel = None,
    output: OutputFile = None,
    merged: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the clean table: one row for each group, with its best values."),
    ] = None,
    threshold: Annotated[
        float | None,
        Option(metavar="P", help="The lowest probability of a duplicate. Default: 0.5."),
    ] = None,
    encoder: Encoder = "auto",
    ignore_numbers: IgnoreNumbers = False,
    same: Same = None,
    labels: Labels = None,
    reasons: Reasons = None,
    review: Annotated[
        bool,
        Option(
            "--review",
            help="Write only the groups of two or more, members together.",
            rich_help_panel=_PEOPLE,
        ),
    ] = False,
    order: Annotated[
        Literal["largest", "uncertain"] | None,
        Option(help="Which groups come first in a review. Default: largest.", rich_help_panel=_PEOPLE),
    ] = None,
    keep: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="Represent a group by its lowest number or earliest date; max:COLUMN for the other end.",
            rich_help_panel=_PEOPLE,
        ),
    ] = None,
    known: Annotated[
        str | None,
        Option(
            metavar="FILE",
            help="Pairs of ids that are duplicates. They are joined, and suggest a threshold.",
            rich_help_panel=_PEOPLE,
        ),
    ] = None,
    rejected: Annotated[
        str | None,
        Option(metavar="FILE", help="Pairs of ids that must not share a group.", rich_help_panel=_PEOPLE),
    ] = None,
    previous: Annotated[
        str | None,
        Option(
            metavar="FILE", help="An earlier output, whose rows keep their groups.", rich_help_panel=_PEOPLE
        ),
    ] = None,
    cluster: Cluster = None,
    exact: Exact = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    delimiter: Delimiter = None,
    as_json: AsJson = False,
) -> None:
    """Find the duplicates among the rows of a file, and add group, duplicate_of, score and reason to each.

    Example: anas dedupe runs/quora --data questions.csv --output groups.csv

    Example: anas dedupe --data tickets.csv --text Summary+Description --id "Issue key"

    Example: anas dedupe --data customers.csv --merged clean.csv
    """
    from anas.api.dedupe import DedupeOptions, dedupe_table
    from anas.data.tables.output import Output
    from anas.data.texts import TextOptions

    options = DedupeOptions(
        model=model,
        labels=labels,
        cluster=cluster,
        remember=True,
        reasons=reasons,
        threshold=threshold,
        encoder=encoder,
        ignore_numbers=ignore_numbers,
        review=review,
        order=order,
        keep=keep,
        known=known,
        rejected=rejected,
        previous=previous,
    )
    reading = TextOptions(text_column, id_column, encoding, delimiter, same or ())
    path = file_of(output)
    merged_path = file_of(merged)
    # Who asks for the clean table alone does not want every row in the terminal.
    rows = Output(path, exact, as_json) if output or not merged else None
    clean = Output(merged_path, exact, as_json, "--merged") if merged else None
    summary = dedupe_table(data, reading, rows, options, clean)
    if as_json and all(each.path for each in (rows, clean) if each):
        files = {name: str(each) for name, each in {"output": path, "merged": merged_path}.items() if each}
        return print_json(files | summary)
    _show_thresholds(summary)
    _show_samples(summary)
    if path:
        written = counted(summary["written"], "row")
        log.info(f"Wrote {written} to {path}; {summary['duplicates']:,} repeat another row.")
    if merged_path:
        written = counted(summary["groups"], "merged row")
        log.info(
            f"Wrote {written} to {merged_path}. Rows that list conflicts: {summary['with_conflicts']:,}."
        )
    log.info(expectation(summary))


def _show_thresholds(summary: dict[str, Any]) -> None:
    judged = summary["thresholds"][0]["recall"] is not None
    log.info("Threshold  Rows removed" + "  Precision  Recall" * judged)
    for trial in summary["thresholds"]:
        chosen = trial["threshold"] == summary["threshold"]
        precision = "-" if trial["precision"] is None else f"{trial['precision']:.0%}"
        figures = f"  {precision:>9}  {trial['recall']:>6.0%}" if judged else ""
        log.info(f"{trial['threshold']:>9.2f}  {trial['duplicates']:>12,}{figures}{'  (chosen)' * chosen}")
    if (suggested := summary["suggested_threshold"]) is not None:
        log.info(f"The known duplicates suggest --threshold {suggested:g}.")


def _show_samples(summary: dict[str, Any]) -> None:
    from anas.cli.listing import printable

    if summary["samples"]:
        log.info("Pairs on both sides of the threshold:")
    for sample in summary["samples"]:
        one, other = (printable(text)[:SAMPLE_CHARACTERS] for text in sample["texts"])
        log.info(f"  {sample['score']:.3f}  {one}\n         {other}")
