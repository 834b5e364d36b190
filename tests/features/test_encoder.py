import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from tokenizers import Tokenizer

import anas
from anas.errors import AnasError
from anas.features.encoder import Limits, SentenceEncoder, rough_encoding_seconds
from anas.features.pieces import PIECES_A_BATCH
from tests.encoders import DIMENSIONS, write_tiny_encoder
from tests.samples import STORED_MODEL

TEXTS = ["How do I learn Go?", "Why?", "How do I learn Go?", "Who?", *(f"ticket {n}" for n in range(400))]


@pytest.fixture
def folder(tmp_path):
    return write_tiny_encoder(tmp_path / "tiny")


@pytest.fixture
def encoder(folder):
    return SentenceEncoder.open(folder)


def piece_vectors(folder, text):
    table = onnx.numpy_helper.to_array(onnx.load(folder / "model.onnx").graph.initializer[0])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    return table[tokenizer.encode(text).ids]


@pytest.mark.parametrize(
    ("options", "pool"),
    [
        ({}, np.mean),
        ({"inputs": ("input_ids", "attention_mask")}, np.mean),
        ({"inputs": ("input_ids",), "integers": onnx.TensorProto.INT32}, np.mean),
        ({"pooled": True}, np.max),
    ],
)
def test_a_vector_is_the_pooled_pieces_at_unit_length(tmp_path, options, pool):
    encoder = SentenceEncoder.open(write_tiny_encoder(tmp_path, **options))
    vectors, expected = encoder.encode(TEXTS), pool(piece_vectors(tmp_path, "Why?"), axis=0)
    assert (vectors.shape, vectors.dtype, encoder.dimensions) == ((404, DIMENSIONS), np.float32, DIMENSIONS)
    np.testing.assert_allclose(vectors[1], expected / np.linalg.norm(expected), atol=1e-6)


def test_a_vector_is_the_same_in_a_batch_alone_and_from_threads(folder, encoder):
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(encoder.encode, ([text] for text in TEXTS))))
    # Another encoder, since this one would answer from its memory.
    np.testing.assert_allclose(SentenceEncoder.open(folder).encode(TEXTS), alone, atol=1e-6)


def test_each_distinct_text_is_encoded_once_in_capped_batches(encoder, monkeypatch):
    batches, pooled = [], encoder._run
    monkeypatch.setattr(encoder, "_run", lambda pieces: batches.append(np.stack(pieces)) or pooled(pieces))
    encoder.encode(TEXTS * 2)
    assert sum(map(len, batches)) == len(set(TEXTS))
    assert max(batch.size for batch in batches) <= PIECES_A_BATCH


def test_texts_are_cut_at_256_pieces_with_the_two_markers(encoder):
    vectors = encoder.encode(["a " * 253 + "b", "a " * 253 + "c", "a " * 254 + "b", "a " * 254 + "c"])
    assert not np.allclose(vectors[0], vectors[1])
    np.testing.assert_allclose(vectors[2], vectors[3], atol=1e-6)


def test_odd_texts(encoder):
    vectors = encoder.encode(["", " \n", "\ud800", "a\0b", "你好", "x" * 10**6, "word " * 10**6])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    assert encoder.encode([]).shape == (0, DIMENSIONS)


def test_every_layout_opens_the_same_encoder(folder, encoder):
    assert SentenceEncoder.open(folder / "model.onnx").digest == encoder.digest
    (folder / "onnx").mkdir()
    graph = (folder / "model.onnx").rename(folder / "onnx" / "model.onnx")
    assert SentenceEncoder.open(folder).digest == SentenceEncoder.open(graph).digest == encoder.digest
    assert SentenceEncoder.open(write_tiny_encoder(folder, pooled=True)).digest != encoder.digest


def test_a_model_folder_keeps_it_in_two_flat_files(tmp_path, encoder):
    (model := tmp_path / "model").mkdir()
    assert SentenceEncoder.load(model) is None
    encoder.save(model)
    assert sorted(file.name for file in model.iterdir()) == ["encoder-tokenizer.json", "encoder.onnx"]
    assert SentenceEncoder.load(model).digest == encoder.digest
    (model / "encoder.onnx").unlink()
    with pytest.raises(AnasError, match=r"encoder\.onnx"):
        SentenceEncoder.load(model)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.onnx", None, "has no model.onnx"),
        ("tokenizer.json", None, "needs its tokenizer.json"),
        ("model.onnx", b"<html>", "not an ONNX graph"),
        ("tokenizer.json", b"\xff{", "not a tokenizer"),
    ],
)
def test_a_missing_or_damaged_file_is_named(folder, file, content, message):
    (folder / file).unlink()
    if content:
        (folder / file).write_bytes(content)
    with pytest.raises(AnasError, match=message):
        SentenceEncoder.open(folder)


def test_other_refusals(folder):
    with pytest.raises(AnasError, match="no such file"):
        SentenceEncoder.open(folder / "other")
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_tokens(["text"])
    tokenizer.save(str(folder / "tokenizer.json"))
    with pytest.raises(AnasError, match="its own tokenizer"):
        SentenceEncoder.open(folder)
    with pytest.raises(AnasError, match="it takes pixels"):
        SentenceEncoder.open(write_tiny_encoder(folder, inputs=("pixels",)))


