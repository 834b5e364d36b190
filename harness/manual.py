"""The examples of the manual's pages."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def read_page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def save_examples(name, folder):
    """Write the files that a page says to save, and return their paths."""
    files = dict(re.findall(r"Save this as `(.+?)`:\n\n```python\n(.*?)```", read_page(name), re.S))
    for file, code in files.items():
        (folder / file).write_text(code, encoding="utf-8")
    return [folder / file for file in files]
