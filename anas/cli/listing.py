"""Matches for a person to read: as CSV, one long ticket would fill the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from anas.data.tables.output import Output, Rows


class MatchListing(Output):
    def write(self, names: list[str], rows: Rows) -> None:
        figures = [name for name in ("score", "probability") if name in names]
        table = Table(*figures, "id", box=None, pad_edge=False, expand=True)
        table.add_column("text", no_wrap=True, ratio=1)
        for row in rows:
            match = dict(zip(names, row, strict=True))
            shares = (f"{float(match[name]):.2f}" for name in figures)
            table.add_row(*shares, _one_line(match["match_id"]), _one_line(match["match_text"]))
        if table.rows:
            Console().print(table)


def _one_line(text: str) -> Text:
    """With neither markup nor control characters, which would act on the terminal."""
    return Text(" ".join("".join(each if each.isprintable() else " " for each in text).split()))
