"""Small workspaces of the 2D profiles."""

import contextlib
import json
import os

from coxa.components import run_stage
from coxa.pipelines.graph import read_stages
from coxa.settings.files import dump_yaml, read_yaml
from coxa.settings.profiles import merge, profile_params
from coxa.workspace.create import create_workspace

UNTUNED = {"epochs": 1, "tuning": {"trials": 0}}


def run(folder, profile, changes):
    """Run the graph's stages in this process, which spares each its imports."""
    create_workspace(folder, profile)
    params = read_yaml(folder / "params.yaml")
    merge(params, changes | {"baselines": [], "split": {"folds": 2}})
    (folder / "params.yaml").write_text(dump_yaml(params))
    with contextlib.chdir(folder):
        for stage in read_stages(folder):
            name, _, key = stage.address.partition("@")
            run_stage(name, key.split("-") if key else [])
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    return folder


def frames(folder):
    def shrunk(method):
        method = json.loads(json.dumps(method))  # without YAML's shared parts
        small = {"backbone": "test_resnet", "width": 8}
        merge(method, UNTUNED | {"min_steps": 3, "size": [96, 64], "network": small})
        return method

    hu, semi = profile_params("hu-small"), profile_params("semi-supervised-small")
    methods = {
        name: shrunk(semi["methods"][name]) for name in ("fpn_few_pretrained", "plane_pretrained")
    }
    unet = {"size": [80, 64], "min_steps": 200, "batch_size": 8, "augmentation": {"shift": 3}}
    unet["network"] = {"features": [8, 16, 24, 32]}
    finder = {"size": [48, 48], "min_steps": 100, "batch_size": 8, "augmentation": {"shift": 3}}
    methods |= {"finder": UNTUNED | finder}
    changes = {
        "simulations": {"infants": {"patients": 12}, "more_infants": {"patients": 20}},
        "pretraining": {"simsiam": shrunk(semi["pretraining"]["simsiam"])},
        "methods": methods | {"hu": shrunk(hu["methods"]["hu"]), "unet2d": UNTUNED | unet},
        "measurer": {"adequacy": "criteria"},
    }
    return run(folder, "frames", changes)


def legs(folder):
    cohort, small = {"patients": 6, "pixel_mm": 1.2}, UNTUNED | {"min_steps": 400}
    changes = {
        "simulations": {"patients": cohort, "more_patients": cohort},
        "methods": {
            "detector": small | {"size": [48, 96], "augmentation": {"shift": 3}},
            "segmenter": small | {"size": [64, 64], "augmentation": {"shift": 3}},
        },
    }
    return run(folder, "legs", changes)
