import math

import pytest

from anas.dataset import choosing_encoder
from anas.dataset.choosing_encoder import Allowance, automatic_encoder
from anas.tools.clock import Stopwatch
from tests.transformers import write_tiny_transformer


@pytest.fixture
def asked(tmp_path, monkeypatch):
    from anas.data.pretrained.conversion import as_encoder

    languages, folder = [], as_encoder(write_tiny_transformer(tmp_path))
    monkeypatch.setattr(
        choosing_encoder, "locate_encoder", lambda *_, english, **__: languages.append(english) or folder
    )
    return languages


def test_it_takes_the_encoder_for_the_language(demo_pairs, asked):
    assert automatic_encoder(demo_pairs, False, Allowance(math.inf, 0.25, math.inf), Stopwatch())
    assert asked == [False]


def test_what_plainly_does_not_fit_is_not_downloaded(demo_pairs, asked, notices):
    assert not automatic_encoder(demo_pairs, True, Allowance(2, 0.25, math.inf), Stopwatch())
    assert not automatic_encoder(demo_pairs, True, Allowance(3600, 0.25, 1e-4), Stopwatch())
    assert not asked and "for lack of time" in notices.text and "--max-latency" in notices.text


def test_a_busy_machine_goes_on_without_it_rather_than_overrun(demo_pairs, asked, notices, monkeypatch):
    monkeypatch.setattr(choosing_encoder, "Stopwatch", lambda: lambda: 5.0)
    assert not automatic_encoder(demo_pairs, True, Allowance(600, 0.25, math.inf), Stopwatch())
    assert asked == [True] and "for lack of time" in notices.text
