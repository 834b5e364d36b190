"""AutoGluon's matcher for text similarity, with its own recipe. It needs `autogluon.multimodal`."""

import pandas as pd
from autogluon.multimodal import MultiModalPredictor

from benchmarks.common import has_bfloat16
from benchmarks.suite.terms import ENGLISH, MULTILINGUAL, split, tuned

SIDES = ["left", "right"]


def matcher(data, seconds, seed, folder):
    rows, (pairs, labels) = split(data, seed)
    predictor = MultiModalPredictor(
        problem_type="text_similarity",
        query="left",
        response="right",
        label="label",
        match_label=1,
        eval_metric="auc",
        path=str(folder / "predictor"),
        enable_progress_bar=False,
    )
    predictor.fit(
        pd.DataFrame(rows).astype({"label": int}),
        tuning_data=pd.DataFrame(pairs, columns=SIDES).assign(label=labels.astype(int)),
        time_limit=seconds,
        seed=seed,
        hyperparameters={
            "model.hf_text.checkpoint_name": ENGLISH if data.english else MULTILINGUAL,
            # Its augmentation would download NLTK's data, and its loaders would compete for the two cores.
            "model.hf_text.text_trivial_aug_maxscale": 0,
            "env.num_workers": 0,
            "env.num_workers_inference": 0,
            "env.precision": "bf16-mixed" if has_bfloat16() else 32,
        },
    )

    def score(asked):
        return predictor.predict_proba(pd.DataFrame(asked, columns=SIDES))[1].to_numpy()

    return tuned(data, score, pairs, labels)
