import gzip
import io
import json
import os
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from anas.data import unpack
from anas.data.pairs import ReadOptions, read_pairs
from anas.data.tables import text
from anas.errors import AnasError

A, B, C, D = "How do I log in?", "Where is the login page?", "Is the shop open today?", "Why is the sky blue?"
ROWS = [(A, B, 1), (C, D, 0)]
HEADER = "question1,question2,label\n"
BODY = f"{A},{B},1\n{C},{D},0\n"
LINES = "".join(json.dumps({"text1": a, "text2": b, "label": label}) + "\n" for a, b, label in ROWS)


def rows(source, **options):
    pairs = read_pairs(source, ReadOptions(**options))
    labels = [None] * len(pairs) if pairs.labels is None else pairs.labels.tolist()
    return list(zip(pairs.left, pairs.right, labels, strict=True))


def labelled(*labels):
    return HEADER + "".join(f"{A},{B},{label}\n" for label in labels)


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


SAME_ROWS = {
    "excel hint": "sep=;\n" + (HEADER + BODY).replace(",", ";"),
    "spaces after commas": (HEADER + BODY).replace(",", ", "),
    "long delimiter": BODY.replace(",", " ||| "),
    "joined files": f"\ufeff{HEADER}{A},{B},1\n\ufeff{HEADER}{C},{D},0\n",
    "titles that fill a row": f"Export, by Kim, in March\nOwner:,Kim\n\n{HEADER}{BODY}",
    "title and no header": f"March export\n{BODY}",
    "trailing delimiters": (HEADER + BODY).replace("\n", ",,\n") + ",,,,\n",
    "blank row in a regular file": f"{HEADER}{A},{B},1\n,,\n{C},{D},0\n",
    "unknown names": f"old,new,verdict\n{BODY}",
    "numbered columns": f",0,1,2\n0,{A},{B},1\n1,{C},{D},0\n",
    "row names from R": f'"q1","q2","label"\n"1",{A},{B},1\n"2",{C},{D},0\n',
    "ids named like texts": f"q1,q2,question1,question2,label\n7,8,{A},{B},1\n9,10,{C},{D},0\n",
    "reversed columns": f"label,text_b,text_a\n1,{B},{A}\n0,{D},{C}\n",
    "note beside a row": f"{HEADER}{A},{B},1,check this\n{C},{D},0\n",
    "fenced JSON Lines": f"```json\n{LINES}```\n",
    "wrapped JSON": json.dumps({"total": 2, "data": [json.loads(line) for line in LINES.splitlines()]}),
    "JSON lists": json.dumps([["q1", "q2", "label"], *ROWS], indent=1),
    "nested JSON": json.dumps([{"questions": {"text": [a, b]}, "is_duplicate": y} for a, b, y in ROWS]),
    "zip from macOS": zipped(**{"pairs.csv": HEADER + BODY, "__MACOSX/._pairs.csv": "\0", "README": "Hi"}),
    "zip in a zip": zipped(inner=zipped(pairs=HEADER + BODY)),
    "UTF-16 without a mark": (HEADER + BODY).encode("utf-16-le"),
}


@pytest.mark.parametrize("form", SAME_ROWS)
def test_forms_of_the_same_rows(saved, form):
    assert rows(saved(SAME_ROWS[form])) == ROWS


@pytest.mark.parametrize(
    "source",
    [
        ROWS,
        np.array(ROWS),
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["Sentence 1", "Sentence 2", "same"]).astype({"same": bool}),
        {"a": [A, C], "b": [B, D], "label": [1, 0]},
    ],
)
def test_python_objects(source):
    assert rows(source) == ROWS


@pytest.mark.parametrize("label", ["", ",", ",?", ",1"])
def test_a_short_first_pair_is_no_header(saved, notices, label):
    body = BODY if label else f"{A},{B}\n{C},{D}\n"
    assert rows(saved(f"reset password,forgot password{label}\n{body}"))[-1] == (C, D, 0 if label else None)
    assert "no header" in notices.text


def test_nested_parquet(saved):
    frame = pd.DataFrame([{"questions": {"text": [a, b]}, "is_duplicate": y} for a, b, y in ROWS])
    assert rows(saved(frame.to_parquet())) == ROWS


