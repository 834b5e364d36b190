import numpy as np

from anas.data.pretrained.folder import Pretrained
from anas.data.pretrained.graph import Graph
from anas.data.pretrained.smoothing import SAMPLE, smoothing_weights
from anas.features.encoder import SentenceEncoder
from anas.features.pieces import shared_tokenizer
from tests.transformers import LAYERS, WIDTH, write_tiny_transformer
from tests.transformers_reference import TEXTS


def test_one_large_channel_no_longer_costs_the_others_their_precision(tmp_path):
    model = Pretrained.open(write_tiny_transformer(tmp_path))
    weights = model.weights(LAYERS)
    # As in published models, the next dense layer gives that channel little weight.
    weights["1/mix_norm/bias"][0] = 200
    weights["1/expand/kernel"][:, 0] /= 200
    weights["1/reduce/bias"][0] = -200

    def vectors(weights, int8):
        graph = Graph(weights, int8=int8)
        pieces, _ = graph.texts(model.backbone, model.table(), LAYERS)
        content = graph.finished({"last_hidden_state": (pieces, ["rows", "length", WIDTH])})
        return SentenceEncoder(content, model.tokenizer, tmp_path).encode(TEXTS)

    exact = vectors(weights, int8=False)
    plain = vectors(weights, int8=True)
    sample = shared_tokenizer(model.tokenizer).encode(SAMPLE).ids
    smoothed = vectors(weights | smoothing_weights(model, weights, model.table(), LAYERS, sample), int8=True)
    assert np.linalg.norm(smoothed - exact) < 0.3 * np.linalg.norm(plain - exact)
