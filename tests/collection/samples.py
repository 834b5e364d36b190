from pathlib import Path
from random import Random
from string import ascii_lowercase

STORED_MODEL = Path(__file__).parents[1] / "model" / "format-1"


def made_up_words(count, seed=0):
    random = Random(seed)
    return ["".join(random.choices(ascii_lowercase, k=random.randint(4, 8))) for _ in range(count)]


def sentences(count, length=8, seed=0):
    random, words = Random(seed), made_up_words(500)
    return [" ".join(random.sample(words, length)) for _ in range(count)]
