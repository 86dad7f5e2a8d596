"""The whole workflow, on a small `legs` profile."""

import json
import shutil

import numpy as np

import coxa
from coxa.settings.cohort import Cohort
from coxa.simulate.legs.radiograph import simulate_radiograph


def test_the_trained_model_measures_the_hka_of_new_patients(legs_workspace, tmp_path):
    """So brief a training draws unsurely, so its card is told to ask for less."""
    models = shutil.copytree(legs_workspace / "models", tmp_path / "models")
    card = json.loads((models / "measurer.json").read_text())
    card["certainty_thresholds"] = {"clear_region": 0.4, "clear_bone": 0.6}
    (models / "measurer.json").write_text(json.dumps(card))
    measurer, cohort = coxa.Measurer(models), Cohort(kind="legs", inadequate=0, pixel_mm=1.2)

    pairs = []
    for film in (simulate_radiograph(cohort, 99, number) for number in range(8)):
        found = {leg.side: leg.hka_deg for leg in measurer(film.scan)}
        pairs += [(found.get(row["side"]), row["true_hka_deg"]) for row in film.rows]

    measured, true = np.array([pair for pair in pairs if pair[0] is not None]).T
    assert len(measured) >= len(pairs) / 2
    assert np.abs(measured - true).mean() < 1 < np.abs(true - np.median(true)).mean() / 2
