"""The README's examples and the notebooks work as they are written."""

import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from typer.main import get_command

from anas.cli import app
from anas.data.demo import demo_rows

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text(encoding="utf-8")


def test_every_command_has_an_example_and_a_place_in_the_reference():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for name, command in get_command(app).commands.items():
        assert f"Example: anas {name} " in command.help
        [row] = [line for line in reference.splitlines() if line.startswith(f"| `anas {name}")]
        options = {option for each in command.params for option in each.opts if option.startswith("--")}
        shared = reference[reference.index("## Shared options") :]
        assert not {option for option in options if f"`{option}" not in row + shared and option not in row}


def test_the_benchmark_tables_are_those_of_the_result_files():
    subprocess.run([sys.executable, "-m", "benchmarks.tables", "--check"], cwd=ROOT, check=True)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(
            r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
        ):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8").lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings], (
                    page.name
                )


@pytest.mark.slow
def test_the_readmes_examples(tmp_path):
    rows = demo_rows(600)
    for name, table in {
        "pairs.csv": [("text1", "text2", "label"), *rows],
        "new-pairs.csv": [("text1", "text2"), *(row[:2] for row in rows[:20])],
        "tickets.csv": [("id", "text"), *enumerate(row[0] for row in rows)],
    }.items():
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(table)
    commands = [shlex.split(line, comments=True) for line in re.findall(r"^    anas (.*)", README, re.M)]
    snippets = re.findall(r"```python\n(.*?)```", README, re.S)
    assert len(commands) >= 5 and snippets
    for arguments in commands:
        brief = ["--time", "none", "--candidates", "1", "--epochs", "2"] * (arguments[0] == "search")
        subprocess.run([sys.executable, "-m", "anas", *arguments, *brief], cwd=tmp_path, check=True)
    for code in snippets:
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert "The paper&#39;s network" in (tmp_path / "runs/mine/report.html").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert notebook.cells[-1].outputs[-1].output_type == "execute_result"
