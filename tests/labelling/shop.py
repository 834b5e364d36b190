"""Synthetic products. Each is listed in two wordings, and has neighbours that differ in their code alone."""

import csv
from itertools import product

BRANDS = ("Acme", "Borel", "Corvo", "Dalton", "Elwood")
KINDS = ("kettle", "toaster", "blender", "heater")
PRODUCTS = [
    (brand, kind, f"{brand[0]}{kind[0]}{100 + 37 * number}")
    for number, (brand, kind, _) in enumerate(product(BRANDS, KINDS, range(3)))
]
OURS = {f"a{n}": f"{brand} {kind} {code} in steel" for n, (brand, kind, code) in enumerate(PRODUCTS)}
THEIRS = {f"b{n}": f"{code} electric {kind} on sale" for n, (brand, kind, code) in enumerate(PRODUCTS)}


def truth(left_id, right_id):
    return "same" if left_id[1:] == right_id[1:] else "different"


def write_texts(path, texts):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("id", "text", "shelf"), *((id, text, "top") for id, text in texts.items())]
        )
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, delimiter=","):
    """As a spreadsheet saves them."""
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
