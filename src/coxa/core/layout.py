"""Where things are in a workspace. `dvc.yaml` names the same paths."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
TEMPLATE = PACKAGE / "template"
BUILTIN = PACKAGE / "builtin"  # the 2D hip model

PARAMS = Path("params.yaml")
GRAPH = Path("dvc.yaml")
CODE = Path("data/code")  # a hash of each stage's code
SIMULATED = Path("data/simulated")
CHECKED = Path("data/checked.json")
PREPARED = Path("data/prepared")
SAMPLES = Path("data/samples")
MASKS = Path("data/masks")
ENCODERS = Path("data/encoders")
WEIGHTS = Path("data/weights")  # of the networks, for PyTorch
MODELS = Path("models")
TRIALS = Path("results/trials")
CURVES = Path("results/curves")
SCORES = Path("results/scores")
MEASUREMENTS = Path("results/sweeps")
ADEQUACY = Path("results/adequacy.json")
COMPARISONS = Path("results/comparisons.json")
CLINICAL = Path("results/clinical.json")
REPORTS = Path("reports")
STATE = Path("state")  # journals and checkpoints, which must outlive a killed stage

# In each folder of scores, and in that of the measurements.
ROWS = "rows.json"
PICTURE = "overlays.png"


def simulated_tables(names: list[str]) -> list[Path]:
    return [SIMULATED / name / "study.csv" for name in names]
