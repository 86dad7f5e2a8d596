"""Run one worker's share of a method's tuning trials."""

from functools import partial

from coxa.cohort.samples import Samples
from coxa.core import layout
from coxa.evaluation.trials import best_trial, searched_settings
from coxa.io.files import digest
from coxa.io.lineage import code_hash, fingerprint
from coxa.io.records import write_records
from coxa.settings.workflow import Settings
from coxa.tracking.tracker import Run


def run(settings: Settings, log: Run, name: str, worker: str) -> None:
    method = settings.methods[name]
    trials = _tune(settings, name, int(worker)) if int(worker) < method.tuning.trials else []
    write_records(layout.TRIALS / name / f"{worker}.json", trials)
    for trial in trials:
        with log.child(f"trial {trial['trial']} of {name}") as child:
            child.log_params(searched_settings(method, trial) | {"is_pruned": trial["is_pruned"]})
            child.log_metrics(*({"mean_fold_error": error} for error in trial["running_errors"]))
    if best := best_trial(trials):
        log.log_params({"best": {"trial": best["trial"]} | searched_settings(method, best)})
        log.log_metrics({"best_error": best["error"], "trials": len(trials)})
    if trials and method.tuning.search:
        from coxa.report.search_plot import search_plot

        picture = search_plot(method, trials)
        log.call(lambda client, run: client.log_image(run, picture, "search.png"))


def _tune(settings: Settings, name: str, worker: int) -> list[dict]:
    # Imported here, so that a method without trials does not wait for PyTorch.
    from coxa.training.fit import error_on_fold
    from coxa.training.tuning import tune

    method, samples = settings.methods[name], Samples.load(layout.SAMPLES / name)
    one_device = settings.hardware.on_one_device

    workers = len(settings.tuning_workers)
    key = fingerprint(
        method.model_dump(),
        settings.seed,
        one_device.precision,
        workers,
        digest(layout.SAMPLES / name),
        code_hash(),
    )
    journal = layout.STATE / "tuning" / f"{name}-{key}.log"
    return tune(
        method,
        partial(error_on_fold, samples, one_device, settings.seed),
        settings.split.folds,
        journal,
        settings.seed,
        worker,
        workers,
    )