def test_the_estimate_counts_distinct_texts_up_to_the_cut():
    assert (
        rough_encoding_seconds(TEXTS * 2) == rough_encoding_seconds(TEXTS) > rough_encoding_seconds([]) == 0
    )
    assert rough_encoding_seconds(["a" * 2000]) == rough_encoding_seconds(["a" * 10**6])


def test_importing_loads_neither_library():
    code = "import sys, anas.features.encoder; assert not {'onnxruntime', 'tokenizers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_recent_texts_are_remembered_within_a_bound(folder, monkeypatch):
    files = [(folder / name).read_bytes() for name in ("model.onnx", "tokenizer.json")]
    encoder = SentenceEncoder(*files, folder, Limits(remembered_bytes=2000))
    counts = []
    run = encoder._run
    monkeypatch.setattr(encoder, "_run", lambda pieces: counts.append(len(pieces)) or run(pieces))
    first = encoder.interpret(TEXTS[:2], np.array([[0, 1]]))
    again = encoder.interpret(TEXTS[:2], np.array([[1, 0]]))
    assert sum(counts) == 2
    np.testing.assert_allclose(first.similarity, again.similarity, atol=1e-6)
    encoder.encode(TEXTS[4:14])
    encoder.encode(TEXTS[:2])
    assert sum(counts) == 14


def write_settings(folder, name, **settings):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(settings))


def test_a_models_own_pooling_and_prompt_are_used_and_kept(folder, tmp_path):
    write_settings(
        folder, "1_Pooling/config.json", pooling_mode_cls_token=True, pooling_mode_mean_tokens=False
    )
    write_settings(
        folder, "config_sentence_transformers.json", prompts={"a": "ask: "}, default_prompt_name="a"
    )
    pieces = piece_vectors(folder, "ask: Why?")
    expected = pieces[0] + pieces.mean(axis=0)
    SentenceEncoder.open(folder).save(tmp_path)
    encoder = SentenceEncoder.load(tmp_path)
    why = Tokenizer.from_file(str(folder / "tokenizer.json")).encode("Why?", add_special_tokens=False).ids[:4]
    for vectors in (encoder.encode(["Why?"]), encoder.encode_pieces([why])):
        np.testing.assert_allclose(vectors[0], expected / np.linalg.norm(expected), atol=1e-6)


def test_e5_gets_the_prompt_of_its_model_card(encoder, tmp_path):
    e5 = SentenceEncoder.open(write_tiny_encoder(tmp_path / "e5-small-v2"))
    np.testing.assert_allclose(e5.encode(["Why?"]), encoder.encode(["query: Why?"]), atol=1e-6)


def test_a_graph_that_pools_keeps_its_word_pieces_unless_a_stored_model_did_without(encoder, tmp_path):
    folder, texts, pair = write_tiny_encoder(tmp_path / "pooled", pooled=True), TEXTS[:2], np.array([[0, 1]])
    expected = encoder.interpret(texts, pair).similarity
    np.testing.assert_allclose(SentenceEncoder.open(folder).interpret(texts, pair).similarity, expected)
    (folder / "model.onnx").rename(folder / "encoder.onnx")
    (folder / "tokenizer.json").rename(folder / "encoder-tokenizer.json")
    stored = SentenceEncoder.load(folder).interpret(texts, pair)
    assert stored.similarity[0, 0] == pytest.approx(stored.vectors[0] @ stored.vectors[1], abs=1e-3)


def test_too_little_memory_is_not_blamed_on_the_graph(folder, monkeypatch):
    def run_out(*arguments, **options):
        raise RuntimeError("Exception during initialization: std::bad_alloc")

    monkeypatch.setattr("onnxruntime.InferenceSession", run_out)
    with pytest.raises(AnasError, match="too little memory"):
        SentenceEncoder.open(folder)


def test_it_keeps_no_threads_so_the_child_of_a_fork_encodes_and_exits(folder):
    code = """if True:
        import os, pathlib, sys, numpy, onnxruntime, joblib, psutil
        from anas.features.encoder import SentenceEncoder
        before = psutil.Process().num_threads()
        encoder = SentenceEncoder.open(pathlib.Path(sys.argv[1]))
        assert psutil.Process().num_threads() <= before + 1  # The pool's may still be on its way out.
        encoder.encode([f"ticket {n}" for n in range(500)])
        if os.fork():
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        assert len(encoder.encode([f"question {n}" for n in range(500)])) == 500
    """
    subprocess.run([sys.executable, "-c", code, folder], check=True, timeout=120)


def test_it_keeps_within_a_containers_cpu_quota(encoder, monkeypatch):
    def run(self, pieces):
        threads.add(threading.get_ident())
        return real(self, pieces)

    threads, real = set(), SentenceEncoder._run
    monkeypatch.setattr(SentenceEncoder, "_run", run)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    encoder.encode(["word " * length for length in range(1, 50)])
    assert len(threads) == 1


def test_an_exported_feed_turns_telemetry_off(tmp_path):
    anas.load(STORED_MODEL).save(tmp_path / "export")
    code = "import os, anas_feed; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "export", env=environment, check=True)
