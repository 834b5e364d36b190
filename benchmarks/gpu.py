"""Every GPU figure, in under ten minutes. It needs only Keras, on JAX or on TensorFlow.

python -m benchmarks.gpu [--quora FILE] [--out FILE]

On the GPU and on the processor, it times an epoch of the paper's network and of a cross-encoder, as anas
trains them and in stock Keras, and checks that all give the same answers. Weights and word vectors are
random, so nothing is downloaded. Each step is a process, after which the result file is written.
"""

import argparse
import csv
import gzip
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from importlib.metadata import packages_distributions, version
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import median
from unittest.mock import MagicMock

import numpy as np

ROOT = Path(__file__).parents[1]
LIMIT_SECONDS = 570
STEP_SECONDS = 120
TRAINING_PAIRS = 334_900
TOKENS = 25
WORDS = 80_000
CHECKED_PAIRS = 64
TOLERANCE = 0.02
"""In probability. It admits a GPU's products in TF32 and bfloat16."""

MINILM = {
    "num_hidden_layers": 6,
    "hidden_size": 384,
    "intermediate_size": 1536,
    "num_attention_heads": 12,
    "max_position_embeddings": 512,
    "vocab_size": 30_522,
}
FROZEN_LAYERS = 2
PIECES = 2 * TOKENS + 3
CROSS_ENCODER_BATCH = 16


def read_quora(path, most):
    """Word numbers of shape (pairs, 2, TOKENS), padded with 0, and the labels."""
    numbers = {}
    ids = np.zeros((most, 2, TOKENS), np.int32)
    labels = []
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="," if ".csv" in path.suffixes else "\t")
        if not {"question1", "question2", "is_duplicate"} <= set(rows.fieldnames or ()):
            sys.exit(f"{path} lacks the columns question1, question2 and is_duplicate.")
        for pair, row in zip(ids, rows, strict=False):
            for slots, text in zip(pair, (row["question1"], row["question2"]), strict=True):
                words = re.findall(r"\w+|\S", (text or "").lower())[:TOKENS]
                slots[: len(words)] = [numbers.setdefault(word, len(numbers) + 1) for word in words]
            labels.append(row["is_duplicate"] == "1")
    return ids[: len(labels)], np.array(labels, np.float32)


def make_up_pairs(pairs):
    """As `read_quora` gives them, with about its lengths and its distinct words in a batch."""
    random = np.random.default_rng(0)
    frequencies = (np.arange(WORDS) + 3.0) ** -1.28
    ids = 1 + random.choice(WORDS, (pairs, 2, TOKENS), p=frequencies / frequencies.sum())
    lengths = random.lognormal(2.45, 0.42, (pairs, 2, 1)).round().clip(1, TOKENS)
    labels = random.random(pairs) < 0.37
    return (ids * (np.arange(TOKENS) < lengths)).astype(np.int32), labels.astype(np.float32)


