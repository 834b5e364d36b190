"""A model that Sentence Transformers saved answers as it does there, frozen or tuned, or it is refused."""

import json

import numpy as np
import pytest

from anas.data.pretrained.conversion import as_encoder
from anas.errors import AnasError
from anas.families.transformers.bi_encoder import BiEncoder
from anas.features.encoder import SentenceEncoder
from anas.features.pieces import PieceReader
from anas.retrieval.encoders.passages import PassageEncoder
from tests.encoders import DIMENSIONS, write_tiny_encoder
from tests.saved_pipelines import REFUSED, REPRODUCED, TEXTS, write_saved
from tests.transformers import write_tiny_transformer


def frozen(folder):
    return SentenceEncoder.open(as_encoder(folder))


def pieces_for_tuning(folder, text):
    design = BiEncoder(model=str(folder)).design()
    reader = PieceReader(design.model.tokenizer, design.reading)
    return reader.alone(*reader.texts([text])).ids.tolist()


@pytest.mark.parametrize("name", REPRODUCED)
def test_a_saved_model_answers_as_it_does_there(name, tmp_path):
    expected = write_saved(tmp_path, name)
    encoder = frozen(tmp_path)
    np.testing.assert_allclose(encoder.encode(TEXTS), expected, atol=0.005)
    assert pieces_for_tuning(tmp_path, TEXTS[0]) == encoder._pieces(TEXTS[0]).tolist()


@pytest.mark.parametrize("name", REFUSED)
@pytest.mark.parametrize("has_graph", [False, True])
def test_what_cannot_be_reproduced_is_refused_by_name(name, has_graph, tmp_path):
    folder = tmp_path / "models--someone--model" / "snapshots" / "0"
    write_saved(folder, name)
    if has_graph:
        write_tiny_encoder(folder)
    with pytest.raises(AnasError, match=r"^someone/model .* which anas cannot reproduce"):
        frozen(folder)


@pytest.mark.parametrize("name", ["dense", "dense-sigmoid"])
def test_a_graph_that_pools_by_itself_may_hold_further_modules(name, tmp_path):
    write_saved(tmp_path, name)
    assert frozen(write_tiny_encoder(tmp_path, pooled=True)).dimensions == DIMENSIONS
    assert as_encoder(tmp_path) == tmp_path


def test_a_graph_that_ends_before_the_dense_layer_gives_way_to_the_weights(tmp_path):
    expected = write_saved(tmp_path, "dense")
    np.testing.assert_allclose(frozen(write_tiny_encoder(tmp_path)).encode(TEXTS), expected, atol=0.005)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(AnasError, match="lacks the model's Dense module"):
        frozen(tmp_path)


def test_older_saves_flag_their_poolings(tmp_path):
    flags = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": True}
    (write_tiny_transformer(tmp_path) / "1_Pooling/config.json").write_text(json.dumps(flags))
    with pytest.raises(AnasError, match=r"pools its word pieces by cls\+mean"):
        frozen(tmp_path)


def test_a_listed_pooling_must_have_its_settings(tmp_path):
    write_saved(tmp_path, "cls-prompt")
    (tmp_path / "1_Pooling/config.json").unlink()
    with pytest.raises(AnasError, match="is incomplete"):
        frozen(tmp_path)


def test_a_graph_is_cut_at_the_models_own_limit_wherever_it_is_stored(tmp_path):
    write_saved(tmp_path / "model", "short")
    encoder = frozen(write_tiny_encoder(tmp_path / "model"))
    encoder.save(tmp_path)
    one, other = SentenceEncoder.load(tmp_path).encode(["a " * 10 + "b", "a " * 10 + "c"])
    assert one.tolist() == other.tolist()
    assert (
        encoder.with_settings(most_pieces=256).digest == frozen(write_tiny_encoder(tmp_path / "bare")).digest
    )


def test_e5_gets_its_prompt_frozen_and_tuned(tmp_path):
    e5 = write_tiny_transformer(tmp_path / "e5-small-v2")
    plain = write_tiny_transformer(tmp_path / "plain")
    assert pieces_for_tuning(e5, "Why?") == pieces_for_tuning(plain, "query: Why?")
    np.testing.assert_allclose(frozen(e5).encode(["Why?"]), frozen(plain).encode(["query: Why?"]), atol=1e-6)


def test_a_prompt_comes_once_and_makes_no_script_readable(tmp_path):
    prompted = write_tiny_transformer(tmp_path / "prompted", prompt="query: ")
    plain = write_tiny_transformer(tmp_path / "plain")
    path = prompted / "tokenizer.json"
    separator = {"id": 3, "content": "[SEP]", "special": True, "normalized": False}
    separator |= dict.fromkeys(["single_word", "lstrip", "rstrip"], False)
    for folder in (prompted, plain):
        (folder / path.name).write_text(
            json.dumps(json.loads(path.read_text()) | {"added_tokens": [separator]})
        )
    assert pieces_for_tuning(prompted, "a [SEP] b") == pieces_for_tuning(plain, "query: a [SEP] b")
    english, thai = PassageEncoder(frozen(prompted)).encode(["why", "ฉันชอบข้าว"])
    assert english.any() and not thai.any()
