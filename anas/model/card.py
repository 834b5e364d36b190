"""What a model says of itself: a summary, and the same as a model card. Neither holds a training text."""

import json
from pathlib import Path
from typing import Any

from anas.data import catalogue
from anas.model.manifest import Manifest
from anas.tasks import task_from
from anas.tools.files import replacing, write_json

FACTS_FILE = "summary.json"
CARD_FILE = "README.md"
PARTS = ("test", "unseen")
SNIPPET = """import json
from pathlib import Path

import numpy as np
import onnxruntime
from anas_feed import Feeder

manifest = json.loads(Path("manifest.json").read_text())
prepared = Feeder.load(Path()).prepare([("first text", "second text")])
logit = manifest["intercept"]
for member in manifest["members"]:
    session = onnxruntime.InferenceSession(member["name"] + ".onnx")
    batch = prepared.for_onnx(Path(member["name"] + ".npy"))
    inputs = {each.name: batch[each.name] for each in session.get_inputs()}
    logit += member["weight"] * session.run(None, inputs)[0]
"""


def read_facts(folder: Path) -> dict[str, Any]:
    """What only the training knew: `version`, `data`, `labels`, `encoder`, and the figures by part."""
    return dict(json.loads(path.read_bytes())) if (path := folder / FACTS_FILE).exists() else {}


def summary_of(manifest: Manifest, facts: dict[str, Any]) -> dict[str, Any]:
    """A model of format 1 kept no facts, which are then None."""
    task = task_from(manifest.task)
    names = [member.blueprint.get("model") for member in manifest.members if member.scorer == "transformer"]
    names.append(facts.get("encoder") if manifest.reads_encoder else None)
    return {
        **{key: facts.get(key) for key in ("version", "data", "labels", "encoder", *PARTS, "warning")},
        "task": task.to_dict(),
        "threshold": task.to_scale(manifest.threshold),
        "families": [member.blueprint["family"] for member in manifest.members],
        "starting_models": [credit(name) for name in dict.fromkeys(names) if name],
    }


def write_card(folder: Path, manifest: Manifest, facts: dict[str, Any]) -> None:
    summary = summary_of(manifest, facts)
    write_json(folder / FACTS_FILE, summary)
    with replacing(folder / CARD_FILE) as scratch:
        scratch.write_text(render(summary), encoding="utf-8", errors="replace")


def render(summary: dict[str, Any]) -> str:
    """Markdown below a YAML header, as the Hugging Face hub reads it."""
    task = task_from(summary["task"])
    data = summary["data"]
    starts = summary["starting_models"]
    header = {
        "library_name": "anas",
        "pipeline_tag": "sentence-similarity",
        "tags": ["anas", "onnx"],
        "base_model": [each["name"] for each in starts if each["licence"]],
    }
    lines = front_matter(header)
    lines += [f"# {task.purpose}", ""]
    lines.append(f"Its members are of the families {', '.join(summary['families'])}.")
    if data:
        lines.append(
            f"anas {summary['version']} trained it on {data['train']:,} of the {data['pairs']:,} pairs of "
            f"{code(data['name'])}, whose digest is {data['digest']}. {summary['labels']}"
        )
    lines += ["", "## Figures", ""]
    if rows := task.rows({part: summary[part] for part in PARTS}):
        table = [["", *task.table], ["---"] * (1 + len(task.table)), *rows]
        lines += ["| " + " | ".join(row) + " |" for row in table]
    else:
        lines.append("This model was not scored on test pairs. `anas evaluate` does that.")
    lines += ["", task.note.format(threshold=summary["threshold"])]
    if summary["warning"]:
        lines += ["", f"**{summary['warning']}**"]
    if starts:
        lines += ["", "## Starting models", ""]
        lines += [f"- {code(each['name'])}: {each['licence'] or 'see its own licence'}" for each in starts]
    low, high = task.scale or (0, 1)
    lines += [
        *("", "## Use", ""),
        "With anas, `anas.load(folder).score(pairs)` answers for a list of pairs. This runs without anas,",
        "in a folder that `anas export` wrote. It needs NumPy, ONNX Runtime, cachetools, regex, selectolax",
        "and tokenizers.",
        "",
        f"```python\n{SNIPPET}print({low:g} + {high - low:g} / (1 + np.exp(-logit)))\n```",
    ]
    return "\n".join(lines) + "\n"


def front_matter(header: dict[str, Any]) -> list[str]:
    """Make the lines of a card's YAML header, without the keys that have no value."""
    return ["---", *(f"{key}: {json.dumps(value)}" for key, value in header.items() if value), "---", ""]


def credit(name: str) -> dict[str, Any]:
    """Give a starting model's public `name`, and its `licence` where that is known."""
    if key := catalogue.built_in_name(name):
        model = catalogue.BUILT_IN[key]
        return {"name": model.sources[catalogue.Form.WEIGHTS].repository, "licence": model.licence}
    # A folder's whole path would tell of its owner's machine.
    return {"name": Path(name).name if Path(name).is_absolute() else name, "licence": None}


def code(text: str) -> str:
    """Quote a name, so that it stays text whatever markup it holds."""
    return "`" + " ".join(text.replace("`", "'").split()) + "`"
