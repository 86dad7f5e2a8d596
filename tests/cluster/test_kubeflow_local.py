import json
import shutil

import kfp
import pytest

from coxa.pipelines.bundle import Pipeline, as_text
from coxa.pipelines.kubeflow import compile_kubeflow
from coxa.pipelines.pod import run_task

# The local runner warns, for every task, that it ignores images and resources.
pytestmark = [pytest.mark.cluster, pytest.mark.filterwarnings("ignore::Warning")]


def test_the_pipeline_gives_the_metrics_of_dvc_repro_and_recomputes_nothing(
    trained, tmp_path, caplog
):
    pipeline, volume = Pipeline.of(trained), tmp_path / "volume"
    study = 'it\'s "my" {{study}}'
    shutil.copytree(trained / "data/simulated/infants", volume / study)
    kfp.local.init(kfp.local.SubprocessRunner(use_venv=False), pipeline_root=str(tmp_path / "kfp"))

    kfp.components.load_component_from_text(compile_kubeflow(pipeline))(
        root=as_text(str(volume)), study=as_text(f"{study}/study.csv")
    )

    (metrics,) = volume.glob("runs/*/reports/metrics.json")
    assert json.loads(metrics.read_text()) == json.loads(
        (trained / "reports/metrics.json").read_text()
    )
    caplog.clear()
    for stage in ("code", "check", "prepare", "sample@unet3d", "tune@unet3d-0", "train@unet3d"):
        assert (
            run_task(
                stage,
                pipeline.bundle,
                volume,
                f"{study}/study.csv",
                "methods.densenet_masks.epochs=3",
            )
            == 0
        )
    assert [line for line in caplog.messages if "Running stage" in line] == [
        "Running stage 'check':"
    ]
