import pytest

from anas.data.options import TextOptions
from anas.data.texts import read_texts

CELLS = {
    "id": "{n}",
    "ref": "C-{n}",
    "customerId": "acct",
    "name": "Kestrel Tyres {n}",
    "title": "A title {n}",
    "summary": "A summary {n}",
    "description": "Some words on it",
    "text": "A question {n}",
    "city": "Leeds{letter}",
    "phone": "0113 496 {n}",
    "year": "19{n}",
    "views": "{n}0",
    "price": "{n}.50",
    "when": "Mon, {n} March 2031 10:00 PM",
    "seen": "2031-03-04T10:00:{n}Z",
    "active": "yes",
    "page": "https://shop.example/{n}",
    "status": "on hold {letter}",
    "assignee": "Team {letter}",
    "intent": "card lost {letter}",
    "topic": "card lost {letter}",
}


def chosen(names, **options):
    rows = [
        {name: CELLS[name].format(n=n, letter=chr(87 + n)) for name in names.split()} for n in range(10, 35)
    ]
    found = read_texts(rows, TextOptions(**options))
    return " ".join(found.names[column] for column in found.text_columns)


@pytest.mark.parametrize(
    "names, expected",
    [
        ("id name city phone year", "name city phone year"),
        ("ref customerId name views price when seen active page status", "name"),
        ("id name description", "name description"),
        ("id title description city", "title description city"),
        ("id title summary", "title summary"),
        ("id title description assignee city", "title description"),
        ("id summary description city", "summary description"),
        ("text topic", "text"),
    ],
)
def test_the_columns_that_say_what_a_row_is(names, expected):
    assert chosen(names) == expected


def test_a_column_with_another_job_is_no_text():
    assert chosen("name topic city", not_text=["Topic"], same="city") == "name"


@pytest.mark.parametrize(
    "content, ids",
    [
        ("id,firm\nC001,Aldwick Motors\nC002,Umber Paints\nC003,Sable Coffee\n", ["C001", "C002", "C003"]),
        ("company,city\nAldwick Motors,Leeds\nUmber Paints,York\nSable Coffee,Hull\n", ["1", "2", "3"]),
        ("name\nAldwick Motors\nUmber Paints\nSable Coffee\n", ["1", "2", "3"]),
        ("C001,Aldwick Motors\nC002,Umber Paints\nC003,Sable Coffee\n", ["1", "2", "3"]),
    ],
)
def test_a_header_above_short_names_is_no_row(tmp_path, content, ids):
    (tmp_path / "firms.csv").write_text(content)
    found = read_texts(tmp_path / "firms.csv", TextOptions())
    assert found.ids == ids and found.texts[0].startswith("Aldwick Motors")
