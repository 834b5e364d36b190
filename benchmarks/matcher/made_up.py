"""Made-up names, addresses, products and people, labelled by the rules that write them.

The public sets have few abbreviations, units or near misses. Here each thing is written in several ways, and
has siblings that differ from it in one telling detail.
"""

import re
from random import Random
from string import ascii_lowercase, ascii_uppercase

from faker import Faker
from rapidfuzz.distance import OSA
from rapidfuzz.process import extract
from wordfreq import top_n_list

from benchmarks.matcher.pools import Pool

FAMILIES = 330
LEGAL_FORMS = (
    ("Ltd", "Limited", "Ltd."),
    ("Inc", "Incorporated", "Inc."),
    ("Corp", "Corporation"),
    ("LLC", "L.L.C.", "Limited Liability Company"),
    ("PLC", "Public Limited Company"),
    ("& Co.", "and Company"),
    ("GmbH", "G.m.b.H."),
)
STREETS = (
    *(
        ("Street", "St"),
        ("Road", "Rd"),
        ("Avenue", "Ave"),
        ("Drive", "Dr"),
        ("Place", "Pl"),
        ("Square", "Sq"),
    ),
    *(("Highway", "Hwy"), ("Parkway", "Pkwy"), ("Gardens", "Gdns"), ("Close", "Cl"), ("Circle", "Cir")),
)
DIRECTIONS = (("North", "N"), ("South", "S"), ("East", "E"), ("West", "W"))
BODIES = (
    *(("Association", "Assoc."), ("Institute", "Inst."), ("Society", "Soc."), ("Committee", "Cttee")),
    *(("Foundation", "Fdn"), ("Laboratory", "Lab"), ("Academy", "Acad."), ("Federation", "Fed.")),
)
SCOPES = (("National", "Natl"), ("International", "Intl"), ("Central", "Cent."), ("Regional", "Reg."))
UNITS = (("ml", "l", 1000), ("g", "kg", 1000), ("cm", "m", 100), ("GB", "TB", 1000), ("W", "kW", 1000))
NUMERALS = (
    *(("2", "II", "Two"), ("3", "III", "Three"), ("4", "IV", "Four"), ("5", "V", "Five")),
    *(("7", "VII", "Seven"), ("9", "IX", "Nine"), ("12", "XII", "Twelve")),
)


def misspelt(text, random):
    """With a slip of one letter in one of its longer words."""
    words = re.findall(r"[A-Za-z]{5,}", text)
    if not words:
        return text
    word = random.choice(words)
    at = random.randrange(1, len(word) - 1)
    slips = (
        word[:at] + word[at + 1 :],
        word[:at] + word[at] + word[at:],
        word[:at] + word[at + 1] + word[at] + word[at + 2 :],
        word[:at] + random.choice(ascii_lowercase) + word[at + 1 :],
    )
    return text.replace(word, random.choice(slips), 1)


