from types import SimpleNamespace

from anas.retrieval import progress
from anas.retrieval.encoders.base import CHARACTERS_BESIDE_A_TEXT, PieceEncoder
from anas.retrieval.encoders.choice import choose_encoder
from anas.retrieval.encoders.passages import PassageEncoder
from anas.tools.clock import format_duration


def test_the_time_left_allows_for_long_texts_at_the_end(tiny_encoder, monkeypatch, notices):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    codes = PieceEncoder._codes

    def taking_a_second_a_character(encoder, texts):
        clock.now += sum(len(text) + CHARACTERS_BESIDE_A_TEXT for text in texts)
        return codes(encoder, texts)

    monkeypatch.setattr(progress, "time", clock)
    monkeypatch.setattr(PieceEncoder, "_codes", taking_a_second_a_character)
    monkeypatch.setattr(PassageEncoder, "texts_at_once", 2)
    choose_encoder(tiny_encoder, []).encode(["ab", "cd", "ef", "gh", "e" * 292, "f" * 292])
    assert notices.messages == [
        "Encoding texts: 2 of 6.",
        f"Encoding texts: 4 of 6, about {format_duration(600)} left.",
    ]


def test_a_slow_start_does_not_count_towards_the_time_left(monkeypatch, notices):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress, "time", clock)
    for part in progress.parts(50, 10, "Comparing pairs"):
        clock.now += 2 if part.start else 8
    assert notices.messages == [f"Comparing pairs: 20 of 50, about {format_duration(6)} left."]
