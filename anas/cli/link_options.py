"""Options that say which texts are known to be duplicates."""

from typing import Annotated

from typer import Option

_PANEL = "Known duplicates"

Link = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN",
        help="The ids of a ticket's duplicates, in every column of that name. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]
Group = Annotated[
    str | None, Option(metavar="COLUMN", help="A value that duplicates share.", rich_help_panel=_PANEL)
]
Links = Annotated[
    str | None,
    Option(metavar="FILE", help="A table of ids and the ids of their duplicates.", rich_help_panel=_PANEL),
]
LinkType = Annotated[
    str | None,
    Option(
        metavar="TYPE", help="In --links, the type of link that marks a duplicate.", rich_help_panel=_PANEL
    ),
]
AllPositive = Annotated[
    bool,
    Option("--all-positive", help="Every pair is a duplicate; anas adds the others.", rich_help_panel=_PANEL),
]
