"""Matches for a person to read: as CSV, one long ticket would fill the terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from anas.data.tables.output import Output, Rows


class MatchListing(Output):
    def write(self, names: list[str], rows: Rows) -> None:
        figures = [name for name in ("score", "probability") if name in names]
        labels = ["match_id", *(["match_group"] if "match_group" in names else [])]
        table = Table(
            *figures, *(name.removeprefix("match_") for name in labels), box=None, pad_edge=False, expand=True
        )
        table.add_column("text", no_wrap=True, ratio=1)
        for row in rows:
            match = dict(zip(names, row, strict=True))
            if match.get("has_match") == "0":
                continue
            shares = (f"{float(match[name]):.2f}" for name in figures)
            table.add_row(*shares, *(Text(printable(match[name])) for name in (*labels, "match_text")))
            if match["reason"]:
                table.add_row(*[""] * (len(figures) + len(labels)), Text(printable(match["reason"]), "dim"))
        if table.rows:
            Console().print(table)


def printable(text: str) -> str:
    """On one line, with no control characters, which would act on the terminal."""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())
