import json
import shutil

import pandas as pd
import pytest

import coxa
from coxa.cohort.prepared import Prepared
from coxa.io.mlflow_store import connect
from coxa.tracking.comparison import compare_runs
from coxa.tracking.promotion import ValidationScore, validation_score
from coxa.tracking.registry import register


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return connect()


def test_the_champion_moves_only_to_a_measurer_that_is_no_worse(trained, client, coxa_command):
    measurer, run_id = coxa.Measurer(trained / "models"), client.create_run("0").info.run_id

    def enter(own):
        return register(
            client,
            run_id,
            "hips",
            measurer,
            lambda m: own if m is measurer else ValidationScore(0.9, 1.0),
        )

    entries = [
        enter(ValidationScore(*own)) for own in ((0.5, 9.0), (0.89, 0.5), (0.9, 1.0), (0.95, 1.1))
    ]

    assert [entry.is_champion for entry in entries] == [True, False, True, False]
    assert int(client.get_model_version_by_alias("hips", "champion").version) == 3
    scan = next((trained / "data/simulated/infants/scans").iterdir())
    local, fetched = (
        coxa_command("measure", scan, "--models", models, "--json")
        for models in (trained / "models", "models:/hips@champion")
    )
    assert fetched.lines[0]["results"] == local.lines[0]["results"]
    assert (
        "does not have it" in coxa_command("measure", scan, "--models", "models:/legs@champion").err
    )


def test_declining_every_scan_does_not_win(trained, tmp_path):
    card = shutil.copytree(trained / "models", tmp_path / "shy") / "measurer.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"adequacy_threshold": 1}))

    shy = validation_score(coxa.Measurer(card.parent), Prepared(trained / "data/prepared"))

    assert shy.error_deg == 5
    assert not shy.is_no_worse_than(ValidationScore(shy.dice, error_deg=9))


def test_the_served_model_takes_a_files_content_and_never_a_path(trained, client):
    import mlflow.pyfunc

    register(
        client, client.create_run("0").info.run_id, "hips", coxa.Measurer(trained / "models"), None
    )
    scan = next((trained / "data/simulated/infants/scans").iterdir())
    detached = (
        f"NRRD0004\ntype: uint8\ndimension: 2\nsizes: 4 4\nencoding: raw\ndata file: {scan}\n\n"
    )
    request = pd.DataFrame(
        {"name": "a.nrrd", "content": [scan.read_bytes(), b"junk", detached.encode()]}
    )

    good, junk, pointer = mlflow.pyfunc.load_model("models:/hips@champion").predict(request)

    assert (
        good["results"][0]["adequacy"]
        == coxa.Measurer(trained / "models")(coxa.read_scan(scan))[0].adequacy
    )
    assert junk["error"].startswith("a.nrrd: cannot be read")
    assert "another file" in pointer["error"]


def test_runs_are_paired_by_content_and_a_different_test_set_is_told(client, coxa_command):
    def log_run(epochs, test_set, dices):
        tags = {"coxa.test_set": test_set, "coxa.pipeline": "p"}
        run_id = client.create_run(experiment, tags=tags).info.run_id
        client.log_param(run_id, "epochs", epochs)
        client.log_param(run_id, "seed", 0)
        rows = [
            {"metric": "net.dice", "content": name, "infant": name, "value": dice}
            for name, dice in dices.items()
        ]
        client.log_dict(run_id, {"format": 1, "rows": rows}, "cases.json")
        client.set_terminated(run_id)
        return run_id

    experiment = client.create_experiment("coxa")
    first = log_run(10, "abc", {"a": 0.5, "b": 0.9, "c": 0.7})
    second = log_run(20, "bcd", {"d": 0.1, "c": 0.72, "b": 0.94})

    outcome = coxa_command("compare", "--json")

    (found,) = outcome.lines
    assert (found["first"], found["second"], found["changed"]) == (
        first,
        second,
        {"epochs": ["10", "20"]},
    )
    (dice,) = found["differences"]
    assert (dice["cases"], dice["change"], *dice["ci95"]) == pytest.approx((2, 0.03, 0.02, 0.04))
    assert dice["verdict"] == "better"
    assert "different test sets" in outcome.err
    assert compare_runs(client, first, first).caveat is None