class PapersNetwork:
    """Each of `anas` and `stock` gives a function that trains on so many pairs, and one that answers."""

    def __init__(self, ids, labels):
        from anas.families.networks.families import WordNetwork
        from harness.literal import literal_network

        self.ids = ids
        self.labels = labels
        self.settings = WordNetwork()
        self.batch_size = self.settings.batch_size
        self.table = np.random.default_rng(0).normal(0, 0.4, (ids.max() + 1, 300)).astype(np.float32)
        self.table[0] = 0
        self.model = literal_network(self.settings, self.table, TOKENS)
        # Keras's own draws differ between devices.
        random = np.random.default_rng(1)
        for weight in self.model.trainable_weights:
            if weight.name == "kernel":
                weight.assign(random.normal(0, (2 / weight.shape[0]) ** 0.5, weight.shape).astype(np.float32))

    def stock(self):
        def train(pairs):
            inputs = [self.ids[:pairs, 0], self.ids[:pairs, 1]]
            self.model.fit(inputs, self.labels[:pairs], batch_size=self.batch_size, verbose=0)

        return train, lambda pairs: self.model.predict_on_batch([self.ids[:pairs, 0], self.ids[:pairs, 1]])[
            :, 0
        ]

    def anas(self):
        corpus = self._corpus()
        learner, feed = self._learner_and_feed(corpus)

        def train(pairs):
            for rows in feed.epoch(pairs, self.batch_size):
                learner.step(feed.for_training(rows), corpus.targets(rows), self.settings.learning_rate)

        return train, lambda pairs: sigmoid(feed.score(learner.predict, corpus.train[:pairs]))

    def _learner_and_feed(self, corpus):
        from anas.families.networks.architecture.network import Network
        from anas.families.networks.feed import NetworkFeed
        from anas.families.networks.training import equip
        from anas.runs.jobs import Budget, Training
        from anas.training.backend import ON_JAX
        from anas.training.checkpoint import restore
        from anas.training.learner import KerasLearner

        _, *statistics = self.model.non_trainable_weights
        weights = b"".join(each.numpy().tobytes() for each in [*self.model.trainable_weights, *statistics])
        if ON_JAX or find_spec("numba"):
            budget = Budget(pairs=50 * TRAINING_PAIRS)
            job = Training(candidate=self.settings.candidate, budget=budget, seed=0)
            return equip(self.settings, job, corpus, weights)
        # The fast path of a processor needs Numba. This is the one that a GPU takes.
        network = Network(self.settings, corpus.sizes)
        restore(network, weights)
        random = np.random.default_rng(0)
        feed = NetworkFeed(corpus=corpus, random=random, compared=False, swaps=False, network=network)
        return KerasLearner(network, self.settings.recipe, TOKENS), feed

    def _corpus(self):
        from anas.dataset.corpus import Corpus
        from anas.features.texts import TokenizedTexts

        words = len(self.table)
        texts = TokenizedTexts(
            ids=self.ids.reshape(-1, TOKENS),
            sentence_vectors=np.zeros((2 * len(self.ids), 0), np.float32),
            pair_keys=np.zeros(0, np.int64),
            similarity=np.zeros((0, 0), np.float32),
            ranks=np.zeros(words, np.int32),
            rarity=np.ones(words, np.float32),
            stems=np.arange(words, dtype=np.int32),
            numeric=np.zeros(words, bool),
            spellings=np.zeros((words, 0), np.uint64),
        )
        rows = np.column_stack([np.arange(len(texts.ids)).reshape(-1, 2), self.labels]).astype(np.int32)
        return Corpus(
            texts=texts, strings=[], max_tokens=TOKENS, table=self.table, train=rows, validation=rows
        )


