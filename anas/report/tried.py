"""What a search tried and what it added, in words for the terminal and the report alike."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from anas.tasks import Task

_WORTH_A_ROW = ("cross-encoder", "bi-encoder", "untrained-encoder")


def header(summary: dict[str, Any], task: "Task") -> list[str]:
    first_steps = ["after its first steps"] if summary.get("first_steps") else []
    return [f"{task.score_name} on held-out pairs", *first_steps, "trained", ""]


def rows(summary: dict[str, Any]) -> list[list[str]]:
    """The members, the transformers and the best of each other family. Empty where there was no choice."""
    finalists = summary.get("selection", {}).get("finalists", [])
    first_steps = {row["description"]: f"{row['score']:.3f}" for row in summary.get("first_steps", [])}
    if len(finalists) < 2:
        return []

    def row(description: str, score: str, note: str) -> list[str]:
        return [description, *([first_steps.get(description, "-")] if first_steps else []), score, note]

    table = []
    families = set()
    for each in finalists:
        if each["delivered"] or each["family"] in _WORTH_A_ROW or each["family"] not in families:
            table.append(
                row(each["description"], f"{each['score']:.3f}", "member" if each["delivered"] else "")
            )
        families.add(each["family"])
    trained = {each["description"] for each in finalists}
    return table + [row(description, "-", "") for description in first_steps if description not in trained]


def sentences(summary: dict[str, Any], task: "Task") -> list[str]:
    """What the search added to its first starter, and how it compares with the model that it went on from."""
    found = []
    selection = summary.get("selection", {})
    first = summary.get("first_starter")
    for each in selection.get("finalists", []):
        if first is not None and each["trial"] == first and len(selection["finalists"]) > 1:
            score = selection["score"]
            found.append(
                f"On the {selection['pairs']:,} held-out pairs that chose it, the model's {task.score_name} "
                f"is {score:.3f}. The search added {score - each['score']:+z.3f} to its first starter, "
                f"the {each['description']}."
            )
            break
    if earlier := summary.get("earlier"):
        found.append(
            f"On {earlier['pairs']:,} pairs that neither had learned, the earlier model's {task.score_name} "
            f"is {earlier['earlier']:.3f} and the new one's {earlier['new']:.3f}, "
            f"so the {earlier['delivered']} one is delivered."
        )
    return found


def untrained_rows(summary: dict[str, Any], task: "Task") -> list[list[str]]:
    """What needs no labels: its name, its figures on the test pairs, and the model's gain over it."""
    names = {"words": "Shared words alone", "encoder": "The untrained encoder"}
    # A run of format 2 did not keep the gain.
    return [
        [names[name], task.brief.format(**figures), f"{figures['gain']:+z.3f}" if "gain" in figures else "-"]
        for name, figures in summary.get("untrained", {}).items()
    ]


def learned(summary: dict[str, Any]) -> str:
    """Which figures describe the model, where it has learned more than the training pairs."""
    parts = summary.get("learned", [])
    if "test" in parts:
        return (
            "These figures are from before the model learned the validation and test pairs. "
            "No test figure of the delivered model can be given: for one, run anas evaluate on new pairs."
        )
    if "validation" in parts:
        return "The model has learned the validation pairs too. Their figures are from before that."
    return ""
