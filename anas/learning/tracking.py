"""A search's trials and result, logged to MLflow."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from anas.errors import AnasError
from anas.tools.installation import require_extra

MEASURED = ("score", "seconds", "steps", "pairs_seen")


@contextmanager
def tracker(name: str, parameters: Mapping[str, Any]) -> Iterator["MlflowTracker"]:
    """A run of its own, within the user's if one is open. MLflow's own settings say where it is kept."""
    if name != "mlflow":
        raise AnasError(f'--track takes mlflow, but is "{name}".')
    require_extra("track", needed_by="--track mlflow")
    os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
    import mlflow

    with mlflow.start_run(run_name="anas search", nested=mlflow.active_run() is not None):
        mlflow.log_params(parameters)
        yield MlflowTracker(mlflow)


class MlflowTracker:
    def __init__(self, mlflow: Any) -> None:
        self._mlflow = mlflow

    def trial(self, row: dict[str, Any]) -> None:
        known = {name: value for name, value in row.items() if value is not None}
        self._mlflow.start_run(run_name=f"trial {row['trial']}", nested=True)
        self._mlflow.log_params({name: value for name, value in known.items() if name not in MEASURED})
        self._mlflow.log_metrics({name: known[name] for name in MEASURED if name in known})
        self._mlflow.end_run("FAILED" if row["error"] else "FINISHED")

    def result(self, summary: dict[str, Any], card: Path) -> None:
        figures = {
            f"{part}_{name}": value
            for part in ("validation", "test", "unseen")
            for name, value in (summary[part] or {}).items()
            if isinstance(value, int | float)
        }
        self._mlflow.log_metrics(figures)
        self._mlflow.log_dict(summary, "summary.json")
        if card.exists():
            self._mlflow.log_artifact(str(card))
