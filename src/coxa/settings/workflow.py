"""Every setting of a workspace."""

from collections.abc import Iterator
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from coxa.core.axes import Axes
from coxa.core.machine import has_gpu
from coxa.core.scan import Kind
from coxa.core.structures import SUBJECTS, SubjectName
from coxa.inference.card import Name
from coxa.settings.cluster import Cluster
from coxa.settings.cohort import Cohort
from coxa.settings.method import Method
from coxa.settings.section import Section
from coxa.subject.card import CRITERIA, FINDER
from coxa.subject.protocol import Subject, subject_named

WORKSPACE_FORMAT = 2  # a workspace of format 1 does not say so

Launch = Literal["auto", "plain", "graph", "compiled"]
Baseline = Literal["shadow_peak", "shadow_peak_prior", "csps", "csps_prior", "mean_sphere"]


class Study(Section):
    table: str
    kind: Kind | None = None
    subject: SubjectName = SUBJECTS[0]
    extra: list[Name] = []
    axes: str = "xyz"
    label_map: dict[int, str] = {}
    ribbon_mm: PositiveFloat = 1.4


class Split(Section):
    test_share: float = Field(0.25, gt=0, lt=1)
    calibration_share: float = Field(0.2, ge=0, lt=1)
    folds: int = Field(4, ge=2)
    validation_fold: NonNegativeInt | None = 0


class Hardware(Section):
    accelerator: Literal["auto", "cpu", "cuda"] = "auto"
    devices: PositiveInt = 1
    nodes: PositiveInt = 1
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = "auto"
    launch: Launch = "auto"
    checkpoint_seconds: float = Field(60, ge=0)

    @property
    def uses_gpu(self) -> bool:
        return self.accelerator == "cuda" or (self.accelerator == "auto" and has_gpu())

    @property
    def on_one_device(self) -> Self:
        """For a stage that trains many times, and so cannot start its processes anew for each."""
        return self.model_copy(update={"devices": 1, "nodes": 1})


class Measuring(Section):
    """Which methods measure together.

    Attributes:
        finder: For frames: the method that says where on the screen the others take a close-up.
        regions, bones: For legs: the detector, and the segmenter.
    """

    pelvis: Name | None = None
    femoral_head: Name | None = None
    finder: Name | None = None
    regions: Name | None = None
    bones: Name | None = None
    adequacy: Name = "best"
    threshold: float | None = Field(None, ge=0, le=1)

    @property
    def segmenters(self) -> dict[str, str]:
        return self.model_dump(exclude={"adequacy", "threshold"}, exclude_none=True)


class Tracking(Section):
    uri: str | None = None
    experiment: str = Field("coxa", min_length=1)
    registered_model: str | None = Field(None, pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$")


class Settings(Section):
    """See the comments in `params.yaml`."""

    format: int
    profile: str
    seed: NonNegativeInt
    study: Study
    simulations: dict[Name, Cohort]
    split: Split
    methods: dict[Name, Method]
    pretraining: dict[Name, Method] = {}
    baselines: list[Baseline]
    crossfit: list[Name]
    tuning_workers: list[NonNegativeInt] = Field(min_length=1)
    measurer: Measuring
    hardware: Hardware
    tracking: Tracking
    cluster: Cluster

    @property
    def subject(self) -> Subject:
        return subject_named(self.study.subject)

    def methods_for(self, *tasks: str) -> list[str]:
        return [name for name, method in self.methods.items() if method.task in tasks]

    def needed_of(self, name: str) -> list[str]:
        """Return the structures that the measurer takes from a method."""
        parts, sources = self.subject.PARTS, self.measurer.segmenters
        return [structure for part in parts if sources[part] == name for structure in parts[part]]

    def mask_sources(self, name: str) -> dict[str, str]:
        """Return {structure: segmenter} for the masks that a method takes as channels."""
        return {
            channel: self.measurer.segmenters[channel]
            for channel in self.methods[name].mask_channels
        }

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        Axes(self.study.axes)
        if faults := list(self._faults()):
            raise ValueError("; ".join(faults))
        return self

    def _faults(self) -> Iterator[str]:
        if self.study.kind is None:
            yield "study.kind must be volume or frames"
        segmenters = self.measurer.segmenters
        for part, structures in self.subject.PARTS.items():
            method = self.methods.get(segmenters.get(part, ""))
            if method is None or not set(structures) <= set(method.structures):
                yield f"measurer.{part} must name a method that segments {', '.join(structures)}"
        for part in segmenters.keys() - {*self.subject.PARTS, FINDER}:
            yield f"measurer.{part} has no use when study.subject is {self.study.subject}"
        if not set(self.study.extra) <= set(self.simulations):
            yield "study.extra must list names of simulations"
        yield from self._finder_faults()
        yield from self._pretraining_faults()
        classifiers = self.methods_for("adequacy", "slices")
        if self.measurer.adequacy not in ("best", CRITERIA, *classifiers):
            yield f"measurer.adequacy must be best, {CRITERIA} or an adequacy method"
        channels = {name for method in self.methods.values() for name in method.mask_channels}
        needed = {segmenters.get(channel, channel) for channel in channels}
        if not needed <= set(self.crossfit) <= set(self.methods_for("segment")):
            yield f"crossfit must list segmenters, and among them {sorted(needed)}"
        if (self.split.validation_fold or 0) >= self.split.folds:
            yield "split.validation_fold counts from 0, and must be below split.folds"
        if sorted(self.tuning_workers) != list(range(len(self.tuning_workers))):
            yield "tuning_workers must count from 0, such as [0, 1, 2]"
        for name in set(self.methods) & {*self.baselines, "best", CRITERIA}:
            yield f"the name of methods.{name} is taken"
        dims = 3 if self.study.kind == "volume" else 2
        for name, method in self.methods.items():
            is_whole = method.task in ("sphere", "adequacy")
            if (
                method.dims > dims
                or (is_whole and method.dims < dims)
                or (method.task == "slices" and dims == 2)
                or (method.network.has_own_loss and dims == 3)
                or (method.sees == "regions" and "regions" not in self.subject.PARTS)
                or (
                    method.sees in ("screen", "close_up")
                    and (dims == 3 or "regions" in self.subject.PARTS)
                )
            ):
                yield f"methods.{name} does not suit a study of kind {self.study.kind}"

    def _finder_faults(self) -> Iterator[str]:
        sees = {name: method.sees for name, method in self.methods.items()}
        sources = self.measurer.segmenters
        finder = sources.pop(FINDER, None)
        seen = {sees.get(name) for name in sources.values()}
        if finder is None and seen & {"screen", "close_up"}:
            yield "a method that sees a close_up needs a measurer.finder, which sees the screen"
        if finder and (
            sees.get(finder) != "screen" or seen != {"close_up"} or len(set(sources.values())) > 1
        ):
            yield "measurer.finder must see the screen, and one method the close_up of all else"

    def _pretraining_faults(self) -> Iterator[str]:
        if self.methods_for("pretrain") or {m.task for m in self.pretraining.values()} - {
            "pretrain"
        }:
            yield "the task `pretrain` is that of the entries of pretraining, and of no others"
        shared = {"backbone", "width"}
        for name, method in self.methods.items():
            source = self.pretraining.get(method.starts_from or "")
            encoder = source and source.network.model_dump(include=shared)
            if method.starts_from and encoder != method.network.model_dump(include=shared):
                yield f"methods.{name}.starts_from must pretrain its backbone and width"
