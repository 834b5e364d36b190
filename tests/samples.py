import shutil
from dataclasses import replace
from pathlib import Path
from random import Random
from string import ascii_lowercase

from anas.model.manifest import Manifest
from anas.tasks.graded import Graded

STORED_MODEL = Path(__file__).parent / "model" / "format-1"


def made_up_words(count, seed=0):
    random = Random(seed)
    return ["".join(random.choices(ascii_lowercase, k=random.randint(4, 8))) for _ in range(count)]


def sentences(count, length=8, seed=0):
    random, words = Random(seed), made_up_words(500)
    return [" ".join(random.sample(words, length)) for _ in range(count)]


def graded_model(folder):
    """The stored model, as if it had learned scores from 1 to 5."""
    shutil.copytree(STORED_MODEL, folder)
    replace(Manifest.load(folder), task=Graded(1, 5).to_dict()).save(folder)
    return folder
