"""Other ways to link or deduplicate a whole collection with no labels.

Each takes a pool, and gives its default cut and a function from a cut to the partners of the joined rows.
"""

import numpy as np
from rapidfuzz import fuzz
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.process import cpdist
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from benchmarks.peers.retrieval import semhash_of

NEIGHBOURS = 10


def joined_texts(pool):
    return [" ".join(filter(None, cells)) for cells in pool.rows]


def nearest_by_characters(pool):
    """Each row's nearest, or each left row's among the right ones, and their cosines."""
    vectors = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True).fit_transform(
        joined_texts(pool)
    )
    search = NearestNeighbors(n_neighbors=NEIGHBOURS, metric="cosine").fit(vectors[pool.left_rows :])
    distances, found = search.kneighbors(vectors[: pool.left_rows] if pool.left_rows else None)
    return np.repeat(np.arange(len(found)), NEIGHBOURS), found.ravel() + pool.left_rows, 1 - distances.ravel()


def decider(pool, left, right, scores):
    """A left row takes its best match. In one file, a free row joins the group of its best link."""
    order = np.argsort(-scores, kind="stable")

    def partners_at(cut):
        links = order[scores[order] >= cut]
        pairs = list(zip(left[links].tolist(), right[links].tolist(), strict=True))
        if pool.left_rows:
            return dict(reversed(pairs))
        leaders = {}
        for one, other in pairs:
            if one not in leaders or other not in leaders:
                leaders[one] = leaders[other] = leaders.get(one, leaders.get(other, one))
        return {row: leader for row, leader in leaders.items() if row != leader}

    return partners_at


def tfidf(pool):
    """With the cut that anas 0.2 had for a similarity."""
    return decider(pool, *nearest_by_characters(pool)), 0.8


def mixture(pool):
    """ZeroER's idea without its transitivity: two Gaussians over each column's similarities, by EM."""
    left, right, cosines = nearest_by_characters(pool)
    features = [cosines]
    for cells in np.char.lower(np.array(pool.rows, str)).T:
        for scorer, top in ((fuzz.ratio, 100), (fuzz.token_set_ratio, 100), (JaroWinkler.similarity, 1)):
            features.append(cpdist(cells[left].tolist(), cells[right].tolist(), scorer=scorer) / top)
    features = np.transpose(features)
    is_likely = cosines >= 0.5
    means = [features[~is_likely].mean(axis=0), features[is_likely].mean(axis=0)]
    model = GaussianMixture(2, covariance_type="full", reg_covar=0.01, means_init=means, random_state=0).fit(
        features
    )
    chances = model.predict_proba(features)[:, model.means_[:, 0].argmax()]
    # Many probabilities round to 1, and the cosine orders those.
    return decider(pool, left, right, chances + 1e-6 * cosines), 0.5


def semhash(pool):
    texts = joined_texts(pool)
    stored = texts[pool.left_rows :]
    found = semhash_of(stored)
    first_rows = {text: row for row, text in reversed(list(enumerate(stored, pool.left_rows)))}

    def partners_at(cut):
        if pool.left_rows:
            removed = found.deduplicate(texts[: pool.left_rows], cut).filtered
        else:
            removed = found.self_deduplicate(cut).filtered
        kept = {each.record: first_rows[each.duplicate_of] for each in removed}
        partners = {
            row: kept[text] for row, text in enumerate(texts[: pool.left_rows or None]) if text in kept
        }
        return {row: partner for row, partner in partners.items() if row != partner}

    return partners_at, 0.9


PEERS = {"semhash": semhash, "mixture": mixture, "tfidf": tfidf}