class Writer:
    """Each method gives a family of siblings. A sibling is a function that writes it in some way."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.fake = Faker(["en_US", "en_GB"])
        self.fake.seed_instance(seed)
        self.vocabulary = [word for word in top_n_list("en", 30_000) if word.isascii() and word.isalpha()]
        self._nouns = [word for word in self.vocabulary[800:12_000] if len(word) > 3]

    def word(self):
        return self.random.choice(self._nouns).title()

    def words(self, least, most):
        return " ".join(self.word() for _ in range(self.random.randint(least, most)))

    def brand(self):
        if self.chance(0.5):
            return self.fake.last_name()
        return self.word()[:4] + self.word()[-4:].lower()

    def chance(self, share):
        return self.random.random() < share

    def written(self, *parts):
        """A part is a text, or a choice of the ways to write it."""

        def write():
            text = " ".join(part if isinstance(part, str) else self.random.choice(part) for part in parts)
            text = " ".join(text.split())
            return [misspelt(text, self.random) if self.chance(0.08) else text]

        return write

    def company(self):
        brand = self.brand()
        trade = self.words(0, 2)
        form = (*self.random.choice(LEGAL_FORMS), "")
        article = ("", "", "", "", "The")
        siblings = [(brand, trade), (self.brand(), trade), (brand, self.word()), (self.brand(), "")]
        return [self.written(article, *each, form) for each in siblings]

    def address(self):
        number = self.random.randint(1, self.random.choice((30, 999)))
        name = self.random.choice((self.brand(), self.words(1, 2)))
        street, other_street = self.random.sample(STREETS, 2)
        direction, other_direction = self.random.sample(DIRECTIONS, 2) if self.chance(0.5) else ("", "")
        flat = self.random.randint(1, 40)
        unit = (f"Apartment {flat}", f"Apt {flat}", f"Apt. {flat}") if self.chance(0.25) else ""
        direction_first = self.chance(0.6)

        def sibling(number=number, name=name, street=street, direction=direction):
            middle = (direction, name, street) if direction_first else (name, street, direction)
            return self.written(str(number), *middle, unit)

        others = [sibling(number=number + 2), sibling(street=other_street), sibling(name=self.brand())]
        return [sibling(), *others, *[sibling(direction=other_direction)] * bool(direction)]

    def model(self):
        brand = self.brand()
        noun = self.words(1, 2).lower()
        noun = (noun, noun, noun, f"{self.word().lower()} {noun}")
        series = "".join(self.random.choices(ascii_uppercase, k=self.random.randint(1, 3)))
        letters = "".join(self.random.choices(ascii_uppercase, k=self.random.randint(0, 2)))
        number = self.random.randint(10, 9000)

        def sibling(letters, number):
            forms = (
                f"{series}-{letters}{number}",
                f"{series}{letters}{number}",
                f"{series} {letters} {number}",
            )
            return self.written(brand, forms, noun)

        other_letters = letters[:-1] + self.random.choice(ascii_uppercase.replace(letters[-1:] or "A", ""))
        numbers = number, number + 100, number + 1
        return [*(sibling(letters, each) for each in numbers), sibling(other_letters, number)]

    def package(self):
        name = f"{self.brand()} {self.words(1, 3).lower()}"
        small, large, factor = self.random.choice(UNITS)
        amounts = self.random.sample((20, 100, 250, 400, 500, 800, 1000, 2000, 2500), 2)

        def sibling(name, amount):
            return self.written(
                name, (f"{amount} {small}", f"{amount}{small}", f"{amount / factor:g} {large}")
            )

        variety = f"{name.rpartition(' ')[0]} {self.word().lower()}"
        return [
            *(sibling(name, each) for each in (*amounts, amounts[0] * factor)),
            sibling(variety, amounts[0]),
        ]

    def sequel(self):
        title = self.random.choice(("The ", "", "")) + self.words(1, 3)
        part = self.random.choice(("", "", "", "Part", "Volume", "Season"))
        numbered = [self.written(title, part, each) for each in self.random.sample(NUMERALS, 3)]
        return [self.written(title), *numbered]

    def organisation(self):
        scope = self.random.choice((*SCOPES, ("",), (self.brand(),)))
        body, other_body = self.random.sample(BODIES, 2)

        def sibling(body, subject):
            parts = (scope, body, "of", subject) if self.chance(0.5) else (scope, subject, body)
            full = " ".join(part if isinstance(part, str) else part[0] for part in parts)
            initials = [word[0] for word in full.split() if word != "of"]
            if len(initials) < 3 or self.chance(0.5):
                return self.written(*parts)
            return self.written((full, full, "".join(initials), ".".join(initials) + "."))

        subject = self.words(1, 2)
        return [sibling(body, subject), sibling(other_body, subject), sibling(body, self.words(1, 2))]

    def term(self):
        """A word or two, where a letter or a sign is the whole difference."""
        word = self.random.choice(self.vocabulary[1500:])
        before = self.random.choice(("", self.word()))
        if self.chance(0.35):
            letter = self.random.choice(ascii_uppercase)
            sign = self.random.choice((letter, letter, self.word(), " "))
            endings = [sign + each for each in ("+", "-", "++", "#", "")]
            endings = self.random.choice((endings, self.random.sample(ascii_uppercase, 4)))
            return [self.written(before or self.word() * (len(sign) < 2), each) for each in endings]
        alike = extract(word, self.vocabulary, scorer=OSA.distance, score_cutoff=2, limit=8)
        others = [each for each, *_ in alike if not each.startswith(word[:-1]) and not word.startswith(each)]
        return [self.written(before, each) for each in (word, *others[:3])]

    def person(self):
        """Columns: name, address, town, born, phone. Relatives share an address, and namesakes a name."""
        fake = self.fake
        surname = fake.last_name()
        home = fake.street_address().replace("\n", " "), fake.city()

        def sibling(first, surname, home):
            born = f"{self.random.randint(1940, 2005)}-{fake.month()}-{fake.day_of_month()}"
            phone = fake.numerify("0### ### ####")

            def write():
                names = (
                    f"{first} {surname}",
                    f"{first} {surname}",
                    f"{surname}, {first}",
                    f"{first[0]}. {surname}",
                )
                address = (
                    (fake.street_address().replace("\n", " "), fake.city()) if self.chance(0.1) else home
                )
                number = fake.numerify("0### ### ####") if self.chance(0.15) else phone
                cells = [*address, born, self.random.choice((number, number.replace(" ", "")))]
                cells = [self.random.choice(names), *("" if self.chance(0.15) else cell for cell in cells)]
                return [misspelt(cell, self.random) if self.chance(0.2) else cell for cell in cells]

            return write

        first = fake.first_name()
        away = fake.street_address().replace("\n", " "), fake.city()
        return [
            sibling(first, surname, home),
            sibling(fake.first_name(), surname, home),
            sibling(first, surname, away),
        ]

    def pool(self, source, families, names=("text",), **options):
        rows = []
        groups = []
        for family in families:
            for sibling in self.random.sample(family, min(len(family), self.random.choice((1, 2, 2, 3)))):
                ways = {tuple(sibling()): None for _ in range(self.random.randint(2, 4))}
                groups += [len(rows)] * len(ways)
                rows += map(list, ways)
        return Pool(source, list(names), rows, groups, is_made_up=True, **options)


def made_up_pools():
    writer = Writer(0)
    kinds = writer.company, writer.address, writer.model, writer.package, writer.sequel, writer.organisation
    pools = [
        writer.pool("made up", [kind() for _ in range(FAMILIES)], weight=0.8, most_left=(1, 2, 3))
        for kind in (*kinds, writer.term)
    ]
    people = [writer.person() for _ in range(2 * FAMILIES)]
    columns = "name", "address", "town", "born", "phone"
    return [*pools, writer.pool("made up", people, columns, weight=0.8, most_left=(1, 2, 3))]
