"""The paper's network in stock Keras layers: the yardstick of the fast path, for speed and for equality."""

import keras
from keras import layers


def literal_network(settings, table, max_tokens):
    """Takes two arrays of padded word numbers, and gives probabilities of shape (pairs, 1)."""
    inputs = [keras.Input((max_tokens,), dtype="int32") for _ in range(2)]
    embedding = layers.Embedding(*table.shape, weights=[table], trainable=False)
    texts = [
        keras.ops.max(layers.TimeDistributed(layers.Dense(300, activation="relu"))(embedding(ids)), axis=1)
        for ids in inputs
    ]
    values = layers.Concatenate()(texts)
    for _ in range(settings.blocks):
        values = layers.Dense(settings.units, activation="relu")(values)
        values = layers.BatchNormalization()(layers.Dropout(settings.dropout)(values))
    model = keras.Model(inputs, layers.Dense(1, activation="sigmoid")(values))
    model.compile(keras.optimizers.Adam(settings.learning_rate), "binary_crossentropy")
    return model
