import pytest

import anas
from anas.data.pairs import Pairs
from anas.dataset.dataset import Dataset, DataSettings
from anas.features.featurizer import Featurizer
from anas.features.feeder import Feeder
from anas.features.pair_reader import PairReader
from anas.tools.clock import Stopwatch

GREETING = " ".join(f"hello{number}" for number in range(45))
FOOTER = "This message is confidential and meant only for the person to whom it is addressed, so delete it."


@pytest.mark.parametrize("opening", [GREETING, "你好" * 30])
def test_a_shared_opening_does_not_fill_the_limit(opening):
    reader, pair = PairReader(38, []), (f"{opening} the printer jams", f"{opening} my invoice is wrong")
    [read] = reader.pairs([pair])
    tokens = reader.tokens(read)
    assert not tokens.cut.any() and {"jams", "wrong"} <= set(tokens.words)
    assert 6 <= (tokens.ids[0] == tokens.ids[1])[:12].sum() <= 11
    assert reader.pairs([read]) == [read] and PairReader(38).pairs([pair]) == [pair]


def test_a_stored_model_keeps_the_preparation_that_it_was_trained_with(demo_pairs, tmp_path):
    signed = Pairs([f"{text}\n{FOOTER}" for text in demo_pairs.left], demo_pairs.right, demo_pairs.labels)
    encoded = Dataset.read(DataSettings(data=signed, embeddings="corpus"), Stopwatch()).encode(
        Stopwatch(), wide=True
    )
    assert "confidential" not in encoded.featurizer.common_words and encoded.written.left[0].endswith(FOOTER)
    encoded.save(tmp_path)
    prepared = Feeder(Featurizer.load(tmp_path)).prepare(
        [(f"<p>Café <b>closed</b></p><p>{FOOTER}</p>", "CAFE closed")]
    )
    assert prepared.strings == ["Café closed", "CAFE closed"] and prepared.words == ["", "cafe", "closed"]


def test_a_model_says_once_that_texts_are_cut_and_which(model_folder, notices):
    model = anas.load(model_folder)
    model.predict([("short", "texts")])
    assert not notices.text and model.cuts([GREETING, "short", GREETING]).tolist() == [True, False, True]
    for _ in range(2):
        model.predict([(GREETING, "short")])
    assert notices.text.count("longer than the model reads") == 1
