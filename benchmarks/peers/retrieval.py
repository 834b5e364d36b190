"""Other ways to find a text's matches with no labels. Each gives a matrix of scores: queries by stored."""

from functools import cache, partial

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from anas.data.catalogue import ENGLISH
from anas.data.sources import locate_encoder
from anas.features.encoder import SentenceEncoder
from anas.retrieval.encoders.choice import choose_encoder

NEIGHBOURS = 100


def tfidf(queries, stored, **options):
    vectorizer = TfidfVectorizer(sublinear_tf=True, **options).fit(dict.fromkeys([*queries, *stored]))
    return (vectorizer.transform(queries) @ vectorizer.transform(stored).T).toarray()


@cache
def encoder():
    return SentenceEncoder.open(locate_encoder(ENGLISH, wanted=True))


def cosine(queries, stored):
    return encoder().encode(queries) @ encoder().encode(stored).T


@cache
def static_model():
    """The static vectors that anas distils from the encoder, in the form that SemHash takes."""
    from model2vec import StaticModel

    ours = choose_encoder(f"static:{ENGLISH}", [])
    return StaticModel(ours._table, ours._tokenizer, normalize=True)


def semhash_of(texts):
    from semhash import SemHash

    return SemHash.from_records(list(texts), model=static_model())


def semhash(queries, stored):
    """0 beyond the neighbours that it finds."""
    scores, places = np.zeros((len(queries), len(stored))), {}
    for place, text in enumerate(stored):
        places.setdefault(text, []).append(place)
    index = semhash_of(stored).index
    for row, found in enumerate(index.query_top_k(static_model().encode(queries), NEIGHBOURS, False)):
        for item, score in zip(*found, strict=True):
            scores[row, places[index.items[item][0]["text"]]] = score
    return scores


PEERS = {
    "tfidf": tfidf,
    "tfidf_stop_words": partial(tfidf, stop_words="english"),
    "tfidf_characters": partial(tfidf, analyzer="char_wb", ngram_range=(3, 5)),
    "cosine": cosine,
    "semhash": semhash,
}
