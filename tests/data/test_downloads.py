import hashlib
import io
import json
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants, hf_hub_download

import anas
from anas.data import catalogue
from anas.data.catalogue import BUILT_IN, ENGLISH, MULTILINGUAL, Form
from anas.data.downloads import DOWNLOADS, File, cached, fetch
from anas.data.hub import cached_model, locate_model
from anas.data.pairs import read_pairs
from anas.data.sources import fetch_by_name, locate_data, locate_encoder, locate_vectors
from anas.data.vectors import open_vectors
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from tests.encoders import write_tiny_encoder
from tests.samples import STORED_MODEL
from tests.saved_pipelines import TEXTS, write_saved
from tests.transformers import write_tiny_transformer

with zipfile.ZipFile(_buffer := io.BytesIO(), "w") as _archive:
    _archive.writestr("glove.6B.300d.txt", "the 0.1 0.2\n")
GLOVE = _buffer.getvalue()
PAIRS = b"question1\tquestion2\tis_duplicate\nWhy not?\tHow so?\t1\n"
REPLIES = {"/glove": GLOVE, "/quora": PAIRS, "/page": b"<html>Please sign in</html>"}
PUBLISHED = dict(DOWNLOADS)
MODEL = {
    "model.safetensors": b"w" * 2_000_000,
    "onnx/model.onnx": b"graph",
    "tokenizer.json": b"{}",
    "1_Pooling/config.json": b"{ }",
    "pytorch_model.bin": b"a pickle",
}
MAIN = "a" * 40
OFFLINE = ("ANAS_OFFLINE", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE")


def digest(content):
    return hashlib.sha256(content).hexdigest()


class Mirror(BaseHTTPRequestHandler):
    """Serves `REPLIES`, and as much of the hub's protocol as its client needs."""

    def do_GET(self):
        if self.path.startswith("/api/") and not self.path.startswith("/api/models"):
            return self.send_error(404)
        self.server.asked.append(self.path)
        self.server.headers.append(self.headers)
        if self.server.hangs_up:
            return None
        if (content := REPLIES.get(self.path) or self.from_hub()) is None:
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start >= len(content):
            return self.send_error(416)
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(content) - start)
        self.send_header("ETag", digest(content))
        self.send_header("X-Repo-Commit", self.server.commit)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content[start:].replace(*self.server.damage))

    def do_HEAD(self):
        self.do_GET()

    def from_hub(self):
        parts = self.path.partition("?")[0].removeprefix("/api/models").split("/", 5)[1:]
        files, commit = self.server.files, self.server.commit
        match parts:
            case [owner, name] | [owner, name, "revision", "main"]:
                return json.dumps({"id": f"{owner}/{name}", "sha": commit}).encode()
            case [owner, name, "revision", revision] if revision == commit:
                return json.dumps({"id": f"{owner}/{name}", "sha": commit}).encode()
            case [_, _, "tree", _]:
                return json.dumps([entry(*file) for file in files.items()]).encode()
            case [_, _, "resolve", _, path]:
                return files.get(path)

    def log_message(self, *arguments):
        pass