def test_no_row_of_a_python_list_is_taken_for_a_header_or_a_gap():
    pairs = [("question1", "question2"), ("", ""), (None, float("nan")), ("007", 7)]
    assert [row[:2] for row in rows(pairs)] == [("question1", "question2"), ("", ""), ("", ""), ("007", "7")]


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("Où est le café le plus près de l'hôtel?", "cp1252"),
        ("Как сбросить пароль от моего аккаунта?", "cp1251"),
        ("パスワードを変更する方法は何ですか？", "cp932"),
        ("Café 👨‍🎨 ✅", "utf-8"),
    ],
)
def test_encodings(saved, sentence, encoding):
    assert rows(saved(f"{HEADER}{sentence},{sentence},1\n".encode(encoding))) == [(sentence, sentence, 1)]


def test_first_accent_far_into_the_file(saved, monkeypatch, notices):
    monkeypatch.setattr(text, "BLOCK_BYTES", 256)
    assert rows(saved(f"{HEADER}{BODY * 50}Which café?,{B},0\n".encode("cp1252")))[-1][0] == "Which café?"
    assert '"café" is garbled' in notices.text


def test_first_quote_far_into_the_file_is_plain_text(saved):
    content = (HEADER + BODY * 3000).replace(",", "\t") + f'"Go on\t{B}\t1\n{A}\t{B}\t0\nA 12"\t{B}\t0\n'
    assert rows(saved(content))[-3:] == [('"Go on', B, 1), (A, B, 0), ('A 12"', B, 0)]


def test_a_stray_quote_swallows_no_rows(saved, notices):
    quoted = f'"Yes, and?",{B},1\n'
    found = rows(saved(f'{HEADER}{quoted * 3}"Oops,{B},0\n{BODY}{quoted}'))
    assert found[3:] == [('"Oops', B, 0), *ROWS, ("Yes, and?", B, 1)]
    assert "line 5" in notices.text


def test_quotes_escaped_by_backslashes(saved):
    assert rows(saved(f'{HEADER}"Say \\"hi\\", please",{B},1\n')) == [('Say "hi", please', B, 1)]


def test_an_unquoted_comma_never_cuts_a_text_short(saved, notices):
    assert rows(saved(f"label,q1,q2\n1,{A},{B}\n0,Well, why not?,{D}\n0,{C},{D}\n")) == ROWS
    assert "line 3" in notices.text


def test_json_lines_with_a_late_key_and_broken_records(saved, notices):
    unlabelled = json.dumps({"text1": A, "text2": B}) + "\n"
    assert rows(saved(unlabelled * 400 + LINES + '{"text1": "cut\n{"text2": "x", "label": 1}\n')) == ROWS
    assert "400 rows with no label" in notices.text
    assert "(line 403, line 404)" in notices.text


def test_workbook_with_notes_and_text_like_a_formula(tmp_path, notices):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Pairs")
    for row in [["March"], [], ["q1", "q2", "label"], ["=) hi", 7, True], [C, D], [C, "a_x000D_b", False]]:
        sheet.append(row)
    book.save(tmp_path / "book")
    assert rows(tmp_path / "book") == [("=) hi", "7", 1), (C, "a\rb", 0)]
    assert "no label (row 5)" in notices.text


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [
        ("1", "-1", {}),
        ("Duplicate", "not_duplicate", {}),
        ("VRAI", "FAUX", {}),
        ("red", "green", {"positive": "Red"}),
        ("2.0", "1", {"positive": "2"}),
        ('"3,5"', "3.4", {"positive_at": 3.5}),
    ],
)
def test_labels(saved, yes, no, options):
    assert [label for *_, label in rows(saved(labelled(yes, no)), **options)] == [1, 0]


def test_columns_by_name_position_and_joined(saved):
    path = saved(f"Subject,Body,other,ok\nHi,{A},{B},1\n,{C},{D},0\n")
    assert rows(path, columns="subject+body,3,OK") == [(f"Hi {A}", B, 1), (C, D, 0)]


def test_own_predictions_are_no_labels(saved):
    assert rows(saved(f"q1,q2,probability,predicted\n{A},{B},0.9,1\n{C},{D},0.2,0\n"))[0][2] is None


def test_split_column(saved, notices):
    lines = [f"{A},{B},1,{part}\n" for part in ("Train", "dev", "test", "", "later")]
    pairs = read_pairs(saved("q1,q2,label,split\n" + "".join(lines)))
    assert pairs.split.tolist() == ["train", "validation", "test", "train"]
    assert "line 6" in notices.text


