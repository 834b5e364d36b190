import pytest

import anas
from anas.data.demo import demo_rows


@pytest.mark.slow
def test_each_trial_reaches_the_callback_and_a_real_mlflow(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path / 'mlflow.db'}")
    seen, quick = [], {"time": "none", "workers": 1, "baselines": False, "verbose": False}
    result = anas.search(
        demo_rows(400), families="trees", candidates=3, on_trial=seen.append, track="mlflow", **quick
    )
    assert [row["score"] for row in seen] == [row["score"] for row in result.trials] and len(seen) == 3

    import mlflow

    runs = {run.info.run_name: run for run in mlflow.search_runs(output_format="list")}
    whole = runs.pop("anas search")
    assert whole.data.metrics["test_accuracy"] == result.summary["test"]["accuracy"]
    assert {each.path for each in mlflow.MlflowClient().list_artifacts(whole.info.run_id)} == {
        "README.md",
        "summary.json",
    }
    assert [runs[f"trial {row['trial']}"].data.metrics["score"] for row in seen] == [
        row["score"] for row in seen
    ]
    assert {run.data.tags["mlflow.parentRunId"] for run in runs.values()} == {whole.info.run_id}


def test_an_unknown_tracker_is_refused_before_the_work():
    with pytest.raises(anas.AnasError, match="--track takes mlflow"):
        anas.search(demo_rows(400), track="paper")
