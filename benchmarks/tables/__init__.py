"""The tables of the manual, made from the result files. To bring its pages up to date:

python -m benchmarks.tables
"""

import re
from pathlib import Path

from benchmarks.tables import accuracy, headline, labelling, matching, origins, searching, speed, suite

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TABLES = {
    table.__name__: table
    for module in (accuracy, headline, labelling, matching, origins, searching, speed, suite)
    for table in module.TABLES
}


def filled(page):
    """A table is a function that yields its header and its rows. It follows a comment with its name."""

    def table(marker):
        header, *rows = TABLES[marker[1]]()
        lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)]
        return f"<!-- table: {marker[1]} -->\n\n" + "\n".join(lines) + "\n"

    return re.sub(r"<!-- table: (\w+) -->\n(?:\n(?:\|.*\n)+)?", table, page)