class CrossEncoder:
    """Of all-MiniLM-L6-v2's shape, with a piece for each word. Both forms freeze the same lower layers.

    anas trains adapters on batches of like length. Stock Keras trains whole layers on rows of one length.
    """

    batch_size = CROSS_ENCODER_BATCH

    def __init__(self, ids, labels):
        self.labels = labels
        pieces = np.where(ids > 0, 2 + ids % (MINILM["vocab_size"] - 2), 0)
        marker = np.ones((len(ids), 1), np.int32)
        rows = np.hstack([marker, pieces[:, 0], marker, pieces[:, 1], marker])
        order = np.argsort(rows == 0, axis=1, kind="stable")
        self.ids = np.take_along_axis(rows, order, axis=1)
        self.types = ((order > TOKENS + 1) & (self.ids > 0)).astype(np.int32)
        self.weights = random_transformer()

    def anas(self):
        from anas.families.transformers.learner import AdapterLearner, fastest_products
        from anas.families.transformers.network import PairTransformer
        from anas.training.backend import on_gpu

        # On a processor, the choice of bfloat16 needs llvmlite.
        products = fastest_products() if on_gpu() or find_spec("llvmlite") else "float32"
        network = PairTransformer(self._design(), np.random.default_rng(0), products=products)
        network.trained["verdict"].assign(self.weights["verdict"])
        learner = AdapterLearner(network, "cross-entropy", beat=lambda: None)
        lengths = np.count_nonzero(self.ids, axis=1)
        random = np.random.default_rng(0)

        def train(pairs):
            # New pairs each time, since the frozen layers' outputs are remembered.
            drawn = random.permutation(len(self.ids))[:pairs]
            for chunk in np.split(drawn, range(512, pairs, 512)):
                by_length = chunk[np.argsort(lengths[chunk])]
                for rows in np.split(by_length, range(self.batch_size, len(chunk), self.batch_size)):
                    learner.step(self._batch(rows), self.labels[rows], 0.001)

        return train, lambda pairs: sigmoid(learner.predict(self._batch(np.arange(pairs))))

    def _design(self):
        from anas.data.pretrained.backbones.bert import Bert
        from anas.data.pretrained.folder import Pretrained
        from anas.families.transformers.design import Design
        from anas.features.pieces import InputFormat

        weights = self.weights

        class InMemory(Pretrained):
            def weights(self, layers, with_head=False):
                return {name: each for name, each in weights.items() if name not in ("table", "verdict")}

        model = InMemory(folder=None, changed=0, backbone=Bert(MINILM), pipeline=None, labels=())
        layers = MINILM["num_hidden_layers"]
        reading = InputFormat(PIECES, "joint")
        return Design(model=model, reading=reading, layers=layers, frozen=FROZEN_LAYERS, rank=16, words=False)

    def _batch(self, rows):
        from anas.features.pieces import PADDING

        length = np.count_nonzero(self.ids[rows], axis=1).max()
        ids = self.ids[rows, :length]
        types = self.types[rows, :length]
        return {
            "ids": ids,
            "words": self.weights["table"][ids],
            "positions": np.tile(np.arange(length, dtype=np.int32), (len(rows), 1)),
            "types": types,
            "sides": np.where(ids > 0, types, PADDING).astype(np.int32),
            "offsets": np.zeros(len(rows), np.float32),
        }

    def stock(self):
        model = stock_transformer(self.weights)
        positions = np.tile(np.arange(PIECES, dtype=np.int32), (len(self.ids), 1))

        def inputs(pairs):
            return [self.ids[:pairs], positions[:pairs], self.types[:pairs]]

        def train(pairs):
            model.fit(inputs(pairs), self.labels[:pairs], batch_size=self.batch_size, verbose=0)

        return train, lambda pairs: model.predict_on_batch(inputs(pairs))[:, 0]


def random_transformer():
    """Weights under anas's names. Kernels are (outputs, inputs)."""
    random = np.random.default_rng(0)
    width = MINILM["hidden_size"]
    inner = MINILM["intermediate_size"]
    weights = {
        "table": random.normal(0, 0.1, (MINILM["vocab_size"], width)),
        "positions": random.normal(0, 0.02, (MINILM["max_position_embeddings"], width)),
        "types": random.normal(0, 0.02, (2, width)),
        "verdict": random.normal(0, 0.1, width),
    }
    dense = dict.fromkeys(["query", "key", "value", "mix"], (width, width))
    dense |= {"expand": (inner, width), "reduce": (width, inner)}
    norms = ["norm"]
    for number in range(MINILM["num_hidden_layers"]):
        norms += [f"{number}/mix_norm", f"{number}/reduce_norm"]
        for name, shape in dense.items():
            weights[f"{number}/{name}/kernel"] = random.normal(0, 0.02, shape)
            weights[f"{number}/{name}/bias"] = np.zeros(shape[0])
    for name in norms:
        weights |= {f"{name}/kernel": np.ones(width), f"{name}/bias": np.zeros(width)}
    return {name: each.astype(np.float32) for name, each in weights.items()}


