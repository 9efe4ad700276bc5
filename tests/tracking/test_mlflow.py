import json
from pathlib import Path

import optuna

import ctxopt
from ctxopt.study.storage.connection import open_storage
from helpers import assert_one_run_a_trial, command, finish, mlflow_runs, new_study


def test_a_run_holds_its_bags_settings_scores_and_costs(odd):
    assert_one_run_a_trial(odd)
    client, parent, children = mlflow_runs(odd.name)
    assert parent.info.run_name == odd.name
    (run,) = [child for child in children if "answer" in child.data.tags]
    assert run.data.params.items() >= {"bag.obj": "1", "bag.amod": "0", "dim": "16"}.items()
    assert run.data.metrics.keys() >= {"odd.all", "odd.A", "odd.N", "seconds"}
    assert odd.result().results[0].answer.score in run.data.metrics.values()
    assert run.data.metrics["pairs"] == 20_000
    assert len(client.get_metric_history(run.info.run_id, "loss")) == 20
    assert run.data.tags.keys() >= {"kernel", "version.ctxopt", "version.trainer"}
    assert {i.dataset.name for i in run.inputs.dataset_inputs} == {"generated.conllu", "odd.tsv"}


def test_artifacts_follow_a_moved_workspace_and_exports_join_them(odd, workspace):
    # In a process of its own, since MLflow remembers where this one last saw each run's artifacts.
    exported = command("study", "export", odd.name, "-o", "best.bin")
    assert f"scores {odd.result().results[0].answer.score:.3f}" in exported.stdout
    _, parent, _ = mlflow_runs(odd.name)
    assert parent.info.artifact_uri.startswith(workspace.as_uri())
    files = {path.name: path for path in Path(parent.info.artifact_uri[7:]).rglob("*.*")}
    assert files.keys() == {
        "study.toml",
        "summary.json",
        "report.html",
        "best.bin",
        "best.bin.json",
    }
    assert json.loads(files["summary.json"].read_text())["results"][0]["search_best"] == "obj+prep"


def test_sync_mends_missing_half_written_and_doubled_runs(odd):
    client, parent, children = mlflow_runs(odd.name)
    client.delete_run(children[0].info.run_id)
    client.update_run(children[1].info.run_id, "RUNNING")
    client.create_run(parent.info.experiment_id, tags=children[2].data.tags)
    odd.sync()
    assert_one_run_a_trial(odd)


def test_a_deleted_studys_name_can_be_used_again(odd, planted):
    ctxopt.delete_study(odd.name)
    again = new_study(planted, {"name": odd.name}, storage=None)
    again.run(max_trials=1)
    assert len(mlflow_runs(again.name)[2]) == 1
    assert ctxopt.list_studies() == ["windows", odd.name]


def test_the_parent_run_keeps_its_scores_when_the_answers_trial_is_deleted(planted):
    study = new_study(planted, {"search.bags": "amod", "evaluation.baselines": ["obj+prep"]})
    assert finish(study).results[0].answer.source == "obj+prep"
    study.sync()
    before = mlflow_runs("s")[1].data.metrics
    optuna.delete_study(study_name="s-baselines", storage=open_storage("journal.log"))
    study.sync()
    assert mlflow_runs("s")[1].data.metrics == before
