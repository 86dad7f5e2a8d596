"""Three runs in a row, as a reviewer meets them on a server that keeps the artifacts itself."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from servers import first_reply, free_port, running

import coxa
from coxa.components import run_stage
from coxa.core import layout
from coxa.io.mlflow_store import connect
from coxa.settings.files import dump_yaml, read_yaml
from coxa.tracking.comparison import Difference, RunComparison, compare_runs, finished_runs
from coxa.tracking.note import Review

MANUAL = Path(__file__).parents[2] / "docs/reviewing.md"
LAST_STAGES = ["adequacy", "clinical", "report", "register"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port = free_port()
    command = f"mlflow server --workers 1 --port {port} --backend-store-uri sqlite:///server.db"
    with running(
        sys.executable,
        "-m",
        *command.split(),
        cwd=tmp_path_factory.mktemp("server"),
        env=os.environ
        | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ):
        address = f"http://127.0.0.1:{port}"
        first_reply("GET", f"{address}/health", within_s=120, timeout=30)
        yield address


@pytest.fixture(scope="module")
def workspace(frames_workspace, tmp_path_factory, server):
    """After three runs of the built-in networks, which decline little, all, and some."""
    folder = shutil.copytree(
        frames_workspace, tmp_path_factory.mktemp("runs") / "copy", symlinks=True
    )
    shutil.copytree(layout.BUILTIN, folder / "models", dirs_exist_ok=True)
    search = {"trials": 2, "search": {"learning_rate": {"low": 0.001, "high": 0.01}}}
    runs = {
        0.3: ["tune plane_pretrained 0", "train plane_pretrained", "measure"],
        1.0: [],
        0.75: [],
    }
    with contextlib.chdir(folder):
        for threshold, first_stages in runs.items():
            params = read_yaml(folder / "params.yaml")
            params["methods"]["plane_pretrained"]["tuning"] = search
            params["measurer"]["threshold"], params["tracking"]["uri"] = threshold, server
            (folder / "params.yaml").write_text(dump_yaml(params))
            for stage, *arguments in map(str.split, first_stages + LAST_STAGES):
                run_stage(stage, arguments)
    return folder


@pytest.fixture
def client(server, workspace):
    return connect(server)


@pytest.fixture
def runs(client):
    experiment = client.get_experiment_by_name("coxa").experiment_id
    return [client.get_run(run_id) for run_id in finished_runs(client, experiment, 3)]


def test_the_headline_is_what_measuring_the_test_scans_gives(workspace):
    measurer, study = coxa.Measurer(workspace / "models"), workspace / "data/simulated/infants"
    test_rows = pd.read_csv(workspace / "reports/sweeps.csv")["row"]
    scans = coxa.read_study(study / "study.csv").loc[test_rows]
    read = (coxa.read_scan(study / own.scan, own.spacing_mm) for own in scans.itertuples())
    alphas = np.array([measurer(scan)[0].alpha_deg for scan in read], float)

    delivered = json.loads((workspace / "reports/metrics.json").read_text())["delivered"]

    error = np.nanmean(np.abs(alphas - scans["true_alpha_deg"].astype(float)))
    assert delivered["mae"] == pytest.approx(error, abs=1e-3)
    assert delivered["declined"] == np.isnan(alphas[scans["adequacy"] == "yes"]).sum() > 0
    assert f"<b>{error:.2f}°</b>" in (workspace / "reports/index.html").read_text()


def test_a_threshold_that_declines_more_is_worse(workspace, runs, coxa_command):
    with contextlib.chdir(workspace):
        (found,) = coxa_command("compare", *(run.info.run_id for run in runs[:2]), "--json").lines

    verdicts = {own["metric"]: own["verdict"] for own in found["differences"]}
    assert found["changed"] == {"measurer.threshold": ["0.3", "1.0"]}
    assert (verdicts["measurer.unmeasured"], verdicts["unet2d.pelvis.dice"]) == ("worse", "same")
    assert re.search(r"`measurer.unmeasured`.*worse", runs[1].data.tags["mlflow.note.content"])


def test_the_third_run_opens_with_what_changed_since_the_previous_and_the_champion(client, runs):
    first, second, third = runs

    previous, champion, *_ = third.data.tags["mlflow.note.content"].splitlines()

    assert [run.info.run_name[:3] for run in runs] == ["#1 ", "#2 ", "#3 "]
    assert second.info.run_id in previous and "`measurer.threshold` `1.0` → `0.75`" in previous
    assert first.info.run_id in champion and "`0.3` → `0.75`" in champion


def test_a_version_leads_to_its_model_its_data_and_the_run_that_trained_it(client, runs):
    run, version = runs[2], client.get_model_version("coxa-frames", 3)
    children = {own.info.run_name: own for own in client.search_runs([run.info.experiment_id])}

    model = client.get_logged_model(version.source.removeprefix("models:/"))
    assert model.source_run_id == run.info.run_id
    figures = {(own.key, own.dataset_name): own.value for own in model.metrics}
    assert figures["delivered.mae", "simulated test"] == run.data.metrics["delivered.mae"]
    assert run.data.tags["mlflow.source.name"] == "coxa"
    datasets = [own.dataset for own in run.inputs.dataset_inputs]
    assert {"simulated train", "simulated test"} <= {own.name for own in datasets}
    assert "S0-" not in repr(datasets)  # the start of each patient's identifier
    training = children["train plane_pretrained"].info.run_id
    assert training in run.data.tags["mlflow.note.content"]
    assert training not in runs[0].data.tags["mlflow.note.content"]
    tuning = children["tune plane_pretrained 0"]
    assert 0.001 <= float(tuning.data.params["best.learning_rate"]) <= 0.01
    assert [own.path for own in client.list_artifacts(tuning.info.run_id)] == ["search.png"]


def test_a_reviewer_gets_from_the_runs_to_every_part_of_the_report(server, runs):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    run, patience = runs[2].info, {"timeout": 60_000}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_context().new_page()
        page.context.route(
            lambda address: not address.startswith(server), lambda route: route.abort()
        )
        documented = re.search(r"localhost:5000(\S+)\)", MANUAL.read_text())[1]
        page.goto(server + documented)
        page.get_by_role("link", name=run.run_name).click(**patience)
        page.get_by_text("Show more").click(**patience)
        with page.expect_popup(**patience) as opened:
            page.get_by_role("link", name="The report").click(**patience)

        report = opened.value.frame_locator("iframe")
        expect(report.locator("h1")).to_contain_text(run.run_name, **patience)
        links = report.locator("a[href]").all()
        for link in links:
            link.click()
            expect(report.locator(link.get_attribute("href"))).to_be_in_viewport()
        assert len(links) >= 9
        assert not re.search(r"true_labels|no_filter|as set", report.locator("body").inner_text())


def test_a_run_that_does_not_say_what_it_delivers_is_compared_with_a_caveat(client, runs, tmp_path):
    first, second, _ = (run.info.run_id for run in runs)
    early = client.create_run(
        client.create_experiment("early"),
        tags={"coxa.test_set": runs[0].data.tags["coxa.test_set"]},
    ).info.run_id
    client.log_artifact(early, client.download_artifacts(first, "cases.json", tmp_path))

    assert "counts declined scans as measured" in compare_runs(client, early, second).caveat
    assert compare_runs(client, first, second).caveat is None


def test_a_long_description_counts_what_it_leaves_out():
    changed = {f"methods.network{n}.epochs": ("10", "20") for n in range(200)}
    differences = [
        Difference(f"network{n}.dice", 9, 0.8, 0.9, 0.1, (0, 0.2), "better") for n in range(90)
    ]
    differences.append(Difference("last.dice", 9, 0.9, 0.8, -0.1, (-0.2, 0), "worse"))
    comparison = RunComparison("a", "b", changed, True, differences, ("#1", "#2"), (None, None))
    review = Review("1", "b", "", "", {"the champion": comparison}, {})

    short, whole = review.description(), review.markdown()

    assert len(short) <= 5000 and "`last.dice`" in short
    assert (
        sum(map(int, re.findall(r"(\d+) more", short))) + short.count("→") + short.count(".dice`")
        == 291
    )
    assert whole.count("→") + whole.count(".dice`") == 291
