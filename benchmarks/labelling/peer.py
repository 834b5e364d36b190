"""The library dedupe: its own comparisons and classifier, with no blocking. It has a Python of its own."""

import json
import sys
from importlib.metadata import version

import dedupe

job = json.load(sys.stdin)
fields = [dedupe.variables.String("text"), dedupe.variables.Text("text", corpus=job["texts"])]
matcher, records = dedupe.Dedupe(fields), [{"text": text} for text in job["texts"]]
distances = matcher.data_model.distances([(records[a], records[b]) for a, b in job["pairs"]])
matcher.classifier.set_params(n_jobs=1).fit(distances[job["taught"]], job["labels"])
probabilities = matcher.classifier.predict_proba(distances)[:, 1].tolist()
json.dump({"probabilities": probabilities, "version": version("dedupe")}, sys.stdout)
