"""A method: a network, a target, a loss and a schedule."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from coxa.core.structures import FEMORAL_HEAD
from coxa.inference.card import Channel, Crop, Cutoffs, Name, NetworkCard, Size, Target, Task
from coxa.io.vocabulary import MASK_VALUES
from coxa.nets import Architecture, parse_architecture
from coxa.settings.section import Section

Share = Annotated[float, Field(ge=0, lt=1)]

_SHAPE_THE_SAMPLES = {
    "task", "size", "channels", "reads", "structures", "slices", "maybe", "sees", "label_share",
    "starts_from",
}  # fmt: skip
_LOSSES_BY_TASK = {
    "segment": ("dice_bce", "dice", "bce", "own"),
    "pretrain": ("own",),
    "sphere": ("mse",),
    "adequacy": ("bce",),
    "slices": ("bce",),
}


class Augmentation(Section):
    """The largest change of each kind; each sample draws its own.

    Attributes:
        zoom, stretch: As a share: of all axes together, and of each by itself.
        rotation_deg: About each axis.
        gamma, gain: Of the echo: the range of its exponent, and a share of its brightness.
        shift, elastic: In voxels of the network's input.
        flip: Axes to mirror half of the time. Not y: shadows would fall above bone.
        black: The level up to which a hard preset turns echoes black, in half of the samples.
    """

    zoom: Share = 0.0
    stretch: Share = 0.1
    shift: NonNegativeFloat = 10.0
    rotation_deg: NonNegativeFloat = 5.0
    flip: tuple[Literal["x", "z"], ...] = ("z",)
    elastic: NonNegativeFloat = 0.0
    gamma: tuple[PositiveFloat, PositiveFloat] = (0.2, 2.0)
    gain: Share = 0.0
    black: Share = 0.0


class LogRange(Section):
    low: PositiveFloat
    high: PositiveFloat

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


class Tuning(Section):
    """Optuna's search over a method's settings.

    Attributes:
        trials: Each is cross-validated, unless it is pruned. The first has the method's settings.
        share: How much of the final training's steps each fold gets.
        screening: A trial first trains on one fold for this share of its steps, and goes on only
            if it is in the best quarter so far. Null leaves that out, as do five trials or fewer.
        search: For each setting, a range `{low, high}` on a log scale, or a list of choices.
    """

    trials: NonNegativeInt = 0
    share: float = Field(1.0, gt=0, le=1)
    screening: Annotated[float, Field(gt=0, lt=1)] | None = 0.2
    search: dict[str, LogRange | Annotated[list[Any], Field(min_length=1)]] = {}


class Method(Section):
    """One entry of `methods` or `pretraining`.

    Attributes:
        task: `segment` gives masks, `sphere` the head's centre and radius, `adequacy` a score for
            the scan and `slices` one for each slice. `pretrain` needs no labels.
        network: An architecture's `name`, and its own settings.
        channels: What the network is shown: the echo, filters of it, or predicted masks.
        structures: What a segmenter learns.
        loss: `own` is that of a network that brings one.
        epochs, batch_size: On each device.
        optimizer: `muon` orthogonalises each layer's update, and learns more in a short training.
        learning_rate, weight_decay: Of the optimizer.
        sees: The whole image, or each of a leg's regions, with the right leg mirrored. A frame's
            hip is found on the `screen`, and measured in a `close_up`.
        looks_closer: Whether a frame whose hip is small is segmented again, cropped to the hip.
        starts_from: The entry of `pretraining` whose encoder it starts with.
        label_share: The share of the training patients whose labels it may use.
        size: The network's input, (x, y) or (x, y, z). A 2D network takes volumes slice by slice.
        reads: The folder of `data/` that it reads: `masks` if a channel is a structure, and
            `encoders` if it starts from one.
        cutoffs: The probability above which a voxel belongs to a structure; by default a half.
        slices: How many slices of each volume a 2D network trains on.
        maybe: Whether an adequacy network ignores doubtful sweeps, or learns them as inadequate.
        min_steps: A small study trains for more epochs, until it has taken this many steps.
        schedule, milestones, decay: `cosine` warms up and then falls to 0. `steps` multiplies the
            rate by `decay` at each epoch in `milestones`.
        crossfit_share: How much of the training's steps the segmenters of out-of-fold masks get.
    """

    task: Task
    network: Annotated[SerializeAsAny[Architecture], BeforeValidator(parse_architecture)]
    size: Size
    channels: tuple[Channel, ...] = Field(("echo",), min_length=1)
    reads: Literal["prepared", "masks", "encoders"]
    sees: Crop = "image"
    looks_closer: bool = False
    starts_from: Name | None = None
    label_share: float = Field(1.0, gt=0, le=1)
    structures: tuple[Target, ...] = ()
    cutoffs: Cutoffs = {}
    slices: PositiveInt = 4
    maybe: Literal["ignore", "no"] = "no"
    loss: Literal["dice_bce", "dice", "bce", "mse", "own"]
    epochs: PositiveInt
    min_steps: NonNegativeInt = 0
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    optimizer: Literal["adamw", "muon"] = "adamw"
    weight_decay: NonNegativeFloat = 0.0
    schedule: Literal["cosine", "steps"] = "cosine"
    milestones: tuple[PositiveInt, ...] = ()
    decay: PositiveFloat = 0.2
    augmentation: Augmentation = Augmentation()
    tuning: Tuning = Tuning()
    crossfit_share: float = Field(1.0, gt=0, le=1)

    @property
    def dims(self) -> int:
        return len(self.size)

    @property
    def outputs(self) -> int:
        return {"segment": len(self.structures), "sphere": self.dims + 1}.get(self.task, 1)

    @property
    def mask_channels(self) -> list[str]:
        return [channel for channel in self.channels if channel in MASK_VALUES]

    def changed(self, changes: dict[str, Any]) -> "Method":
        return Method.model_validate(self.model_dump() | changes)

    def card(self, lineage: dict[str, Any], unlearnt: list[str], checksum: str) -> NetworkCard:
        shown = self.model_dump(include=set(NetworkCard.model_fields))
        return NetworkCard(
            **shown,
            unlearnt=tuple(unlearnt),
            checksum=checksum,
            lineage=lineage | {"settings": self.model_dump(mode="json")},
        )

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if faults := list(self._faults()):
            raise ValueError("; ".join(faults))
        for name, space in self.tuning.search.items():
            for value in space if isinstance(space, list) else (space.low, space.high):
                self.changed({name: value, "tuning": {}})
        return self

    def _faults(self) -> Iterator[str]:
        is_segmenter = self.task == "segment"
        if self.loss not in _LOSSES_BY_TASK[self.task]:
            yield f"its task takes the loss {' or '.join(_LOSSES_BY_TASK[self.task])}"
        if self.network.dense != is_segmenter:
            yield f"{self.network.name} does not suit the task {self.task}"
        yield from self.network.faults(self.dims, self.structures)
        if self.network.has_own_loss != (self.loss == "own"):
            yield "the loss must be `own` just when the network has one, as mask_rcnn does"
        if self.sees in ("screen", "close_up") and (self.dims != 2 or self.channels != ("echo",)):
            yield f"to see a {self.sees} it needs a 2D size, and the echo as its only channel"
        if self.sees == "screen" and len(set(self.size)) > 1:
            yield "a screen is seen in every orientation, so its size must be square"
        if self.looks_closer and (self.dims != 2 or FEMORAL_HEAD not in self.structures):
            yield "looks_closer needs a 2D size and the femoral head"
        if bool(self.starts_from) != (self.reads == "encoders"):
            yield "reads must be `encoders` just when it starts from one"
        if bool(self.structures) != is_segmenter:
            yield "segmenters, and only they, name their structures"
        if bool(self.mask_channels) != (self.reads == "masks"):
            yield "reads must be `masks` just when a channel is a structure"
        if self.mask_channels and self.task != "adequacy":
            yield "only adequacy networks take masks"
        if self.milestones and self.schedule != "steps":
            yield "milestones need the schedule `steps`"
        if self.task == "slices" and self.dims != 2:
            yield "the task `slices` needs a 2D size"
        if any(length % self.network.multiple for length in self.size):
            yield f"each size must be a multiple of {self.network.multiple}"
        tunable = set(Method.model_fields) - _SHAPE_THE_SAMPLES - {"tuning", "cutoffs"}
        if not set(self.tuning.search) <= tunable:
            yield f"only {', '.join(sorted(tunable))} can be searched"
