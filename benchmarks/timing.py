"""Timing work, and printing how it compares."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from coxa.settings.files import dump_yaml, read_yaml
from coxa.settings.profiles import merge

# A process inherits its parent's peak memory, so a small one starts the command and watches it.
_WATCH = """import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[2:], stdout=subprocess.DEVNULL)
took, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(took, peak, file=open(sys.argv[1], "w"))
sys.exit(status)"""


class Cost(NamedTuple):
    seconds: float
    peak_mb: float | None = None


def call(work: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    work()
    return Cost(time.perf_counter() - start)


def command(*arguments: object, folder: Path | None = None, module: str = "coxa") -> Cost:
    """Run `python -m coxa ...` from a cold start."""
    with tempfile.NamedTemporaryFile("r") as report:
        watched = [sys.executable, "-m", module, *map(str, arguments)]
        subprocess.run(
            [sys.executable, "-c", _WATCH, report.name, *watched], cwd=folder, check=True
        )
        seconds, peak_kb = map(float, report.read().split())
    return Cost(seconds, peak_kb / 1024)


def side_by_side(
    title: str, works: Mapping[str, Callable[[], Cost]], rounds: int = 3, items: int = 0
) -> dict[str, float]:
    """Run the works in turn, so that all see the same machine, and print their costs."""
    costs = [{label: work() for label, work in works.items()} for _ in range(rounds)]
    return print_costs(title, costs, items)


def print_costs(
    title: str, costs: Sequence[Mapping[str, Cost]], items: int = 0
) -> dict[str, float]:
    """Print each work against the first, and return each one's median seconds.

    Args:
        costs: Of every work, for each round.
        items: How many each does, to print a rate.
    """
    print(f"\n{title}")
    first, medians = next(iter(costs[0])), {}
    for label in costs[0]:
        seconds = [own[label].seconds for own in costs]
        medians[label] = statistics.median(seconds)
        line = f"  {label:<34}{_spread(seconds, ' s'):<28}"
        line += f"{items / medians[label]:7.1f} a second" if items else ""
        if label != first:
            ratios = [own[first].seconds / own[label].seconds for own in costs]
            line += f"   {_spread(ratios, 'x')}"
        peak_mb = max(own[label].peak_mb or 0 for own in costs)
        print(line + f"   {peak_mb:.0f} MB" * bool(peak_mb), flush=True)
    return medians


def workspace(
    folder: Path, profile: str, changes: dict[str, Any], study: Path | None = None
) -> Path:
    from coxa.workspace.create import create_workspace  # a GPU node has no readers of scans

    create_workspace(folder, profile, study)
    params = read_yaml(folder / "params.yaml")
    merge(params, changes)
    (folder / "params.yaml").write_text(dump_yaml(params))
    return folder


def _spread(values: Sequence[float], unit: str) -> str:
    return f"{statistics.median(values):.3g}{unit} ({min(values):.3g} to {max(values):.3g})"
