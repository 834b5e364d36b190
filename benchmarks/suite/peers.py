"""sentence-transformers, fine-tuned by the recipes of its documentation until the time is up.

It starts from the models that anas starts from. Its threshold is tuned afterwards, outside the time.
"""

import time
from itertools import combinations

import numpy as np
import torch
from datasets import Dataset
from sentence_transformers import (
    CrossEncoder,
    CrossEncoderTrainer,
    CrossEncoderTrainingArguments,
    SentenceTransformer,
    SentenceTransformerTrainer,
    SentenceTransformerTrainingArguments,
)
from sentence_transformers.cross_encoder.losses import BinaryCrossEntropyLoss
from sentence_transformers.sentence_transformer import losses
from transformers import TrainerCallback

from benchmarks.common import has_bfloat16
from benchmarks.suite.terms import ENGLISH, INFERENCE, MULTILINGUAL, split, tuned

BATCH, LEARNING_RATE, WARM_UP, EPOCHS, MOST_PIECES = 16, 2e-5, 0.1, 4, 128


def cross_encoder(data, seconds, seed, folder):
    deadline = time.monotonic() + seconds
    torch.manual_seed(seed)
    name, new_head = INFERENCE if data.english else MULTILINGUAL, {"ignore_mismatched_sizes": True}
    model = CrossEncoder(name, num_labels=1, max_length=MOST_PIECES, model_kwargs=new_head)
    train, tuning = split(data, seed)
    arguments = _arguments(CrossEncoderTrainingArguments, seed, folder)
    _train(CrossEncoderTrainer, model, BinaryCrossEntropyLoss(model), train, arguments, deadline)
    return tuned(data, model.predict, *tuning)


def bi_encoder(data, seconds, seed, folder):
    """With no seconds, the plain cosine."""
    deadline = time.monotonic() + seconds
    model = SentenceTransformer(ENGLISH if data.english else MULTILINGUAL)
    if data.figure == "top-1":
        texts, groups = data.read("train")
        pairs = [
            (texts[a], texts[b]) for a, b in combinations(range(len(texts)), 2) if groups[a] == groups[b]
        ]
        train = [{"anchor": left, "positive": right} for left, right in pairs]
        loss, options = losses.MultipleNegativesRankingLoss, {"batch_sampler": "no_duplicates"}
    else:
        train, tuning = split(data, seed)
        loss, options = losses.CoSENTLoss if data.figure == "Spearman" else losses.OnlineContrastiveLoss, {}
    if seconds:
        arguments = _arguments(SentenceTransformerTrainingArguments, seed, folder, **options)
        _train(SentenceTransformerTrainer, model, loss(model), train, arguments, deadline)

    def encode(texts):
        return model.encode(list(texts), normalize_embeddings=True)

    if data.figure == "top-1":
        known = encode(texts)
        return lambda asked: groups[(encode(asked) @ known.T).argmax(axis=1)]
    return tuned(data, lambda pairs: np.multiply(*map(encode, zip(*pairs, strict=True))).sum(axis=1), *tuning)


def _arguments(kind, seed, folder, **options):
    return kind(
        output_dir=str(folder),
        num_train_epochs=EPOCHS,
        per_device_train_batch_size=BATCH,
        seed=seed,
        use_cpu=True,
        bf16=has_bfloat16(),
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **options,
    )


def _train(trainer, model, loss, train, arguments, deadline):
    """The schedule follows the steps or the clock, whichever is further."""
    started, steps = time.monotonic(), EPOCHS * len(train) / BATCH

    def rate(step):
        progress = max(step / steps, (time.monotonic() - started) / max(deadline - started, 1))
        return max(0.0, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))

    class Deadline(TrainerCallback):
        def on_step_end(self, args, state, control, **others):
            control.should_training_stop |= time.monotonic() >= deadline

    optimizer = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=0.0, fused=True)
    optimizers = optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, rate)
    trainer(
        model=model,
        args=arguments,
        train_dataset=Dataset.from_list(train),
        loss=loss,
        optimizers=optimizers,
        callbacks=[Deadline()],
    ).train()
