"""A load on `anas serve`, on loopback.

It is a closed loop: each connection sends its next request when the last is answered.
"""

import json
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from http.client import HTTPConnection, HTTPException

import numpy as np
import psutil

MEMORY_SAMPLES = 10


def connect(url):
    return closing(HTTPConnection(url.removeprefix("http://"), timeout=60))


def post(connection, route, body):
    """Whether the request succeeded."""
    try:
        connection.request("POST", route, json.dumps(body).encode(), {"Content-Type": "application/json"})
        reply = connection.getresponse()
        return bool(reply.read()) and reply.status == 200
    except (OSError, HTTPException):
        connection.close()
        return False


def keep_asking(url, route, next_body, deadline):
    outcomes = []
    with connect(url) as connection:
        while time.perf_counter() < deadline:
            body, started = next_body(), time.perf_counter()
            outcomes.append((post(connection, route, body), time.perf_counter() - started))
    return outcomes


def resident_megabytes(process):
    """With its workers."""
    service = psutil.Process(process.pid)
    return round(sum(each.memory_info().rss for each in (service, *service.children())) / 1e6, 1)


def apply_load(process, url, route, next_body, connections, seconds):
    started, memory = time.perf_counter(), []
    with ThreadPoolExecutor(connections) as pool:
        clients = [
            pool.submit(keep_asking, url, route, next_body, started + seconds) for _ in range(connections)
        ]
        for _ in range(MEMORY_SAMPLES):
            wait(clients, seconds / MEMORY_SAMPLES)
            memory.append(resident_megabytes(process))
    elapsed = time.perf_counter() - started
    succeeded, latencies = np.array([outcome for client in clients for outcome in client.result()]).T
    return {
        "requests": len(latencies),
        "errors": int(np.count_nonzero(succeeded == 0)),
        "requests_a_second": round(len(latencies) / elapsed, 1),
        **{f"p{rank}_ms": round(1000 * np.percentile(latencies, rank), 2) for rank in (50, 99)},
        "resident_mb": memory,
    }
