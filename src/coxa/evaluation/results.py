"""What the evaluating stages find, as they store it for the report. A NaN is stored as null."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field

from coxa.io.files import read_json, write_json
from coxa.metrics.significance import Contrast

Number = float | None
Limits = tuple[Number, Number] | None


class Stored(BaseModel):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.model_validate(read_json(path))

    def write(self, path: Path) -> None:
        write_json(path, self.model_dump(exclude_unset=True))


class Auc(Stored):
    value: Number
    ci95: Limits
    cases: int


class Classifier(Stored):
    """An adequacy method. `scores` and `kept` are of the test cases; AUCs are by test subset."""

    threshold: float
    validation_auc: Number
    auc: dict[str, Auc]
    accuracy: Number
    scores: dict[str, float]
    kept: list[str]
    network_auc: dict[str, Auc] | None = None
    slices: dict[str, Number] | None = None


class Coverage(Stored):
    """One measure's intervals on the test scans. `half_width` is its percentiles 10, 50 and 90."""

    scans: int
    coverage: Number
    coverage_ci95: Limits
    half_width: list[Number]
    reliability: list[tuple[float, Number]]


class Intervals(Stored):
    patients: int = 0
    measures: dict[str, Coverage] = {}


class AdequacyResults(Stored):
    chosen: str
    test_labels: dict[str, int]
    commoner_class_accuracy: Number
    methods: dict[str, Classifier]
    intervals: Intervals = Intervals()


class Agreement(Stored, extra="allow"):
    """What `metrics.agreement` gives for `pairs`, if they are enough. It has every form of ICC."""

    pairs: list[tuple[float, float]] = []
    icc_a1: Number = None
    icc_a1_ci95: Limits = None
    ccc: Number = None
    ccc_ci95: Limits = None
    pearson: Number = None
    bias: Number = None
    limits_of_agreement: Limits = None
    sd_differences: Number = None
    sd_within: Number = None
    mae: Number = None
    rmse: Number = None


class Retest(Agreement):
    hips: int
    reason: str | None = None
    icc_a1_ci95_by_infant: Limits = None
    p_above_thesis: Number = None


class Accuracy(Agreement):
    scans: int = Field(alias="sweeps")
    failures: int
    mae_ci95: Limits
    worst: Number


class Quality(Stored):
    retest: Retest
    truth: Accuracy | None


class Subset(Stored, extra="allow"):
    """Some test scans, and under each measure's name its quality on them."""

    __pydantic_extra__: dict[str, Quality] = Field(init=False)
    scans: int = Field(alias="sweeps")
    unmeasured: int

    def __getitem__(self, measure: str) -> Quality:
        return self.__pydantic_extra__[measure]


class Reliability(Stored):
    """The subset that each filter keeps. `default` is the measurer's, `reference` the truest."""

    reference: str
    default: str
    filters: dict[str, Subset]
    thesis_geometry: Subset | None = None


class Mean(Stored):
    cases: int
    mean: float
    sd: Number
    ci95: Limits


class MethodScores(Stored):
    cases: int
    failures: int
    metrics: dict[str, Mean]
    precisions: dict[str, Number] = {}


class Significance(Stored):
    anova_p: Number
    contrasts: list[Contrast]


class Comparison(Stored):
    infants: int
    methods: dict[str, MethodScores]
    tests: dict[str, Significance]


class Regressors(Stored):
    errors: dict[str, float]
    chosen: str | None


class Comparisons(Stored):
    comparisons: dict[str, Comparison]
    regressors: Regressors
