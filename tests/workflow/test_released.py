"""What users stored with earlier releases still opens."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import coxa
from coxa.pipelines.graph import read_stages
from coxa.settings.files import dump_yaml, read_settings, read_yaml
from coxa.workspace.create import create_workspace

RELEASED = Path(__file__).parents[1] / "released"
MODELS = {"0.1.0": "0.1.0/models", "0.3.0": "0.3.0/registered/artifacts/models"}
MEASURES = ("alpha_deg", "fhc_percent", "ocr_mm")


def measured_by(release):
    (result,) = json.loads((RELEASED / release / "measured.json").read_text())["results"]
    assert result["status"] == "ok"
    return result


@pytest.fixture(params=MODELS)
def workspace(request, tmp_path, monkeypatch):
    """A release's workspace, with a changed setting and a stage of the user's own."""
    create_workspace(tmp_path, "smoke")
    params, graph = (
        read_yaml(RELEASED / request.param / name) for name in ("params.yaml", "dvc.yaml")
    )
    params["methods"]["unet3d"]["least_steps"] = 7
    graph["vars"] = read_yaml(tmp_path / "dvc.yaml")["vars"]
    graph["stages"]["check"]["deps"].append("my_labels")
    graph["stages"]["mine"] = {"cmd": "true", "deps": ["reports/index.html", "${code}/review"]}
    for name, document in {"params.yaml": params, "dvc.yaml": graph}.items():
        (tmp_path / name).write_text(dump_yaml(document))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_first_stages_of_an_old_workspace_can_start_and_ask_for_the_upgrade(
    workspace, coxa_command
):
    stages = read_yaml(workspace / "dvc.yaml")["stages"]
    deps = [
        dep
        for dep in stages["simulate"]["do"]["deps"] + stages["check"]["deps"]
        if "${code}" in dep
    ]

    done = coxa_command("stage", "check")

    assert all(Path(dep.replace("${code}", ".coxa/code")).exists() for dep in deps)
    assert done.status == 2 and "coxa upgrade" in done.err


def test_an_upgrade_keeps_settings_and_added_stages(workspace, coxa_command, tmp_path_factory):
    before = (workspace / "params.yaml").read_text()
    create_workspace(new := tmp_path_factory.mktemp("new"), "smoke")

    assert coxa_command("upgrade").status == coxa_command("upgrade").status == 0

    stages, current = (read_yaml(folder / "dvc.yaml")["stages"] for folder in (workspace, new))
    assert read_settings(workspace / "params.yaml").methods["unet3d"].min_steps == 7
    assert (workspace / ".coxa/before-upgrade/params.yaml.bak").read_text() == before
    assert stages.pop("mine")["deps"] == ["reports/index.html", "${code}"]
    stages["check"]["deps"].remove("my_labels")
    for name, entry in current.items():
        for key in ("deps", "params", "outs"):
            old, fresh = (own.get("do", own).get(key, []) for own in (stages[name], entry))
            assert sorted(map(str, old)) == sorted(map(str, fresh)), (name, key)
    assert [own.address for own in read_stages(workspace)].count("mine") == 1


def test_an_upgrade_restores_what_dvc_removed_for_the_refused_stage(workspace, coxa_command, dvc):
    scan = workspace / "data/simulated/infants/scan.txt"
    scan.parent.mkdir(parents=True)
    scan.write_text("kept")
    dvc(workspace, "commit", "--force", "simulate@infants")
    shutil.rmtree(scan.parent)

    coxa_command("upgrade")

    assert scan.read_text() == "kept"


@pytest.mark.parametrize("release", MODELS)
def test_a_released_model_measures_what_it_measured_then(release):
    (result,) = coxa.Measurer(RELEASED / MODELS[release])(
        coxa.read_scan(RELEASED / release / "hip.nrrd")
    )

    then = measured_by(release)
    assert [getattr(result, name) for name in MEASURES] == pytest.approx(
        [then[name] for name in MEASURES], abs=0.5
    )


def test_a_registered_model_still_loads_and_answers():
    import mlflow.pyfunc

    request = pd.DataFrame(
        {"name": ["hip.nrrd"], "content": [(RELEASED / "0.3.0/hip.nrrd").read_bytes()]}
    )

    (answer,) = mlflow.pyfunc.load_model(str(RELEASED / "0.3.0/registered")).predict(request)

    assert answer["results"][0]["alpha_deg"] == pytest.approx(
        measured_by("0.3.0")["alpha_deg"], abs=0.3
    )


def test_a_folder_of_results_keeps_its_rows_and_files(tmp_path, coxa_command):
    folder = shutil.copytree(RELEASED / "0.3.0/results", tmp_path / "results")
    before = pd.read_csv(folder / "results.csv")
    scan = shutil.copy(RELEASED / "0.3.0/hip.nrrd", tmp_path)

    coxa_command("measure", scan, "--models", RELEASED / MODELS["0.3.0"], "--out", folder)

    after = pd.read_csv(folder / "results.csv")
    assert after["name"].tolist() == ["hip", "hip-2"]
    pd.testing.assert_frame_equal(after.loc[:0, before.columns], before, check_dtype=False)
    for name in ("hip.seg.nrrd", "hip.overlay.png"):
        assert (folder / name).read_bytes() == (RELEASED / "0.3.0/results" / name).read_bytes()
