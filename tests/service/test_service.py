"""`anas serve` as a real server, with a real client."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
import pytest

import anas
from anas.cli import main
from anas.index.index import Index
from anas.service import schemas
from harness.serving import serving
from tests.samples import STORED_MODEL, graded_model

SAME = ["How do I learn chess in 3 days?", "Can I master chess in 3 days?"]
OTHER = ["How do I learn chess in 3 days?", "Why would anyone give up chess after 3 days?"]
TICKETS = {"1": "The login page is blank", "2": "Login page is <b>blank</b> again", "3": "The export fails"}
JSON = {"Content-Type": "application/json"}
HEAVY = ("tensorflow", "keras", "sklearn", "scipy", "pandas", "pyarrow", "optuna", "psutil", "requests")


@pytest.fixture(scope="module")
def index_folder(tmp_path_factory):
    Index.build(folder := tmp_path_factory.mktemp("index"), list(TICKETS.values()), ids=list(TICKETS))
    return folder


@pytest.fixture(scope="module")
def client(model_folder, index_folder):
    """Of a server that cannot import what requirements-serve.txt leaves out."""
    start = f"import sys; sys.modules.update(dict.fromkeys({HEAVY})); from anas.cli import main; main()"
    arguments = model_folder, "--index", index_folder, "--allow-host", "Anas.Example"
    with (
        serving(*arguments, command=(sys.executable, "-c", start)) as (_, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        yield client


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["serve", *map(str, arguments)])
    assert stop.value.code == 2
    return capsys.readouterr().err


def test_it_listens_on_loopback_and_is_healthy(client, model_folder):
    assert client.base_url.host == "127.0.0.1"
    threshold = anas.load(model_folder).threshold
    health = {"status": "ok", "version": anas.__version__, "threshold": threshold, "indexed": 3}
    assert client.get("/health").json() == health


def test_scores_are_those_of_the_library(client, model_folder):
    pairs = [SAME, OTHER, ["", ""], ["什么是围棋?", "\0 🙂"], ["a " * 50_000, "a"]]
    matcher, reply = anas.load(model_folder), client.post("/score", json={"pairs": pairs}).json()
    probabilities = [result["probability"] for result in reply["results"]]
    assert probabilities == pytest.approx(matcher.predict_proba(pairs)[:, 1], abs=1e-5)
    assert [result["is_duplicate"] for result in reply["results"][:2]] == [True, False]
    assert reply["threshold"] == matcher.threshold


def test_a_request_may_set_the_threshold(client):
    reply = client.post("/score", json={"pairs": [OTHER], "threshold": 0}).json()
    assert reply["results"][0]["is_duplicate"] and reply["threshold"] == 0


@pytest.mark.parametrize("count", [0, schemas.MAX_PAIRS])
def test_each_pair_gets_a_result(client, count):
    assert len(client.post("/score", json={"pairs": [SAME] * count}).json()["results"]) == count


def test_concurrent_requests_get_their_own_answers(client):
    def verdict(pair):
        return client.post("/score", json={"pairs": [pair]}).json()["results"][0]["is_duplicate"]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(verdict, [SAME, OTHER] * 32)) == [True, False] * 32


def test_many_texts_get_what_each_would_get_alone(client):
    texts = [TICKETS["1"], "", "export fails", TICKETS["1"]]
    ids = [1, None, None, None]
    alone = [
        client.post("/query", json={"text": text, "id": id}).json()
        for text, id in zip(texts, ids, strict=True)
    ]
    reply = client.post("/query", json={"texts": texts, "ids": ids}).json()
    assert reply == {"results": [{"matches": each["matches"]} for each in alone], "score_kind": "probability"}
    assert reply["results"][0] != reply["results"][3]
    assert client.post("/query", json={"texts": []}).json()["results"] == []


def test_a_query_gives_the_matches_of_the_index(client, index_folder):
    reply = client.post("/query", json={"text": "The login page", "top": 2}).json()
    matches = Index(index_folder).query("The login page", top=2)
    expected = [
        {"rank": rank, "match_id": match.id, "score": match.score, "match_text": match.text}
        | {"similarity": match.similarity, "probability": None, "match_group": None, "differs_in": None}
        | {"is_duplicate": match.score >= 0.5, "match_lines": [match.text]}
        for rank, match in enumerate(matches, 1)
    ]
    assert len(expected) == 2
    for given, match in zip(reply["matches"], matches, strict=True):
        assert given.pop("reason") == match.reason
        assert "".join(run for run, _ in given.pop("deciding")) == match.text
    assert reply == {"matches": expected, "score_kind": "probability"}


@pytest.mark.parametrize("id", ["1", 1])
def test_a_ticket_is_not_its_own_match(client, id):
    matches = client.post("/query", json={"text": TICKETS["1"], "id": id}).json()["matches"]
    assert [match["match_id"] for match in matches] == ["2", "3"]


BAD_BODIES = {
    "empty": ("/score", b"", 422, "body: Field required"),
    "cut short": ("/score", b'{"pairs": [', 400, "not JSON"),
    "not UTF-8": ("/score", b'{"pairs": [["caf\xe9", "b"]]}', 400, "utf-8"),
    "deep": ("/score", b"[" * 100_000, 400, "cannot be read as JSON"),
    "no object": ("/score", [SAME], 422, "body: "),
    "flat pair": ("/score", {"pairs": SAME}, 422, "pairs[0]: Input should be a valid list"),
    "three texts": ("/score", {"pairs": [["a", "b", "c"]]}, 422, "pairs[0]: List should have at most 2"),
    "number": ("/score", {"pairs": [["a", 1]]}, 422, "pairs[0][1]: Input should be a valid string"),
    "half a character": ("/score", {"pairs": [["a", "\ud83d"]]}, 422, "unicode"),
    "half in a key": ("/score", {"pairs": [], "\ud83d": 1}, 422, "unicode"),
    "misspelt": ("/score", {"pairs": [], "treshold": 0.5}, 422, "treshold: Extra"),
    "NaN": ("/score", {"pairs": [], "threshold": float("nan")}, 422, "threshold: "),
    "many faults": ("/score", {"pairs": [1] * 500}, 422, "and 497 more"),
    "many pairs": ("/score", {"pairs": [SAME] * (schemas.MAX_PAIRS + 1)}, 422, "at most 1000"),
    "long text": ("/query", {"text": "a" * (schemas.MAX_TEXT_CHARACTERS + 1)}, 422, "at most 100000"),
    "no text": ("/query", {}, 422, "text: Field required"),
    "text and texts": ("/query", {"text": "a", "texts": ["b"]}, 422, "texts: Not with text"),
    "ids of one text": ("/query", {"text": "a", "ids": [1]}, 422, "ids: Only with texts"),
    "too few ids": ("/query", {"texts": ["a", "b"], "ids": [1]}, 422, "one for each of the 2 texts"),
    "many texts": ("/query", {"texts": ["a"] * (schemas.MAX_QUERIES + 1)}, 422, "at most 100 items"),
    "top": ("/query", {"text": "a", "top": 0}, 422, "top: "),
    "large": ("/score", b" " * (schemas.MAX_BODY_BYTES + 1), 413, "2,000,000 bytes"),
}


@pytest.mark.parametrize(("route", "body", "status", "cause"), BAD_BODIES.values(), ids=list(BAD_BODIES))
def test_a_bad_request_is_told_why_in_brief(client, route, body, status, cause):
    reply = client.post(route, content=body if isinstance(body, bytes) else json.dumps(body), headers=JSON)
    assert reply.status_code == status
    assert cause in reply.json()["detail"] and len(reply.content) < 500


def test_the_size_limit_holds_without_a_declared_length(client):
    chunks = (b" " * 100_000 for _ in range(schemas.MAX_BODY_BYTES // 100_000 + 1))
    assert client.post("/score", content=chunks, headers=JSON).status_code == 413


def test_a_form_is_asked_for_json(client):
    reply = client.post("/score", data={"pairs": "a"})
    assert reply.status_code == 415 and "Content-Type: application/json" in reply.json()["detail"]


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]:8000", "anas.example"])
def test_known_host_names_are_answered(client, host):
    assert client.get("/health", headers={"Host": host}).status_code == 200


def test_other_host_names_are_refused(client):
    reply = client.get("/health", headers={"Host": "other.example"})
    assert reply.status_code == 400 and "--allow-host" in reply.json()["detail"]


@pytest.mark.parametrize("host", ["10.244.1.7:8000", "[fd00::7]:8000", ""])
def test_a_health_probe_may_name_the_machines_address(client, host):
    for method in ("GET", "HEAD"):
        assert client.request(method, "/health", headers={"Host": host}).status_code == 200
    assert client.post("/query", json={"text": "a"}, headers={"Host": host}).status_code == 400


def test_openapi_states_the_routes_and_the_limits(client):
    document = client.get("/openapi.json").json()
    assert set(document["paths"]) == {"/score", "/query", "/health"}
    assert set(document["paths"]["/score"]["post"]["responses"]) == {"200", "4XX"}
    pairs = document["components"]["schemas"]["ScoreRequest"]["properties"]["pairs"]
    assert pairs["maxItems"] == schemas.MAX_PAIRS
    assert pairs["items"]["items"]["maxLength"] == schemas.MAX_TEXT_CHARACTERS


def test_the_page_needs_no_other_host(client):
    page = client.get("/")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for name in ["", *re.findall(r'(?:href|src)="(?!data:)([^"]+)"', page.text)]:
        assert "://" not in client.get(f"/{name}").raise_for_status().text
    assert client.get("/docs").status_code == 404


def test_with_no_index_it_says_so_and_ctrl_c_ends_it_quietly(model_folder):
    # A background job ignores SIGINT, and a server started from it would inherit that.
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with serving(model_folder, stderr=subprocess.PIPE, preexec_fn=heed_ctrl_c) as (process, url):
        reply = httpx.post(f"{url}/query", json={"text": "a"}, trust_env=False, timeout=60)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 130
    assert reply.status_code == 404 and "--index" in reply.json()["detail"]


def test_an_index_is_served_alone_and_follows_changes_to_its_folder(tmp_path):
    Index.build(folder := tmp_path / "index", ["The export fails"])
    with serving(folder) as (_, url), httpx.Client(base_url=url, trust_env=False, timeout=60) as client:

        def best(text):
            return client.post("/query", json={"text": text}).json()["matches"][0]

        assert best("the export fails")["is_duplicate"] and client.get("/health").json()["threshold"] is None
        assert client.post("/score", json={"pairs": [SAME]}).status_code == 404
        assert client.post("/remove", json={"ids": [1]}).status_code == 404
        assert client.post("/query", json={"text": "a", "where": {"status": "open"}}).status_code == 422
        Index(folder).add(["Printing hangs"])
        assert best("printing")["match_id"] == "2"
        shutil.rmtree(folder)
        assert client.post("/query", json={"text": "a"}).status_code == 503
        Index.build(folder, ["Printing is slow"], model=STORED_MODEL)
        assert best("printing")["match_text"] == "Printing is slow"
        assert client.post("/score", json={"pairs": [SAME]}).status_code == 200


def test_a_graded_model_answers_on_its_scale_and_says_what_it_cut(tmp_path):
    Index.build(tmp_path / "index", SAME, model=(model := graded_model(tmp_path / "model")))
    with (
        serving(tmp_path / "index") as (_, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        long = " ".join(SAME * 9)
        reply = client.post("/score", json={"pairs": [SAME, [long, "a"]], "threshold": 5}).json()
        whole, cut = reply["results"]
        assert whole["score"] == pytest.approx(anas.load(model).score([SAME])[0], abs=1e-4)
        assert (reply["threshold"], whole["is_duplicate"], "truncated" in whole) == (5, False, False)
        assert cut["truncated"] and client.post("/query", json={"text": long}).json()["truncated"]
        assert client.post("/score", json={"pairs": [SAME], "threshold": 0.5}).status_code == 422


def test_the_bearer_of_the_token_changes_the_index(tmp_path):
    index, token = Index.build(tmp_path, ["The export fails"]), {"Authorization": "Bearer made-up"}
    with (
        serving("--index", tmp_path, env=os.environ | {"ANAS_TOKEN": "made-up"}) as (_, url),
        httpx.Client(base_url=url, trust_env=False, timeout=60) as client,
    ):
        new = {"texts": [{"text": "The export hangs", "id": "T-2", "columns": {"status": "open"}}]}
        query = {"text": "export", "where": {"status": "open"}}
        for route, body in (("/add", new), ("/remove", {"ids": [1]}), ("/query", query)):
            assert client.post(route, json=body).status_code == 401
        assert client.get("/health").json()["indexed"] == 1
        client.headers.update(token)
        assert client.post("/add", json=new).json() == {"ids": ["T-2"], "indexed": 2}
        assert [match["match_id"] for match in client.post("/query", json=query).json()["matches"]] == ["T-2"]
        for texts in ([{"text": " "}], [{"text": "a", "id": 1}, {"text": "b"}]):
            assert client.post("/add", json={"texts": texts}).status_code == 422
        unrelated = {"texts": [{"text": "Printing hangs", "id": 1}]}
        refused = client.post("/add", json=unrelated)
        assert refused.status_code == 409 and '"force": true' in refused.json()["detail"]
        assert index.text_of(1) == "The export fails"
        assert client.post("/add", json=unrelated | {"force": True}).json()["ids"] == ["1"]
        assert client.post("/remove", json={"ids": [1, 9]}).json() == {"removed": 1, "indexed": 1}
    assert (index.text_of(1), index.text_of("T-2")) == (None, "The export hangs")


def test_a_taken_port_is_named(capsys, model_folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}: Address already in use" in refusal(capsys, model_folder, "--port", port)


def test_a_bad_model_or_index_stops_the_start(capsys, model_folder, tmp_path):
    assert "holds no model" in refusal(capsys, tmp_path, "--port", 0)
    assert "not an index" in refusal(capsys, model_folder, "--index", tmp_path, "--port", 0)


def test_the_missing_extra_is_named(capsys, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[serve]"' in refusal(capsys, tmp_path)


def test_explanations_are_for_a_few_pairs_and_reasons_can_be_left_out(client):
    assert "explanation" not in client.post("/score", json={"pairs": [SAME]}).json()["results"][0]
    [result] = client.post("/score", json={"pairs": [SAME], "explain": True}).json()["results"]
    assert ["".join(run for run, _ in runs) for runs in result["explanation"]["deciding"]] == SAME
    refused = client.post("/score", json={"pairs": [SAME] * 11, "explain": True})
    assert (refused.status_code, "at most 10" in refused.text) == (422, True)
    for wanted in (True, False):
        matches = client.post("/query", json={"text": "login is blank", "reasons": wanted}).json()["matches"]
        assert {bool(match["reason"]) for match in matches} == {wanted}
