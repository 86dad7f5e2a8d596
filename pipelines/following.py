"""Following a run on a cluster to its end."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Protocol

from coxa.core.errors import InputError
from coxa.pipelines.bundle import Pipeline
from coxa.pipelines.server import UnreachableError

SUCCEEDED, FAILED = "succeeded", "failed"
LAST_LINES = 20

_ENDS = (SUCCEEDED, FAILED, "canceled", "skipped")
_POLL_S = 5.0
_MAX_UNANSWERED = 60  # polls in a row


class Run(Protocol):
    """A run that an engine has started."""

    link: str

    def states(self) -> tuple[str, dict[str, str]]:
        """Return its own state, and that of each task that has begun, in lower case."""

    def log(self, task: str) -> list[str]:
        """Return the lines of a task that has failed."""


@dataclass(frozen=True)
class Change:
    """A new state of a stage, or with no stage that in which the run has ended."""

    stage: str | None
    state: str
    last_lines: list[str] = field(default_factory=list)


def follow(run: Run, pipeline: Pipeline) -> Iterator[Change]:
    """Yield each change of state, until the run ends.

    Raises:
        InputError: The server can no longer be asked. The run goes on.
    """
    told: dict[str, str] = {}
    while True:
        state, tasks = _patiently(run)
        for stage in pipeline.stages:
            if stage.task in tasks and tasks[stage.task] != told.get(stage.task):
                new = told[stage.task] = tasks[stage.task]
                yield Change(stage.address, new, _tail(run, stage.task) if new == FAILED else [])
        if state in _ENDS:
            yield Change(None, state)
            return
        time.sleep(_POLL_S)


def _patiently(run: Run) -> tuple[str, dict[str, str]]:
    unanswered = 0
    while True:
        try:
            return run.states()
        except InputError as error:
            unanswered += 1
            if unanswered == _MAX_UNANSWERED or not isinstance(error, UnreachableError):
                raise InputError(f"{error} The run itself goes on: {run.link}") from None
        time.sleep(_POLL_S)


def _tail(run: Run, task: str) -> list[str]:
    try:
        return run.log(task)[-LAST_LINES:]
    except InputError as error:  # such as a pod that went with its node
        return [f"Its log cannot be read. {error}"]
