"""MLflow: a parent run for each pipeline run, with children for its stages and trials.

Tracking never stops the work. At its first failure it says so once, and is silent from then on.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from coxa.core import layout
from coxa.core.progress import console
from coxa.io.lineage import code_hash, commit, fingerprint, lineage
from coxa.io.mlflow_store import connect, quieten
from coxa.settings.workflow import Settings

PARENT_TAG = "mlflow.parentRunId"
NETWORK_TAG = "coxa.network"  # on a training's run: the checksum of what it made

_NUMBER_TAG = "coxa.number"
_DELETED_TOO = 3  # MLflow's ViewType.ALL


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested mappings as one, with dotted names."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        is_nested = isinstance(value, Mapping) and value
        flat |= flatten(value, f"{prefix}{name}.") if is_nested else {f"{prefix}{name}": value}
    return flat


def as_metrics(values: Mapping[str, Any], step: int = 0, **about: str) -> list[Any]:
    """Return the numbers among nested values as MLflow's metrics."""
    from mlflow.entities import Metric

    now = int(time.time() * 1000)
    return [
        Metric(name, value, now, step, **about)
        for name, value in flatten(values).items()
        if isinstance(value, int | float) and value == value
    ]


class Tracker:
    """The connection of one stage, made when the first thing is logged.

    Attributes:
        failure: The kind of error that ended the tracking. Its text might hold a password.
    """

    def __init__(self, settings: Settings, is_active: bool = True) -> None:
        self._settings, self._is_active = settings, is_active
        self.failure: str | None = None
        quieten()

    @cached_property
    def pipeline(self) -> Run:
        """The run that all stages share, until the last one ends it."""
        return Run(self, self._open_pipeline)

    def call(self, action: Callable[[Any], Any]) -> Any:
        """Return `action(client)`, or None if tracking has failed."""
        if not self._is_active:
            return None
        try:
            return action(self._client)
        except Exception as error:  # whatever went wrong, a training must not be lost to it
            self._is_active, self.failure = False, type(error).__name__
            console.print(f"Warning: MLflow failed ({self.failure}); the work goes on without it.")
            return None

    def create(self, client: Any, name: str, tags: Mapping[str, Any]) -> str:
        source = {"name": "coxa", "type": "JOB", "git.commit": commit()}
        tags = {**flatten({"mlflow.source": source}), **tags}
        tags = {key: str(value) for key, value in tags.items() if value is not None}
        return client.create_run(self._experiment, run_name=name, tags=tags).info.run_id

    @cached_property
    def _client(self) -> Any:
        with self._lock():  # MLflow's first use of SQLite does not survive a race
            client = connect(self._settings.tracking.uri)
            name = self._settings.tracking.experiment
            found = client.get_experiment_by_name(name)
            self._experiment = found.experiment_id if found else client.create_experiment(name)
        return client

    def _open_pipeline(self, client: Any) -> str:
        settings = self._settings.model_dump(mode="json")
        key = fingerprint(settings, code_hash(), Path.cwd())
        with self._lock():
            wanted = f"tags.`coxa.pipeline` = '{key}' and attributes.status = 'RUNNING'"
            if running := client.search_runs([self._experiment], wanted, max_results=1):
                return running[0].info.run_id
            last = client.search_runs(
                [self._experiment], f"tags.`{_NUMBER_TAG}` != ''", _DELETED_TOO, max_results=1
            )
            # The number comes first, because MLflow's tables cut a name short.
            number = int(last[0].data.tags[_NUMBER_TAG]) + 1 if last else 1
            name = f"#{number} {self._settings.profile} {time.strftime('%Y-%m-%d %H:%M')}"
            run_id = self.create(client, name, {"coxa.pipeline": key, _NUMBER_TAG: number})
        del settings["tracking"]  # an address may hold a password
        Run(self, lambda _: run_id).log_params(settings)
        return run_id

    def _lock(self) -> FileLock:
        layout.STATE.mkdir(exist_ok=True)
        return FileLock(layout.STATE / "mlflow.lock")


class Run:
    """One MLflow run, created when the first thing is logged to it."""

    def __init__(self, tracker: Tracker, create: Callable[[Any], str]) -> None:
        self.tracker, self._create = tracker, create
        self._id: str | None = None

    def call(self, action: Callable[[Any, str], Any]) -> Any:
        """Return `action(client, run id)`, or None if tracking has failed."""
        return self.tracker.call(lambda client: action(client, self._identify(client)))

    @property
    def name(self) -> str | None:
        return self.call(lambda client, run: client.get_run(run).info.run_name)

    @contextmanager
    def child(self, name: str) -> Iterator[Run]:
        def create(client: Any) -> str:
            tags = flatten({"coxa": lineage()}) | {PARENT_TAG: self._identify(client)}
            return self.tracker.create(client, name, tags)

        run, status = Run(self.tracker, create), "FAILED"
        try:
            yield run
            status = "FINISHED"
        finally:
            if run._id is not None:
                run.end(status)

    def log_params(self, params: Mapping[str, Any]) -> None:
        def log(client: Any, run_id: str) -> None:
            from mlflow.entities import Param

            client.log_batch(run_id, params=[Param(k, str(v)) for k, v in flatten(params).items()])

        self.call(log)

    def log_metrics(self, *steps: Mapping[str, Any], first_step: int = 0) -> None:
        """Log the numbers in each mapping, at one step after another."""

        def log(client: Any, run_id: str) -> None:
            metrics = [
                metric
                for step, values in enumerate(steps, first_step)
                for metric in as_metrics(values, step)
            ]
            client.log_batch(run_id, metrics=metrics)

        self.call(log)

    def log_tags(self, tags: Mapping[str, Any]) -> None:
        self.call(
            lambda client, run: [client.set_tag(run, k, str(v)) for k, v in flatten(tags).items()]
        )

    def log_files(self, *paths: Path, under: str | None = None) -> None:
        self.call(
            lambda client, run: [client.log_artifact(run, str(path), under) for path in paths]
        )

    def end(self, status: str = "FINISHED") -> None:
        self.call(lambda client, run: client.set_terminated(run, status))

    def end_killed_children(self) -> None:
        """End the runs of stages that were killed, which would otherwise show as running."""

        def end(client: Any, run_id: str) -> None:
            experiment = client.get_run(run_id).info.experiment_id
            wanted = f"tags.`{PARENT_TAG}` = '{run_id}' and attributes.status = 'RUNNING'"
            for child in client.search_runs([experiment], wanted):
                client.set_terminated(child.info.run_id, "KILLED")

        self.call(end)

    def _identify(self, client: Any) -> str:
        self._id = self._id or self._create(client)
        return self._id
