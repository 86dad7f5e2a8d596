import numpy as np
import pytest
from scipy import stats

import coxa
from coxa.anatomy.head import sphere_through
from coxa.hip.adequacy.criteria import view_criteria
from coxa.hip.findings import measure_masks
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.echo import Scanner, _speckle, render
from coxa.simulate.hip.infant import simulate_infant
from coxa.simulate.hip.probe import FAULTS, Field
from coxa.simulate.hip.tissue import Tissue


def errors_of_the_labels(kind, names):
    cohort, errors = Cohort(kind=kind, exams=1, sweeps=1, doubtful=0, inadequate=0), []
    for sweep in (sweep for infant in range(5) for sweep in simulate_infant(cohort, 3, infant)):
        (result,) = coxa.measure(sweep.scan, sweep.labels)
        assert result.status == "ok"
        errors.append([getattr(result, name) - sweep.row[f"true_{name}"] for name in names])
    return np.abs(errors)


def test_a_volumes_truth_agrees_with_measuring_its_labels():
    errors = errors_of_the_labels("volumes", ["alpha_deg", "beta_deg", "fhc_percent", "ocr_mm"])

    assert (errors.max(axis=0) < [1.5, 4, 3, 1.5]).all()


def test_a_frames_truth_agrees_on_average_with_tangents_on_its_labels():
    # The two constructions share no code, and pivot at different places on a curved ilium.
    errors = errors_of_the_labels("frames", ["alpha_deg", "beta_deg", "fhc_percent"])

    assert (errors.mean(axis=0) < [1.5, 4, 3]).all()
    assert errors[:, 0].max() < 5


def test_key_points_give_the_true_head_even_when_it_is_cut():
    cohort = Cohort(exams=2, sweeps=4, doubtful=0.5, inadequate=0.5, voxel_mm=0.9)

    for sweep in (sweep for infant in range(3) for sweep in simulate_infant(cohort, 0, infant)):
        radius = sphere_through(sweep.head_points).radius
        assert radius == pytest.approx(sweep.row["true_head_radius_mm"])


def test_each_fault_is_named_by_the_criteria_with_advice():
    cohort = Cohort(exams=2, sweeps=3, doubtful=0, inadequate=0.5, voxel_mm=0.6)
    named = set()

    for sweep in (sweep for infant in range(4) for sweep in simulate_infant(cohort, 0, infant)):
        criteria = view_criteria(
            measure_masks(sweep.labels, sweep.scan.probe_affine, True),
            sweep.scan.array,
            sweep.labels,
            sweep.scan.probe_affine,
        )
        unmet = {
            criterion.code: criterion.complaint for criterion in criteria if criterion.score < 0.5
        }
        assert (sweep.row["fault"] in unmet) if sweep.row["fault"] else not unmet
        assert all("the probe" in complaint for complaint in unmet.values())
        named.add(sweep.row["fault"])

    assert named == {None, *FAULTS}


@pytest.mark.parametrize("looks", [1, 3])
@pytest.mark.parametrize("psf", [(0, 1.2, 2), (0, 0.2, 0.4)], ids=["fine pixels", "coarse pixels"])
def test_speckle_follows_the_law_of_random_scatterers(psf, looks):
    power = _speckle(np.random.default_rng(0), (1, 500, 500), np.array(psf), looks)

    assert stats.kstest(power.ravel(), stats.gamma(looks, scale=1 / looks).cdf).statistic < 0.015


def test_bone_casts_a_shadow():
    scatter, bone = np.ones((1, 400, 500), np.float32), np.zeros((1, 400, 500), np.float32)
    bone[:, 100:140, 400:] = 1
    scanner = Scanner(
        (0.12, 0.12, 0.3), 1, 1, 0, white_db=20, range_db=60, gamma=1, clutter=0, haze=0, haze_mm=1
    )

    grey = render(
        np.random.default_rng(0),
        Tissue(scatter, 0 * bone, bone, {}),
        scanner,
        Field((500, 400, 1), (0.1, 0.1, 1)),
    )[0]

    assert grey[160:, :350].mean() > 150
    assert grey[160:, 440:].max() == 0


def test_the_command_is_repeatable_and_overwrites_nothing(tmp_path, coxa_command):
    for name in "ab":
        assert (
            coxa_command(
                "simulate", tmp_path / name, "--kind", "frames", "--patients", 1, "--seed", 5
            ).status
            == 0
        )

    study = coxa.read_study(tmp_path / "a" / "study.csv")
    assert study.groupby(["side", "exam"]).size().tolist() == [2, 2, 2, 2]
    assert all(
        (tmp_path / "a" / scan).read_bytes() == (tmp_path / "b" / scan).read_bytes()
        for scan in study["scan"]
    )
    assert coxa_command("simulate", tmp_path / "a").status == 2
    assert coxa.read_study(tmp_path / "a" / "study.csv").equals(study)


def test_by_default_the_command_makes_none_of_a_workspaces_infants(tmp_path, coxa_command):
    def alphas(name, *options):
        done = coxa_command("simulate", tmp_path / name, "--kind=frames", "--patients=1", *options)
        return set(coxa.read_study(tmp_path / name / "study.csv")["true_alpha_deg"]), done.err

    (new, _), (trained_on, warning) = alphas("new"), alphas("demo", "--seed", 0)

    assert new.isdisjoint(trained_on)
    assert "train on" in warning
