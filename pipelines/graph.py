"""The stages of `dvc.yaml`, as DVC resolves them."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from coxa.core import layout
from coxa.core.errors import InputError


@dataclass(frozen=True)
class Stage:
    """One stage of the graph.

    Attributes:
        address: DVC's name, such as `train@unet3d`.
        task: A name that both engines accept, such as `train-unet3d`.
        upstream: The addresses of the stages that it directly follows.
    """

    address: str
    task: str
    upstream: tuple[str, ...]
    gpus: int


def read_stages(workspace: Path) -> list[Stage]:
    """Return every stage, each after those that it follows."""
    import networkx
    from dvc.exceptions import DvcException
    from dvc.repo import Repo

    try:
        with Repo(str(workspace), uninitialized=True) as repo:
            graph = repo.index.graph  # an edge runs from a stage to what it needs
    except DvcException as error:
        raise InputError(f"{layout.GRAPH}: {error}") from None
    # Data added with `dvc add` is a node without a name, and nothing to run.
    graph = graph.subgraph(stage for stage in graph if getattr(stage, "name", None))
    ordered = list(
        networkx.lexicographical_topological_sort(
            graph.reverse(copy=False), key=lambda stage: stage.name
        )
    )
    plain = [re.sub(r"[^a-z0-9]+", "-", stage.name.lower()).strip("-") for stage in ordered]
    return [
        Stage(
            stage.name,
            name
            if plain.count(name) == 1 and re.fullmatch(r"[a-z].{0,49}", name)
            else _unique(name, stage.name),
            tuple(sorted(other.name for other in graph.successors(stage))),
            int((stage.meta or {}).get("gpus", 0)),
        )
        for stage, name in zip(ordered, plain, strict=True)
    ]


def _unique(name: str, address: str) -> str:
    return f"stage-{name[:32]}-{hashlib.sha256(address.encode()).hexdigest()[:8]}".replace(
        "--", "-"
    )
