"""What users stored with 0.1.0 still opens."""

import json
import shutil
from pathlib import Path

import pandas as pd

import coxa
from coxa.core import layout
from coxa.measurement.batch import ResultsFolder
from coxa.settings.files import read_settings, read_yaml

RELEASED = Path(__file__).parents[1] / "released"


def test_its_settings_are_read_and_its_graph_finds_its_stages_and_their_code():
    stages = [
        own.get("do", own) for own in read_yaml(RELEASED / "0.1.0-dvc.yaml")["stages"].values()
    ]

    code = [dep for own in stages for dep in own["deps"] if dep.startswith("${code}")]

    assert read_settings(RELEASED / "0.1.0-params.yaml").study.subject == "hip"
    assert len(code) > 100
    assert [
        dep for dep in code if not Path(dep.replace("${code}", str(layout.PACKAGE))).exists()
    ] == []


def test_model_cards_of_format_1_measure_the_same(trained, tmp_path):
    models = shutil.copytree(trained / "models", tmp_path / "models")
    fields = "notice lineage task size channels structures cutoffs kind segmenters adequacy_method"
    for path in models.rglob("*.json"):
        card = json.loads(path.read_text())
        old = {key: card[key] for key in [*fields.split(), "adequacy_threshold"] if key in card}
        path.write_text(json.dumps(old | {"format": 1}))
    scan = coxa.read_scan(min((trained / "data/simulated/infants/scans").iterdir()))

    old, new = (coxa.Measurer(folder)(scan)[0] for folder in (models, trained / "models"))

    assert (old.status, old.alpha_deg, old.adequacy) == (new.status, new.alpha_deg, new.adequacy)


def test_a_folder_of_results_keeps_its_rows(tmp_path):
    result = {"frame": 0, "status": "ok", "reasons": ["a", "b"], "alpha_deg": 61.0}
    record = {"format": 1, "source": "0", "line": {"scan": "a.png", "results": [result]}}
    (tmp_path / ".coxa").mkdir()
    (tmp_path / ".coxa/a.json").write_text(json.dumps(record))

    ResultsFolder(tmp_path).write_table()

    (row,) = pd.read_csv(tmp_path / "results.csv").to_dict("records")
    assert (row["scan"], row["alpha_deg"], row["reasons"]) == ("a.png", 61, "a | b")
