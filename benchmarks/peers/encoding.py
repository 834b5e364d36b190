"""Encode texts with all-MiniLM-L6-v2 in one way, for `benchmarks.speed`.

python -P benchmarks/peers/encoding.py WAY FOLDER

It imports only what that way needs, so it runs with an earlier anas, or in an environment that has none.
"""

import json
import os
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import local

import numpy as np

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BACK_ENDS = ("PyTorch", "PyTorch, bfloat16", "ONNX, int8", "OpenVINO", "OpenVINO, static int8")
"""Of sentence-transformers."""
OWN_GRAPH = "The int8 graph of anas in OpenVINO"
CALIBRATION_TEXTS = 32
PIECES_A_BATCH = 1024


def sentence_transformer(way, weights, folder, calibration):
    """Open the model with that back end. Its int8 forms are exported to `folder`, as its manual says."""
    import sentence_transformers as library

    def opened(name, backend, **options):
        return library.SentenceTransformer(name, device="cpu", backend=backend, model_kwargs=options)

    if way.startswith("PyTorch"):
        return opened(weights, "torch", dtype="bfloat16" if "bfloat16" in way else "float32")
    if way == "OpenVINO":
        return opened(weights, "openvino")
    saved = f"{folder}/model"
    backend = "onnx" if way.startswith("ONNX") else "openvino"
    model = opened(weights, backend)
    model.save(saved)
    if backend == "onnx":
        library.export_dynamic_quantized_onnx_model(model, "avx512_vnni", saved)
        return opened(saved, backend, file_name="onnx/model_qint8_avx512_vnni.onnx")
    from optimum.intel import OVQuantizationConfig

    data = Path(folder, "calibration")
    data.mkdir()
    (data / "train.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in calibration))
    source = {"dataset_name": str(data), "dataset_config_name": "default", "dataset_split": "train"}
    settings = OVQuantizationConfig(num_samples=len(calibration))
    library.export_static_quantized_openvino_model(model, settings, saved, column_name="text", **source)
    return opened(saved, backend, file_name="openvino/openvino_model_qint8_quantized.xml")


def own_graph_in_openvino(folder):
    """Batched as anas does: texts of one length, with a batch for each core."""
    import openvino
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(f"{folder}/encoder-tokenizer.json")
    tokenizer.no_padding()
    settings = {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": str(os.cpu_count())}
    model = openvino.compile_model(f"{folder}/encoder.onnx", "CPU", settings)
    names = [each.any_name for each in model.inputs]
    requests = local()

    def run(rows):
        if not hasattr(requests, "own"):
            requests.own = model.create_infer_request()
        ids = np.array(rows)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        return requests.own.infer({name: inputs[name] for name in names})[0].mean(axis=1)

    def encode(texts):
        rows = [each.ids for each in tokenizer.encode_batch_fast(texts)]
        by_length = defaultdict(list)
        for number, row in enumerate(rows):
            by_length[len(row)].append(number)
        batches = []
        for length, members in by_length.items():
            size = PIECES_A_BATCH // length
            batches += [members[start : start + size] for start in range(0, len(members), size)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            vectors = list(pool.map(run, ([rows[number] for number in batch] for batch in batches)))
        return np.concatenate(vectors)[np.argsort(np.concatenate(batches))]

    return encode


def rounds(way, folder, job):
    """Give two functions from texts to vectors. The faster one counts."""
    if way in BACK_ENDS:
        model = sentence_transformer(way, job["weights"], folder, job["timed"][:CALIBRATION_TEXTS])
        return [partial(model.encode, batch_size=size) for size in (32, 128)]
    if way == OWN_GRAPH:
        return 2 * [own_graph_in_openvino(folder)]
    if way == "release":
        from anas.collection.encoders.choice import choose_encoder
    else:
        from anas.retrieval.encoders.choice import choose_encoder
    return 2 * [choose_encoder(MODEL, []).encode]


def main(way, folder):
    # OpenVINO and its quantiser report their use to Intel, except in CI.
    os.environ.update(CI="true", NNCF_CI="1")
    job = json.loads(Path(folder, "job.json").read_text())
    seconds = []
    for encode in rounds(way, folder, job):
        encode(job["timed"][:100])
        started = time.perf_counter()
        encode(job["timed"])
        seconds.append(time.perf_counter() - started)
    np.savez(Path(folder, "encoded.npz"), seconds=min(seconds), vectors=encode(job["judged"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
