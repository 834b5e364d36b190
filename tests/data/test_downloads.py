import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from anas.data.downloads import DEFAULT_ENCODER, DOWNLOADS, cached, fetch
from anas.data.pairs import read_pairs
from anas.data.sources import locate_data, locate_encoder, locate_vectors
from anas.data.vectors import open_vectors
from anas.errors import AnasError
from anas.features.encoder import SentenceEncoder
from tests.encoders import write_tiny_encoder

with zipfile.ZipFile(_buffer := io.BytesIO(), "w") as _archive:
    _archive.writestr("glove.6B.300d.txt", "the 0.1 0.2\n")
PAIRS = b"question1\tquestion2\tis_duplicate\nWhy not?\tHow so?\t1\n"
REPLIES = {
    "/glove": _buffer.getvalue(),
    "/quora": PAIRS,
    "/cut": PAIRS,
    "/pri": b",".join([b"0.5"] * 33),
    "/page": b"<html>Please sign in</html>",
}


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path not in REPLIES:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", len(REPLIES[self.path]) + 99 * (self.path == "/cut"))
        self.end_headers()
        self.wfile.write(REPLIES[self.path])

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def serve(tmp_path, monkeypatch):
    """Points every download at a server on loopback. `serve(*paths)` sets the mirrors."""
    server = HTTPServer(("127.0.0.1", 0), Mirror)
    server.asked = []
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def set_mirrors(*paths):
        mirrors = tuple(f"http://127.0.0.1:{server.server_port}{path}" for path in paths)
        for name, download in DOWNLOADS.items():
            monkeypatch.setitem(
                DOWNLOADS, name, replace(download, files=dict.fromkeys(download.files, mirrors))
            )
        return server.asked

    set_mirrors("/gone")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ANAS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("ANAS_OFFLINE", raising=False)
    yield set_mirrors
    server.shutdown()
    server.server_close()


def test_mirrors_are_tried_in_turn_and_the_result_is_kept(serve):
    asked = serve("/gone", "/page", "/cut", "/quora")
    assert read_pairs(locate_data("quora")).left == ["Why not?"]
    assert fetch("quora").read_bytes() == PAIRS
    assert asked == ["/gone", "/page", "/cut", "/quora"]


@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_failed_download_leaves_nothing(serve, name):
    serve("/page", "/cut", "/gone")
    with pytest.raises(AnasError, match=r"(?s)Could not download.*404"):
        fetch(name)
    assert cached(name) is None
    assert not list(Path("cache", name).iterdir())


def test_a_download_of_several_files_is_a_folder(serve):
    serve("/pri")
    assert len(list(fetch("pri").glob("cifar*.txt"))) == 4


def test_offline_asks_no_server(serve, monkeypatch, notices):
    asked = serve("/glove")
    monkeypatch.setenv("ANAS_OFFLINE", "1")
    with pytest.raises(AnasError, match="ANAS_OFFLINE"):
        locate_vectors("glove.6B", english=True)
    assert locate_vectors("auto", english=True) is None
    assert "--embeddings corpus" in notices.text
    assert not asked


def test_auto_announces_and_downloads_glove_for_english_only(serve, notices):
    asked = serve("/glove")
    assert locate_vectors("auto", english=False) is locate_vectors("corpus", english=True) is None
    assert not asked
    assert open_vectors(locate_vectors("auto", english=True)).words == ["the"]
    assert f"(822 MB) to {cached('glove.6B').parent}" in notices.text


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
        fetch("glove")
    with pytest.raises(AnasError, match="no such file"):
        locate_vectors("glove.txt", english=True)


def test_the_encoder_is_downloaded_only_when_wanted_and_then_kept(serve, monkeypatch, tmp_path):
    for file in write_tiny_encoder(tmp_path / "published").iterdir():
        monkeypatch.setitem(REPLIES, f"/{file.name}", file.read_bytes())
    # Each of the two files must turn down the other's content.
    asked = serve("/page", "/model.onnx", "/tokenizer.json")
    assert locate_encoder("none", wanted=True) is locate_encoder("auto", wanted=False) is None
    assert not asked
    folder = locate_encoder("auto", wanted=True)
    assert SentenceEncoder.open(folder).digest == SentenceEncoder.open(tmp_path / "published").digest
    monkeypatch.setenv("ANAS_OFFLINE", "1")
    assert locate_encoder("auto", wanted=True) == locate_encoder(DEFAULT_ENCODER, wanted=False) == folder


@pytest.mark.parametrize(("offline", "cause"), [("1", "ANAS_OFFLINE"), ("0", "download failed")])
def test_auto_goes_on_without_an_encoder_but_a_named_one_is_needed(monkeypatch, notices, offline, cause):
    monkeypatch.setenv("ANAS_OFFLINE", offline)
    assert locate_encoder("auto", wanted=True) is None
    assert cause in notices.messages[-1]
    with pytest.raises(AnasError):
        locate_encoder(DEFAULT_ENCODER, wanted=False)


def test_any_other_encoder_is_a_path():
    Path("mine").mkdir()
    assert locate_encoder("mine", wanted=False) == Path("mine")
    with pytest.raises(AnasError, match="no such file or folder"):
        locate_encoder("yours", wanted=True)
