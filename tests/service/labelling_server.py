"""The labelling server in a thread, which starts far sooner than a process, and requests to it."""

import csv
import io
from contextlib import contextmanager
from threading import Thread

import httpx
import uvicorn

from anas.api.label import labelling
from anas.data.options import TextOptions
from anas.service import server
from anas.service.labelling.app import create_app
from tests.labelling.shop import read_rows, truth


@contextmanager
def labelling_server(out, *sources, port=0, imports=()):
    """Yield a client, which also has the server's `url` and the label file `out`."""
    files = [(str(source), TextOptions()) for source in sources]
    with (
        server.listen("127.0.0.1", port) as listener,
        labelling(files, out, imports=list(map(str, imports)), encoder="none", seed=0) as session,
        httpx.Client(base_url=server.url_of(listener), trust_env=False, timeout=60) as client,
    ):
        client.url = server.url_of(listener)
        client.out = out
        app = create_app(session, server.LOOPBACK_NAMES, None)
        running = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield client
        finally:
            running.should_exit = True
            thread.join()


def answer(client, left, right, word, **others):
    body = {"left": left, "right": right, "answer": word, **others}
    client.post("/label/answer", json=body).raise_for_status()


def answer_next(client):
    pair = client.get("/label/next").json()
    ids = pair["left"]["id"], pair["right"]["id"]
    answer(client, *ids, truth(*ids))
    return ids


def saved(client):
    return [(row["id1"], row["id2"], row["label"]) for row in read_rows(client.out)]


def groups(client, threshold):
    """Those of all pages."""
    found = []
    while True:
        reply = client.get("/label/groups", params={"threshold": threshold, "start": len(found)}).json()
        found += reply["groups"]
        if len(found) == reply["total"]:
            return found


def download(client, threshold):
    """The ids of the rows that it keeps."""
    reply = client.get("/label/download", params={"threshold": threshold})
    return [row["id"] for row in csv.DictReader(io.StringIO(reply.text))]