@pytest.mark.parametrize(
    ("good", "bad", "kept"), [(4, 4, True), (4, 5, False), (2000, 101, True), (1000, 101, False)]
)
def test_how_many_unusable_rows_stop_the_reading(saved, good, bad, kept):
    path = saved(labelled(*[0, 1] * (good // 2), *["maybe"] * bad))
    if kept:
        assert len(rows(path)) == good
    else:
        with pytest.raises(AnasError, match=rf"too many rows.*line {good + 2}\b"):
            rows(path)


def test_blank_labels_never_stop_the_reading(saved):
    assert len(rows(saved(labelled(0, 1, *[""] * 300)))) == 2
    assert rows(saved(labelled("", ""))) == [(A, B, None)] * 2


REFUSALS = {
    "Git LFS pointer": ("version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", {}),
    "server's error message": ("404: Not Found", {}),
    "server's error reply": ('{"error": "Sign in first"}', {}),
    "is empty": ("", {}),
    "not text": (np.random.default_rng(0).bytes(3000), {}),
    "cut short or damaged": (gzip.compress(BODY.encode() * 9)[:-12], {}),
    "JSON that is cut short.*line 3": ('[\n{"a": "x"},\n{"a"', {}),
    "holds one.csv, two.csv": (zipped(**{"one.csv": BODY, "two.csv": BODY}), {}),
    "one column.*--delimiter": (BODY.replace(",", "~"), {}),
    'no two text columns.*"topic"': (f"question1,topic,label\n{A},login,1\n{C},shop,0\n", {}),
    'no column "third".*"question2"': (HEADER + BODY, {"columns": "question1,third"}),
    "numbered 1 to 3": (BODY, {"columns": "0,1,2"}),
    "two different texts": (HEADER + BODY, {"columns": "1,1"}),
    "could be the label": (f"q1,q2,kim,lee\n{A},{B},1,0\n{C},{D},0,1\n", {}),
    "graded scores from 0 to 2": (labelled(0, 1, 2, 0, 1, 2), {}),
    "both -1 and 0": (labelled(0, 1, -1), {}),
    '"1" and "2".*--positive': (labelled(1, 2, 1, 2), {}),
    'never holds "blue"': (labelled("red", "green"), {"positive": "blue"}),
    "not both": (BODY, {"positive": "1", "positive_at": 1}),
    '"klingon" is unknown': (BODY, {"encoding": "klingon"}),
    "not utf-8 text.*--encoding": (f"{BODY}café,{B},1".encode("cp1252"), {"encoding": "utf8"}),
    "line 4: a field is longer": (f"{HEADER}{BODY}{'x' * 1_000_001},{B},1\n", {}),
    "columns are past the limit": ("a," * 20_000, {}),
    "nested deeper": ('{"a":' * 40 + "1" + "}" * 40, {}),
    "nested deeper than": ("[" * 100_000, {}),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_name_their_cause(saved, message):
    content, options = REFUSALS[message]
    with pytest.raises(AnasError, match=message):
        rows(saved(content), **options)


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped(pairs=content)])
def test_unpacked_size_is_limited(saved, monkeypatch, pack):
    monkeypatch.setattr(unpack, "ALWAYS_ALLOWED_BYTES", 1000)
    with pytest.raises(AnasError, match="unpacks to more than"):
        rows(saved(pack(b"a,b,1\n" * 500_000)))


@pytest.mark.skipif("ANAS_TEST_DATA" not in os.environ, reason="ANAS_TEST_DATA is not set")
@pytest.mark.parametrize(
    ("file", "cutoff", "count", "duplicates"),
    [
        ("quora.tsv.gz", None, 394_000, 145_497),
        ("pairs/msr_paraphrase_train.txt", None, 4076, 2753),
        ("pairs/mqp.csv", None, 2400, 1200),
        ("pairs/sts-train.csv", 4, 5749, 1406),
        ("pairs/paws-dev.tsv", None, 8000, 3539),
        ("pairs/stsb-zh-train.csv", 3, 5749, 2994),
    ],
)
def test_public_sets(file, cutoff, count, duplicates):
    pairs = read_pairs(Path(os.environ["ANAS_TEST_DATA"], file), ReadOptions(positive_at=cutoff))
    assert (len(pairs), pairs.labels.sum()) == (count, duplicates)