def stock_transformer(weights):
    """BERT in stock Keras layers, with a mean over the pieces and one output."""
    import keras
    from keras import layers, ops

    heads = MINILM["num_attention_heads"]
    inputs = [keras.Input((PIECES,), dtype="int32") for _ in range(3)]
    present = ops.not_equal(inputs[0], 0)

    def applied(layer, names, *arguments, **options):
        outputs = layer(*arguments, **options)
        values = [weights[f"{name}/{part}"].T for name in names for part in ("kernel", "bias")]
        layer.set_weights([each.reshape(own.shape) for each, own in zip(values, layer.weights, strict=True)])
        return outputs

    def norm(name, values, trainable):
        return applied(layers.LayerNormalization(epsilon=1e-12, trainable=trainable), [name], values)

    embedded = [
        layers.Embedding(*weights[name].shape, weights=[weights[name]], trainable=False)(indices)
        for name, indices in zip(("table", "positions", "types"), inputs, strict=True)
    ]
    pieces = norm("norm", layers.Add()(embedded), trainable=False)
    for number in range(MINILM["num_hidden_layers"]):
        trains = number >= FROZEN_LAYERS
        attention = layers.MultiHeadAttention(heads, MINILM["hidden_size"] // heads, trainable=trains)
        names = [f"{number}/{name}" for name in ("query", "key", "value", "mix")]
        mixed = applied(attention, names, pieces, pieces, attention_mask=ops.expand_dims(present, 1))
        pieces = norm(f"{number}/mix_norm", pieces + mixed, trains)
        expand = layers.Dense(MINILM["intermediate_size"], "gelu", trainable=trains)
        reduce = layers.Dense(MINILM["hidden_size"], trainable=trains)
        reduced = applied(reduce, [f"{number}/reduce"], applied(expand, [f"{number}/expand"], pieces))
        pieces = norm(f"{number}/reduce_norm", pieces + reduced, trains)
    mean = layers.GlobalAveragePooling1D()(pieces, mask=present)
    verdict = layers.Dense(1, "sigmoid")
    model = keras.Model(inputs, verdict(mean))
    verdict.kernel.assign(weights["verdict"][:, None])
    model.compile(keras.optimizers.Adam(2e-5), "binary_crossentropy")
    return model


def sigmoid(logits):
    return 1 / (1 + np.exp(-logits))


MODELS = {"paper": PapersNetwork, "cross-encoder": CrossEncoder}
FORMS = ("anas", "stock")


def time_epoch(train, batch_size, pairs, seconds):
    """The median of three rounds, each a whole epoch or as much of one as the seconds allow."""

    def timed(size):
        started = time.perf_counter()
        train(size)
        return time.perf_counter() - started

    brief = min(pairs, 2 * batch_size)
    first_steps = timed(brief)
    size = brief
    # A round that compiles for a new shape, or that is too brief, misjudges the pace. So the size grows.
    for _ in range(3):
        affordable = int(size * seconds / 6 / timed(size)) // batch_size * batch_size
        size = min(pairs, max(size, affordable))
    rounds = [timed(size) * pairs / size for _ in range(3)]
    return {
        "compile_seconds": round(first_steps, 2),
        "epoch_seconds": round(median(rounds), 3),
        "epoch_seconds_range": [round(min(rounds), 3), round(max(rounds), 3)],
        "timed_pairs": size,
        "epoch_is_projected": size < pairs,
    }


def perform(step, data, seconds):
    """One step, in this process."""
    # anas imports these two to read texts, and here it is given numbers.
    for name in ("cachetools", "regex"):
        if find_spec(name) is None:
            sys.modules[name] = MagicMock()
    from anas.training.loading import device_names

    devices = device_names()
    if step == "devices":
        return {"devices": devices}
    _, name, form = step.split("/")
    arrays = np.load(data)
    model = MODELS[name](arrays["ids"], arrays["labels"])
    train, answer = getattr(model, form)()
    answers = answer(CHECKED_PAIRS).tolist()
    timing = time_epoch(train, model.batch_size, len(model.labels), seconds)
    return {"device": devices[-1], **timing, "answers": answers}


def in_a_process(step, data, seconds, timeout):
    """A step's figures, or its error."""
    environment = dict(os.environ)
    if step.startswith("cpu"):
        environment |= {"CUDA_VISIBLE_DEVICES": "-1", "JAX_PLATFORMS": "cpu"}
    command = [sys.executable, "-m", "benchmarks.gpu", "--step", step, data, "--seconds", str(seconds)]
    try:
        done = subprocess.run(
            command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=timeout
        )
    except subprocess.TimeoutExpired:
        return {"error": f"no result in {timeout:.0f} s"}
    if done.returncode:
        return {"error": f"exit status {done.returncode}", "log": done.stderr[-3000:]}
    return json.loads(done.stdout.splitlines()[-1])


def compare(steps, answers):
    """For each model: how many times as fast anas is, and the largest gap between any two forms' answers."""
    found = {}
    for name in MODELS:
        own = np.array([each for step, each in answers.items() if f"/{name}/" in step])
        if len(own) < 2:
            continue
        gap = float(np.ptp(own, axis=0).max())
        found[name] = {"answers_compared": len(own), "largest_gap": gap, "answers_agree": gap <= TOLERANCE}
        for title, ours, theirs in [
            ("gpu_times_the_cpu", f"gpu/{name}/anas", f"cpu/{name}/anas"),
            ("gpu_times_stock_keras", f"gpu/{name}/anas", f"gpu/{name}/stock"),
            ("cpu_times_stock_keras", f"cpu/{name}/anas", f"cpu/{name}/stock"),
        ]:
            if ours in answers and theirs in answers:
                found[name][title] = round(steps[theirs]["epoch_seconds"] / steps[ours]["epoch_seconds"], 2)
    return found


def output_of(*command):
    try:
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def origin(backend):
    """An entry of `measured`, as in the other result files."""
    cpuinfo = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    machine = {
        "processor": names[0] if names else platform.machine(),
        "cores": len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count(),
        "gpus": output_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").splitlines(),
        "python": platform.python_version(),
        "keras": version("keras"),
        backend: installed_version(backend),
        "numba": find_spec("numba") is not None,
    }
    commit = output_of("git", "rev-parse", "--short=7", "HEAD") or "unknown"
    return {"parts": ["steps", "comparison"], "commit": commit, "seeds": [0], "machine": machine}


def installed_version(module):
    """TensorFlow is also distributed under other names."""
    return version(packages_distributions().get(module, [module])[0])


def main(options):
    deadline = time.monotonic() + LIMIT_SECONDS
    backend = os.environ.setdefault("KERAS_BACKEND", "tensorflow" if find_spec("tensorflow") else "jax")
    if backend not in ("jax", "tensorflow") or not (find_spec("keras") and find_spec(backend)):
        sys.exit("This needs Keras, with KERAS_BACKEND set to jax or tensorflow and that library installed.")
    ids, labels = read_quora(options.quora, options.pairs) if options.quora else make_up_pairs(options.pairs)
    steps = {}
    answers = {}
    result = {"data": "quora" if options.quora else "made up", "pairs": len(labels), "steps": steps}
    result |= {"backend": backend, "measured": [origin(backend)]}

    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "pairs.npz")
        np.savez(data, ids=ids, labels=labels)
        found = in_a_process("devices", data, 0, STEP_SECONDS)
        if "error" in found:
            sys.exit(f"Keras does not load: {found.get('log') or found['error']}")
        has_gpu = any(name.startswith("gpu") for name in found["devices"])
        if not has_gpu:
            print(f"{backend} finds no GPU, so only the processor is timed.", flush=True)
        plan = ["/".join(each) for each in product(["gpu"] * has_gpu + ["cpu"], MODELS, FORMS)]
        for step in plan:
            timeout = max(0, min(STEP_SECONDS, deadline - time.monotonic()))
            steps[step] = in_a_process(step, data, options.seconds, timeout)
            if "answers" in steps[step]:
                answers[step] = steps[step].pop("answers")
            result["comparison"] = compare(steps, answers)
            options.out.write_text(json.dumps(result, indent=2) + "\n")
            print(step, json.dumps(steps[step]), flush=True)
    print(json.dumps(result["comparison"], indent=2))
    if len(answers) < len(plan) or not all(each["answers_agree"] for each in result["comparison"].values()):
        sys.exit(f"A step failed, or the answers differ. See {options.out}.")


def parse_options():
    usual = Path(os.environ.get("ANAS_TEST_DATA", "."), "quora.tsv.gz")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--quora", type=Path, default=usual if usual.is_file() else None, help="the real pairs"
    )
    parser.add_argument("--out", type=Path, default=ROOT / "benchmarks/results/gpu.json", help="the result")
    parser.add_argument("--pairs", type=int, default=TRAINING_PAIRS, help="in an epoch")
    parser.add_argument("--seconds", type=float, default=18, help="of training in each step")
    parser.add_argument("--step", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.pairs < CHECKED_PAIRS:
        parser.error(f"--pairs must be {CHECKED_PAIRS} or more")
    if options.quora and not options.quora.is_file():
        parser.error(f"--quora: there is no file {options.quora}")
    if not options.out.parent.is_dir():
        parser.error(f"--out: there is no folder {options.out.parent}")
    return options


if __name__ == "__main__":
    options = parse_options()
    if options.step:
        print(json.dumps(perform(*options.step, options.seconds)))
    else:
        main(options)
