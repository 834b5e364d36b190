import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from anas.cli.options import AsJson, Exact, OptionalModel, OutputFile, file_of
from anas.cli.printing import expectation, print_json
from anas.options.matching import DedupeOptions
from anas.options.reading import FileOptions
from anas.tools.wording import counted

log = logging.getLogger(__name__)

SAMPLE_CHARACTERS = 100


def dedupe(
    data: Annotated[str, Option(metavar="FILE", help="One text a row; - for standard input.")],
    options: DedupeOptions,
    file: FileOptions,
    model: OptionalModel = None,
    output: OutputFile = None,
    merged: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the clean table: one row for each group, with its best values."),
    ] = None,
    exact: Exact = False,
    as_json: AsJson = False,
) -> None:
    """Find the duplicates among the rows of a file, and add group, duplicate_of, score and reason to each.

    Example: anas dedupe runs/quora --data questions.csv --output groups.csv

    Example: anas dedupe --data tickets.csv --text Summary+Description --id "Issue key"

    Example: anas dedupe --data customers.csv --merged clean.csv
    """
    from anas.api.dedupe import dedupe_file
    from anas.data.tables.output import Output

    path = file_of(output)
    merged_path = file_of(merged)
    # With the clean table alone, the table of all rows is not printed.
    rows = Output(path, exact, as_json) if output or not merged else None
    clean = Output(merged_path, exact, as_json, "--merged") if merged else None
    summary = dedupe_file(data, options.text_reading(file), model, options, output=rows, merged=clean)
    prints_a_table = any(table and not table.path for table in (rows, clean))
    if as_json and not prints_a_table:
        files = {"output": path, "merged": merged_path}
        print_json({name: str(written) for name, written in files.items() if written} | summary)
        return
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
    has_known_pairs = summary["thresholds"][0]["recall"] is not None
    log.info("Threshold  Rows removed  Precision  Recall" if has_known_pairs else "Threshold  Rows removed")
    for trial in summary["thresholds"]:
        line = f"{trial['threshold']:>9.2f}  {trial['duplicates']:>12,}"
        if has_known_pairs:
            precision = "-" if trial["precision"] is None else f"{trial['precision']:.0%}"
            line += f"  {precision:>9}  {trial['recall']:>6.0%}"
        if trial["threshold"] == summary["threshold"]:
            line += "  (chosen)"
        log.info(line)
    if summary["suggested_threshold"] is not None:
        log.info(f"The known duplicates suggest --threshold {summary['suggested_threshold']:g}.")


def _show_samples(summary: dict[str, Any]) -> None:
    from anas.cli.listing import printable

    if summary["samples"]:
        log.info("Pairs on both sides of the threshold:")
    for sample in summary["samples"]:
        one, other = (printable(text)[:SAMPLE_CHARACTERS] for text in sample["texts"])
        log.info(f"  {sample['score']:.3f}  {one}\n         {other}")
