import csv
import gzip
import io
import json
import lzma
import os
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from anas.data.pairs import ReadOptions, read_pairs
from anas.data.rows import open_pair_table
from anas.data.tables.cells import to_cells
from anas.data.tables.output import Output
from anas.data.vectors.formats import read_blocks
from anas.errors import AnasError

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("ANAS_TEST_EXAMPLES", "40")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
NAMES = ["question1", "question2", "label"]
AWKWARD = [
    *"\",;|\t\r\n\\ '=#{[é中😀",
    "\r\n",
    '""',
    "n/a",
    "null",
    "007",
    "1",
    "word",
    "Why not?",
    "_x000D_",
]
texts = st.lists(st.sampled_from(AWKWARD), max_size=5).map("".join) | st.text(max_size=8)
tables = st.lists(st.tuples(texts, texts, st.integers(0, 1)), min_size=1, max_size=6).filter(
    # A text column that is empty throughout is refused.
    lambda rows: all(any(row[side].strip() for row in rows) for side in (0, 1))
)
SAMPLES = [path.read_bytes() for path in sorted((Path(__file__).parent / "inputs").glob("[!.]*"))]


def read(path, encoding="utf-8"):
    """A few random characters are no evidence of an encoding, so it is named."""
    pairs = read_pairs(path, ReadOptions(encoding=encoding))
    return list(zip(pairs.left, pairs.right, pairs.labels.tolist(), strict=True))


@seeded
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress, lzma.compress]),
)
def test_delimited_text_reads_back(saved, rows, delimiter, ending, quoting, encoding, pack):
    def line(row):
        # Only with its default ending does the csv module quote both kinds of line break.
        csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row)
        return text.getvalue().removesuffix("\r\n") + ending

    assert read(saved(pack("".join(map(line, [NAMES, *rows])).encode(encoding))), encoding) == rows


@seeded
@given(tables, st.sampled_from(["records", "columns", "index", "split", "table", "lines", "lists"]))
def test_json_reads_back(saved, rows, orient):
    frame = pd.DataFrame(rows, columns=NAMES)
    if orient == "lists":
        content = json.dumps(frame.to_dict("list"), ensure_ascii=False)
    else:
        content = frame.to_json(orient=orient.replace("lines", "records"), lines=orient == "lines")
    assert read(saved(content)) == read(frame) == rows


@pytest.mark.parametrize("suffix", ["csv", "tsv.gz", "json", "jsonl", "parquet", "xlsx"])
@seeded
@given(rows=tables)
def test_own_output_reads_back(tmp_path, suffix, rows):
    path = tmp_path / f"table.{suffix}"
    Output(path, exact=True).write(NAMES, [to_cells(row, "row") for row in rows])
    assert read(path) == rows


@st.composite
def damaged(draw, samples):
    content = draw(st.sampled_from(samples))
    start = draw(st.integers(0, len(content)))
    patch = draw(st.binary(max_size=6) | texts.map(str.encode))
    return content[:start] + patch + content[start + draw(st.sampled_from([0, 1, 9, len(content)])) :]


def packed_samples():
    frame = pd.DataFrame([("Why not?", "How so?", 1)], columns=NAMES)
    frame.to_excel(workbook := io.BytesIO())
    frame.to_csv(archive := io.BytesIO(), compression="zip")
    json_forms = [frame.to_json(orient=orient).encode() for orient in ("split", "columns", "values")]
    return [
        workbook.getvalue(),
        archive.getvalue(),
        frame.to_parquet(),
        gzip.compress(SAMPLES[0]),
        *json_forms,
    ]


json_values = st.recursive(
    st.none() | st.integers() | st.floats() | texts,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*NAMES, "0", "data"]), inner)
    ),
    max_leaves=8,
)


@settings(seeded, max_examples=5 * seeded.max_examples)
@given(
    st.binary()
    | st.lists(texts).map("".join)
    | json_values.map(json.dumps)
    | damaged(SAMPLES)
    | damaged(packed_samples())
)
def test_any_bytes_give_pairs_or_a_clear_error(saved, content):
    with suppress(AnasError):
        pairs = read_pairs(saved(content))
        assert len(pairs.left) == len(pairs.right) > 0
        assert pairs.labels is None or set(pairs.labels.tolist()) <= {0, 1}


@settings(seeded, max_examples=3 * seeded.max_examples)
@given(damaged(SAMPLES))
def test_whole_columns_equal_the_rows(saved, content):
    with suppress(AnasError), open_pair_table(saved(content), ReadOptions(), labelled=False) as found:
        if columns := found.table.whole_columns(list(range(found.table.width))):
            assert list(map(list, zip(*columns, strict=True))) == [cells for _, cells in found.table.rows()]


@settings(seeded, max_examples=3 * seeded.max_examples)
@given(st.binary() | damaged([b"2 2\nthe 0.1 0.2\nof 0.3 0.4\n", b"a 1 2\nb 3 4\n", b"1 1\nthe \0\0\x80?\n"]))
def test_any_bytes_give_vectors_or_a_clear_error(content):
    with suppress(AnasError):
        for words, table in read_blocks(io.BytesIO(content), "vectors"):
            assert len(words) == len(table)