def entry(path, content):
    lfs = {"oid": digest(content), "size": len(content), "pointerSize": 1}
    return {"type": "file", "path": path, "size": len(content), "oid": MAIN, "lfs": lfs}


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """Points every download at a server on loopback. `server.mirrors(*paths)` says where on it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.asked, server.headers, server.files, server.commit = [], [], dict(MODEL), MAIN
    server.damage = b"", b""
    server.hangs_up = False
    address = f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def mirrors(*paths):
        for name, download in PUBLISHED.items():
            file = File(tuple(address + path for path in paths), None if name == "quora" else digest(GLOVE))
            monkeypatch.setitem(DOWNLOADS, name, replace(download, files=dict.fromkeys(download.files, file)))
        return server.asked

    server.mirrors = mirrors
    mirrors("/gone")
    for name, model in BUILT_IN.items():
        sources = {
            form: replace(source, sha256=source.sha256 and digest(MODEL[form.value]))
            for form, source in model.sources.items()
        }
        monkeypatch.setitem(BUILT_IN, name, replace(model, sources=sources))
    # The hub client reads HF_ENDPOINT once, when it is imported.
    monkeypatch.setattr(constants, "ENDPOINT", address)
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANAS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_TOKEN", "made-up")
    for name in (*OFFLINE, "HF_HOME", "HF_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    yield server
    server.shutdown()
    server.server_close()


def test_every_address_is_https():
    files = [file for download in PUBLISHED.values() for file in download.files.values()]
    assert all(url.startswith("https://") for file in files for url in file.mirrors)


def test_mirrors_are_tried_in_turn_and_the_result_is_kept(server):
    asked = server.mirrors("/gone", "/page", "/quora")
    assert read_pairs(locate_data("quora")).left == ["Why not?"]
    assert fetch("quora").read_bytes() == PAIRS
    assert asked == ["/gone", "/page", "/quora"]


@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_wrong_reply_is_not_kept(server, name):
    server.mirrors("/gone", "/page")
    with pytest.raises(AnasError, match=r"(?s)Could not download.*404.*not the expected file"):
        fetch(name)
    assert not list(Path("cache", name).iterdir())


def test_one_changed_byte_fails_the_checksum(server):
    server.mirrors("/glove")
    server.damage = b"0.1", b"0.7"
    with pytest.raises(AnasError, match="not the expected file"):
        fetch("glove.6B")


@pytest.mark.parametrize(
    ("kept", "ranges"),
    [(GLOVE[:50], ["bytes=50-"]), (GLOVE, []), (b"x" * 999, ["bytes=999-", None])],
    ids=["a part", "all", "rubbish"],
)
def test_an_interrupted_download_goes_on_where_it_stopped(server, kept, ranges):
    server.mirrors("/glove", "/glove")
    Path("cache/glove.6B").mkdir(parents=True)
    Path("cache/glove.6B/glove.6B.zip.part").write_bytes(kept)
    assert fetch("glove.6B").read_bytes() == GLOVE
    assert [headers["Range"] for headers in server.headers] == ranges


def test_the_hubs_mirror_gets_the_token_and_no_other_host_does(server, monkeypatch):
    server.mirrors("/glove")
    fetch("glove.6B")
    server.files = {"glove.840B.300d.zip": GLOVE}
    (name, file), *_ = PUBLISHED["glove.840B"].files.items()
    download = replace(PUBLISHED["glove.840B"], files={name: File(file.mirrors[:1], digest(GLOVE))})
    monkeypatch.setitem(DOWNLOADS, "glove.840B", download)
    assert fetch("glove.840B").read_bytes() == GLOVE
    assert [headers["Authorization"] for headers in server.headers] == [None, "Bearer made-up"]


def test_a_download_of_several_files_is_a_folder(server):
    server.mirrors("/glove")
    assert len(list(fetch("pri").glob("cifar*.txt"))) == 4


@pytest.mark.parametrize("setting", OFFLINE)
def test_offline_asks_no_server(server, monkeypatch, notices, setting):
    asked = server.mirrors("/glove")
    monkeypatch.setenv(setting, "1")
    with pytest.raises(AnasError, match=setting):
        locate_vectors("glove.6B", english=True)
    with pytest.raises(AnasError, match=setting):
        locate_encoder(ENGLISH, wanted=False)
    assert locate_vectors("auto", english=True) is locate_encoder("auto", wanted=True) is None
    assert "--embeddings corpus" in notices.text
    assert "Going on without a sentence encoder" in notices.text
    assert not asked


def test_auto_announces_and_downloads_glove_only_where_it_helps(server, notices):
    asked = server.mirrors("/glove")
    assert locate_vectors("auto", english=False) is locate_vectors("corpus", english=True) is None
    assert locate_vectors("auto", english=True, worth_a_download=False) is None
    assert not asked
    assert open_vectors(locate_vectors("auto", english=True)).words == ["the"]
    assert f"(822 MB) to {cached('glove.6B').parent}" in notices.text
    assert locate_vectors("auto", english=True, worth_a_download=False) == cached("glove.6B")


def test_auto_goes_on_when_the_download_fails():
    assert locate_vectors("auto", english=True) is None


def test_auto_prefers_a_300d_file_in_the_embeddings_folder():
    Path("embeddings").mkdir()
    for name in ("glove.6B.100d.txt", "glove.6B.300d.txt", "glove.840B.300d.zip.part"):
        Path("embeddings", name).touch()
    assert locate_vectors("auto", english=True) == Path("embeddings/glove.6B.300d.txt")


def test_a_file_wins_over_a_built_in_name():
    Path("demo").write_bytes(PAIRS)
    assert len(read_pairs(locate_data("demo"))) == 1


def test_unknown_names():
    with pytest.raises(AnasError, match="Choose from"):
        fetch_by_name("glove")
    with pytest.raises(AnasError, match="no such file"):
        locate_vectors("glove.txt", english=True)


def files_of(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_a_model_is_announced_fetched_in_one_form_and_kept(server, notices):
    assert cached_model("someone/model", Form.WEIGHTS) is None
    assert not server.asked
    folder = locate_model("someone/model", Form.WEIGHTS)
    assert files_of(folder) == {"model.safetensors", "tokenizer.json", "1_Pooling/config.json"}
    assert "Downloading someone/model (2 MB)" in notices.text
    assert {headers["Authorization"] for headers in server.headers} == {"Bearer made-up"}
    server.asked.clear()
    assert locate_model("someone/model", Form.GRAPH, Form.WEIGHTS) == folder
    assert cached_model("someone/model", Form.GRAPH) is None
    assert not server.asked


def test_a_snapshot_that_another_program_left_without_its_settings_is_completed(server):
    for name in ("model.safetensors", "tokenizer.json"):
        hf_hub_download("someone/model", name, cache_dir="cache/hub")
    assert cached_model("someone/model", Form.WEIGHTS) is None
    assert "1_Pooling/config.json" in files_of(locate_model("someone/model", Form.WEIGHTS))


def test_a_snapshot_that_sentence_transformers_left_is_used_as_it_is(server):
    server.files["modules.json"] = b"[]"
    for name in ("model.safetensors", "tokenizer.json", "modules.json", "1_Pooling/config.json"):
        hf_hub_download("someone/model", name, cache_dir="cache/hub")
    assert cached_model("someone/model", Form.WEIGHTS)


def test_a_graph_with_its_weights_in_another_file_is_not_fetched(server):
    server.files["onnx/model.onnx_data"] = b"weights"
    with pytest.raises(AnasError, match="someone/model has its weights in a file of their own"):
        locate_model("someone/model", Form.GRAPH)
    assert "onnx/model.onnx" not in files_of(locate_model("someone/model", Form.GRAPH, Form.WEIGHTS))


def test_a_built_in_name_is_pinned(server, notices):
    source = BUILT_IN[ENGLISH].sources[Form.WEIGHTS]
    server.commit = source.revision
    folder = locate_model(ENGLISH, Form.WEIGHTS)
    assert not any("main" in path for path in server.asked)
    assert cached_model(source.repository, Form.WEIGHTS) == folder
    assert "Apache-2.0" in notices.text


def test_a_mirror_with_only_the_main_branch_serves_if_its_weights_are_the_pinned_ones(server):
    assert locate_model(ENGLISH, Form.WEIGHTS) == cached_model(ENGLISH, Form.WEIGHTS)
    server.files["model.safetensors"] = b"retrained"
    with pytest.raises(AnasError, match="wrong checksum"):
        locate_model(catalogue.INFERENCE, Form.WEIGHTS)
    assert cached_model(catalogue.INFERENCE, Form.WEIGHTS) is None


def test_a_damaged_model_is_removed(server):
    server.damage = b"graph", b"grapH"
    with pytest.raises(AnasError, match="wrong checksum"):
        locate_model("someone/model", Form.GRAPH)
    server.damage = b"", b""
    assert (locate_model("someone/model", Form.GRAPH) / "onnx/model.onnx").read_bytes() == b"graph"


def test_auto_takes_the_encoder_for_the_language_in_the_form_that_the_hub_has(server):
    assert locate_encoder("none", wanted=True) is locate_encoder("auto", wanted=False) is None
    assert not server.asked
    assert "onnx/model.onnx" in files_of(locate_encoder("auto", wanted=True))
    published = write_tiny_transformer(Path("published"))
    server.files = {name: (published / name).read_bytes() for name in files_of(published)}
    sources = {form: catalogue.Source(f"someone/{MULTILINGUAL}") for form in Form}
    BUILT_IN[MULTILINGUAL] = replace(BUILT_IN[MULTILINGUAL], sources=sources)
    assert SentenceEncoder.open(locate_encoder("auto", wanted=True, english=False)).encode(["ja"]).any()
    assert MULTILINGUAL in server.asked[-1]


def test_a_dense_layer_that_the_published_graph_lacks_comes_with_the_weights(server):
    expected = write_saved(Path("published"), "dense")
    write_tiny_encoder(Path("published", "onnx"))
    server.files = {name: Path("published", name).read_bytes() for name in files_of(Path("published"))}
    vectors = SentenceEncoder.open(locate_encoder("someone/model", wanted=True)).encode(TEXTS)
    assert vectors.tolist() == [pytest.approx(each, abs=0.005) for each in expected]


def test_auto_goes_on_without_an_encoder_but_a_named_one_is_needed(server, notices):
    server.files = {"pytorch_model.bin": b"a pickle", "tokenizer.json": b"{}"}
    assert locate_encoder("auto", wanted=True) is None
    assert "Going on without a sentence encoder" in notices.messages[-1]
    with pytest.raises(AnasError, match=r"has no model\.safetensors"):
        locate_encoder("someone/model", wanted=False)


def test_fetch_gets_every_form(server):
    assert fetch_by_name(ENGLISH) == cached_model(ENGLISH, Form.GRAPH)
    assert cached_model(ENGLISH, Form.WEIGHTS)
    assert fetch_by_name(catalogue.INFERENCE) == cached_model(catalogue.INFERENCE, Form.WEIGHTS)


def test_a_path_is_never_sent_to_the_hub(server):
    Path("mine").mkdir()
    assert locate_encoder("mine", wanted=False) == Path("mine")
    for name in ("yours", "mine/typo", "./a/b"):
        with pytest.raises(AnasError, match="no such file or folder"):
            locate_encoder(name, wanted=True)
    assert not server.asked


def test_a_model_loads_by_its_hub_id_without_any_code(server, model_folder):
    with pytest.raises(AnasError, match=r"has no manifest\.json"):
        anas.load("someone/other-kind")
    assert not any(path.endswith(".onnx") for path in server.asked)

    server.files = {file.name: file.read_bytes() for file in model_folder.iterdir()} | {"code.py": b"1 / 0"}
    pairs, own = [("How do I learn chess?", "Can I master chess?")], anas.load(model_folder)
    model = anas.load("someone/questions")
    assert model.score(pairs) == own.score(pairs) and model.summary == own.summary
    assert not (model.folder / "code.py").exists()


@pytest.mark.parametrize("setting", [*OFFLINE, None])
def test_a_cached_model_loads_offline_and_where_the_hub_does_not_answer(server, monkeypatch, setting):
    server.files = {file.name: file.read_bytes() for file in STORED_MODEL.iterdir()}
    online = anas.load("someone/questions")
    server.asked.clear()
    server.hangs_up = True
    if setting:
        monkeypatch.setenv(setting, "1")
    assert anas.load("someone/questions").folder == online.folder
    with pytest.raises(AnasError, match=f"not in the cache, and {setting or 'the hub does not answer'}"):
        anas.load("someone/else")
    assert bool(server.asked) == (setting is None)
