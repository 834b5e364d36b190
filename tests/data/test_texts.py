import tracemalloc

import pandas as pd
import pytest

from anas import AnasError
from anas.data.options import TextOptions
from anas.data.tables import spool
from anas.data.texts import read_texts

LINES = ["How do I learn Go, fast?", "Why is the sky blue?", "Well, what is love, really?", "Who are you?"]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "texts").write_text(content, encoding="utf-8")
        return read_texts(tmp_path / "texts", TextOptions(**options))

    return read


def test_a_trackers_columns_are_found(read):
    found = read(
        "Summary,Issue id,Issue key,Status,Description\nSlow,10,A-1,Open,It hangs\nn/a,11,A-2,Done,\n"
    )
    assert (found.ids, found.texts) == (["A-1", "A-2"], ["Slow It hangs", "n/a"])


def test_columns_by_option(read):
    found = read("Nr;Betreff;Inhalt\n007;Druck;geht nicht\n008;Mail;kommt nicht\n", text="betreff+3", id="Nr")
    assert (found.ids, found.texts) == (["007", "008"], ["Druck geht nicht", "Mail kommt nicht"])


@pytest.mark.parametrize("header", ["", "question\n"])
@pytest.mark.parametrize("lines", [LINES, LINES[::-1], LINES[1::2], [*LINES[:3], "One, two", "Three, four"]])
def test_one_text_a_line(read, header, lines):
    found = read(header + "\n".join(lines))
    assert (found.texts, found.ids[:2], found.id_column) == (lines, ["1", "2"], None)


def test_a_named_position_shows_that_lines_are_records(read):
    assert read("1,Why is it so?\n2\n3,Who are you?\n", text="2").texts == [
        "Why is it so?",
        "",
        "Who are you?",
    ]


def test_rows_without_usable_text_are_kept_and_counted(read):
    found = read("id,text\n1,first text\n2,\n3,cut, in two\n4\n5,last text\n")
    assert found.texts == ["first text", "", "", "", "last text"]
    assert found.cells[2] == ["3", "cut", " in two"] and found.unusable.counts.total() == 3


def test_the_other_columns_of_a_large_table_wait_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "BYTES_IN_MEMORY", 1000)
    rows = [[str(n), f"ticket {n}", f"{n} " * 400] for n in range(10_000)]
    (tmp_path / "wide.csv").write_text(
        "".join(f"{','.join(row)}\n" for row in [["id", "text", "log"], *rows])
    )
    tracemalloc.start()
    found = read_texts(tmp_path / "wide.csv", TextOptions())
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert held < (tmp_path / "wide.csv").stat().st_size / 4
    assert found.cells[7777] == rows[7777] and list(found.cells) == rows


def test_ids_keep_their_type():
    found = read_texts(pd.DataFrame({"id": [7, 8], "said": LINES[:2]}), TextOptions())
    assert (found.ids, found.texts, found.id_cell(1).value) == (["7", "8"], LINES[:2], 8)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("id,text\n", {}, "only a header"),
        ("id,text\n1,\n2,\n", {}, "no usable text"),
        ("id,text\n1,a\n", {"text": "body"}, 'no column "body"'),
        ("id,text\n1,a\n", {"id": "id+text"}, "one column"),
        ("id,q1,q2\n1,Why is it so?,How can that be?\n", {"prose_only": True}, "Choose with --text"),
    ],
)
def test_refusals_name_the_cause(read, content, options, message):
    with pytest.raises(AnasError, match=message):
        read(content, **options)


@pytest.mark.parametrize("size", [2_000_000, 10_500_000])
@pytest.mark.parametrize(
    "phrase", ["one, two, three ", "a long line " * 40 + "with a comma,\n"], ids=["line", "lines"]
)
@pytest.mark.parametrize("others", [0, 20])
def test_a_huge_quoted_cell_is_refused_as_a_cell(read, size, phrase, others):
    with pytest.raises(AnasError, match=r"line 2: .*field.* 1,000,000"):
        read(f'id,text\n1,"{phrase * (size // len(phrase))}"\n' + "2,short text\n" * others)


@pytest.mark.parametrize(
    "form",
    ["{0}\n---\n{1}\n==========\n{2}\n", "```csv\n{0}\n{1}\n{2}\n```\n", "~~~\n{0}\n- - -\n{1}\n{2}\n~~~"],
)
@pytest.mark.parametrize(
    "lines",
    [
        LINES[:3],
        ["id;text", "1;Why is the sky blue?", '2;"It prints\n---\n```\nand stops"'],
        ["[", '{"id": 1, "text": "Why is the sky blue?"},', '{"id": 2, "text": "---"}]'],
        [f'{{"id": {number}, "text": "Who are you?"}}' for number in range(3)],
    ],
)
def test_lines_of_dashes_and_fences_are_no_rows(read, form, lines):
    clean = read("\n".join(lines))
    found = read(form.format(*lines))
    assert (found.ids, found.texts) == (clean.ids, clean.texts) and len(found.ids) > 1


def test_other_signs_are_texts(read):
    assert read("id,text\n1,---\n2,???\n").texts == ["---", "???"]


@pytest.mark.parametrize("texts", [["😀", "🚗"], ["👨‍👩‍👧 ok", "👍🏽"], ["éèêë àâä", "öüßçñ"]])
def test_a_short_file_of_emoji_or_accents_is_utf_8(read, texts):
    assert read("\n".join(["text", *texts])).texts == texts
