"""Takes two steps of every network of every profile on two processes, and lists those that did."""

import json
from pathlib import Path

import numpy as np

from coxa.cohort.samples import Samples
from coxa.settings.files import check_settings
from coxa.settings.profiles import profile_names, profile_params
from coxa.settings.workflow import Hardware
from coxa.training.fit import fit


def networks():
    """Return a small method for each kind of network, task and loss. Widths change no wiring."""
    found = {}
    for profile in profile_names():
        settings = check_settings(profile_params(profile), profile)
        for method in (*settings.methods.values(), *settings.pretraining.values()):
            network = method.network.model_dump()
            if "backbone" in network:  # without a download
                network |= {"backbone": "test_resnet", "width": 8}
            options = {key: value for key, value in network.items() if isinstance(value, bool)}
            kind = f"{network['name']} {method.dims}D {method.task} {method.optimizer} {options}"
            size = [64 if method.dims == 2 else 32 * network.get("patch", 1)] * method.dims
            brief = {"size": size, "epochs": 1, "min_steps": 0, "batch_size": 2, "network": network}
            found.setdefault(kind, method.changed(brief))
    return found


def samples_for(method):
    shape = (8, len(method.channels) + len(method.structures), *method.size)
    pictures = np.random.default_rng(0).integers(256, size=shape, dtype="u1")
    pictures[:, len(method.channels) :] = 0
    pictures[:, len(method.channels) :, ..., 8:24, 8:24] = 255
    values = np.full((8, method.outputs), 0.4, "f4")
    return Samples(pictures, values, values > 0, np.zeros(8))


if __name__ == "__main__":
    trained = {}
    for kind, method in networks().items():
        learner = fit(method, samples_for(method), Hardware(accelerator="cpu", devices=2), 0)
        trained[kind] = [learner.global_step, sum(own.sum().item() for own in learner.parameters())]
    Path(f"{learner.global_rank}.json").write_text(json.dumps(trained))
    learner.trainer.strategy.barrier()
