"""An index loses no text by mistake."""

import json
from pathlib import Path

import pytest

from anas import AnasError, Index
from anas.cli import main
from tests.samples import sentences

JANUARY = ["The login page is blank", "Export to PDF is slow"]
FEBRUARY = ["Invoices show the wrong tax rate", "Printing hangs"]
TEXTS = sentences(40)
LAYOUTS = {
    "id first": ("id,text", "{id},{text}"),
    "id last": ("text,id", "{text},{id}"),
    "more columns": ("id,text,status", "{id},{text},open"),
    "no id": ("text,status", "{text},open"),
}


@pytest.fixture
def index(tmp_path, monkeypatch, capsys):
    """Runs `anas index` on a file's content, and returns its counts or its refusal."""
    monkeypatch.chdir(tmp_path)

    def index(content, *options):
        Path("rows.csv").write_text(content)
        with pytest.raises(SystemExit) as stop:
            main(["index", "--data", "rows.csv", "--out", "index", "--json", *options])
        said = capsys.readouterr()
        return said.err if stop.value.code else json.loads(said.out)

    return index


def table(texts, layout="id first"):
    header, row = LAYOUTS[layout]
    return "\n".join([header, *(row.format(id=id, text=text) for id, text in enumerate(texts, 1)), ""])


def held():
    index = Index("index")
    return list(filter(None, map(index.text_of, range(100))))


@pytest.mark.parametrize("layout", ["id first", "no id"])
@pytest.mark.parametrize("options", [(), ("--sync",)])
def test_another_file_with_the_same_ids_is_refused_until_it_is_forced(index, layout, options):
    index(table(JANUARY, layout))
    assert "--force" in index(table(FEBRUARY), *options)
    assert held() == JANUARY
    assert index(table(FEBRUARY), *options, "--force")["replaced"] == 2
    assert held() == FEBRUARY


def test_edited_tickets_still_update(index):
    index(table(TEXTS))
    edited = ["Written anew", *(f"{text} [solved]" for text in TEXTS[1:])]
    assert index(table(edited))["replaced"] == 40
    assert held() == edited


def test_python_refuses_the_same(tmp_path):
    index = Index.build(tmp_path, [*JANUARY, "A draft"], ids=[1, 2, "T-3"])
    for change in (
        lambda: Index.build(tmp_path, FEBRUARY, ids=[1, 2]),
        lambda: index.add(FEBRUARY, ids=[2, "T-3"]),
        lambda: index.add(FEBRUARY[:1], ids=[1]),
    ):
        with pytest.raises(AnasError, match="force=True"):
            change()
    assert [index.text_of(1), index.text_of(2)] == JANUARY
    index.add(["Printing hangs"], ids=["T-3"])
    index.add(FEBRUARY[:1], ids=[1], force=True)
    assert [index.text_of(1), index.text_of("T-3")] == FEBRUARY


@pytest.mark.parametrize("layout", ["id first", "id last", "more columns"])
@pytest.mark.parametrize("text", ["one, unquoted comma", ""])
def test_a_sync_keeps_a_row_that_it_cannot_use(index, layout, text):
    index(table(TEXTS, layout))
    assert index(table([*TEXTS[:7], text, *TEXTS[8:-1]], layout), "--sync")["removed"] == 1
    assert held() == TEXTS[:-1]


@pytest.mark.parametrize(
    ("layout", "old", "new"), [("no id", TEXTS[7], "one, unquoted comma"), ("id first", "\n8,", "\n,")]
)
def test_a_sync_removes_nothing_where_it_cannot_tell_which_row_is_damaged(index, layout, old, new):
    index(table(TEXTS, layout))
    assert "would remove 1 of" in index(table(TEXTS, layout).replace(old, new), "--sync")
    assert held() == TEXTS


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_sync_removes_nothing_for_a_file_that_was_cut_within_a_row(index, layout):
    index(whole := table(TEXTS, layout))
    assert "would remove" in index(whole[: whole.index(TEXTS[35]) + 20], "--sync")
    assert held() == TEXTS


def test_removing_most_of_an_index_has_to_be_asked_for(index):
    index(table(TEXTS))
    assert "would remove 35 of the index's 40 texts" in index(table(TEXTS[:5]), "--sync")
    assert held() == TEXTS
    assert index(table(TEXTS[:5]), "--sync", "--force")["removed"] == 35
