"""Random sequences of all that people do to a labelling server, against a plain record of the answers."""

from collections import defaultdict
from contextlib import ExitStack
from itertools import combinations
from random import Random

import pytest

from tests.labelling.shop import OURS, THEIRS, read_rows, write_rows, write_texts
from tests.service.labelling_server import download, groups, labelling_server

TEXTS = dict([*OURS.items()][:6] + [*THEIRS.items()][:6]) | {"copy": OURS["a0"], "007": "=1+1 kettle"}
CELLS = {"same": "1", "different": "0", "unsure": ""}
THRESHOLDS = (0.05, 0.25, 0.5, 0.9)
TABS = ("one", "two")
STEPS = 60


def pair_of(row):
    return frozenset((row["id1"], row["id2"]))


class Office:
    """Two tabs, which act on what they last drew, and a spreadsheet."""

    def __init__(self, folder, random):
        self.source = write_texts(folder / "texts.csv", TEXTS)
        self.out = folder / "labels.csv"
        self.random = random
        self.running = ExitStack()
        self.expected = {}
        self.ever = defaultdict(set)
        self.screens = {}
        self.sheet = []
        self.restart()
        for tab in TABS:
            self.look(tab)

    def in_file(self):
        return {pair_of(row): row["label"] for row in read_rows(self.out)} if self.out.exists() else {}

    def note(self, labels):
        self.expected |= labels
        for pair, cell in labels.items():
            self.ever[pair].add(cell)

    def restart(self, tab=None, while_stopped=lambda: None):
        self.running.close()
        while_stopped()
        self.client = self.running.enter_context(labelling_server(self.out, self.source))
        self.changes = []
        self.was_edited = False

    def look(self, tab):
        threshold = self.random.choice(THRESHOLDS)
        self.screens[tab] = {
            "labels": dict(self.expected),
            "threshold": threshold,
            "next": self.client.get("/label/next").json(),
            "answers": self.client.get("/label/answers").json()["answers"],
            "groups": groups(self.client, threshold),
        }

    def post(self, tab, route, shown, **body):
        """Whether it was taken. It must not be if the tab has not seen the labels of these rows."""
        reply = self.client.post(f"/label/{route}", json=body | {"tab": tab})
        pairs = map(frozenset, combinations([row["id"] for row in shown], 2))
        seen = self.screens[tab]["labels"]
        if any(seen.get(pair) != self.expected.get(pair) for pair in pairs):
            assert reply.status_code in (409, 422)
        elif route != "take-out":
            assert reply.is_success
        return reply.is_success

    def changed(self, tab, labels):
        self.changes.append((tab, {pair: self.expected.get(pair) for pair in labels}, labels))
        self.note(labels)
        self.look(tab)

    def reviewed(self):
        """What the last Confirm or Take out has added or altered."""
        return dict(self.in_file().items() - self.expected.items())

    def label(self, tab, shown):
        word = self.random.choice(list(CELLS))
        rows = shown["left"], shown["right"]
        left, right = (row["id"] for row in rows)
        if self.post(tab, "answer", rows, left=left, right=right, answer=word, seen=shown["seen"]):
            self.changed(tab, {frozenset((left, right)): CELLS[word]})

    def answer(self, tab):
        if self.screens[tab]["next"]["left"]:
            self.label(tab, self.screens[tab]["next"])

    def correct(self, tab):
        if self.screens[tab]["answers"]:
            self.label(tab, self.random.choice(self.screens[tab]["answers"]))

    def review(self, tab):
        screen = self.screens[tab]
        if not screen["groups"]:
            return
        group = self.random.choice(screen["groups"])
        rows = group["rows"]
        ids = {row["id"] for row in rows}
        if self.random.random() < 0.5:
            if not self.post(tab, "confirm", rows, rows=[row["row"] for row in rows], seen=group["seen"]):
                return
            labels = self.reviewed()
            assert set(labels.values()) <= {"1"}
            assert any(ids <= found for found in self.groups_at(0.99))
        else:
            row = self.random.choice(rows)
            body = {"row": row["row"], "threshold": screen["threshold"], "seen": group["seen"]}
            if not self.post(tab, "take-out", rows, **body):
                return
            labels = self.reviewed()
            assert all((cell == "0") == (row["id"] in pair) for pair, cell in labels.items())
            if not any(row["id"] in pair and cell == "1" for pair, cell in self.in_file().items()):
                assert not any(row["id"] in found for found in self.groups_at(0.05))
        assert all(pair <= ids for pair in labels)
        self.changed(tab, labels)

    def undo(self, tab):
        reply = self.client.post("/label/undo", json={"tab": tab})
        own = [place for place, change in enumerate(self.changes) if change[0] == tab]
        if not own:
            assert reply.status_code == 422
            return
        _, before, written = self.changes.pop(own[-1])
        is_last = own[-1] == len(self.changes)
        if reply.is_success:
            assert written.items() <= self.expected.items()
            self.expected = {
                pair: cell for pair, cell in (self.expected | before).items() if cell is not None
            }
        else:
            assert reply.status_code == 409 and (not is_last or self.was_edited)
            self.changes.insert(own[-1], (None, before, written))
        self.look(tab)

    def open_sheet(self, tab):
        if not self.sheet and self.out.exists():
            self.sheet = read_rows(self.out)

    def save_sheet(self, tab):
        if not self.sheet:
            return
        row = self.random.choice(self.sheet)
        # A label that the pair has had before cannot always be told from an old copy.
        unused = sorted(set(CELLS.values()) - self.ever[pair_of(row)])
        if unused:
            row["label"] = self.random.choice(unused)
            self.note({pair_of(row): row["label"]})
            self.was_edited = True
        self.random.shuffle(self.sheet)
        if self.random.random() < 0.3:
            self.restart(while_stopped=lambda: write_rows(self.out, self.sheet))
        else:
            write_rows(self.out, self.sheet)
        self.sheet = []

    def groups_at(self, threshold):
        return [{row["id"] for row in group["rows"]} for group in groups(self.client, threshold)]

    def check(self):
        threshold = self.random.choice(THRESHOLDS)
        shown = groups(self.client, threshold)
        assert self.in_file() == self.expected
        assert self.client.get("/label/answers").json()["total"] == len(self.expected)
        dropped = {row["id"] for group in shown for row in group["rows"][1:]}
        assert download(self.client, threshold) == [id for id in TEXTS if id not in dropped]


@pytest.mark.parametrize("seed", range(5))
def test_every_acknowledged_answer_is_kept_and_the_download_agrees_with_the_screen(tmp_path, seed):
    random = Random(seed)
    office = Office(tmp_path, random)
    weights = {
        office.answer: 8,
        office.correct: 4,
        office.review: 4,
        office.undo: 4,
        office.look: 3,
        office.open_sheet: 2,
        office.save_sheet: 2,
        office.restart: 1,
    }
    with office.running:
        for step in random.choices(list(weights), list(weights.values()), k=STEPS):
            step(random.choice(TABS))
            office.check()
    assert office.expected
