from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score

from coxa.metrics.agreement import bland_altman, concordance
from coxa.metrics.icc import FORMS, icc
from coxa.metrics.significance import auc, bootstrap_ci95, contrasts, holm, mean_ci95


@pytest.fixture
def table(public_data):
    return lambda name: pd.read_csv(public_data / "statistics" / f"{name}.csv")


def test_the_six_forms_match_shrout_and_fleiss(table):
    ratings = table("shrout_fleiss_1979").to_numpy(float)[:, 1:]

    for form, row in zip(FORMS, table("shrout_fleiss_1979_expected").itertuples(), strict=True):
        found = icc(ratings, form)
        assert found.value == pytest.approx(row.icc, abs=1e-4)
        assert (found.f, found.df1, found.df2) == pytest.approx((row.F, row.df1, row.df2), abs=5e-3)
        assert found.p == pytest.approx(row.p, abs=1e-6)
        assert found.ci95 == pytest.approx((row.ci95_low, row.ci95_high), abs=5e-3)


def test_every_form_and_null_value_matches_irr(table):
    ratings = {name: table(name).iloc[:, 1:] for name in ("shrout_fleiss_1979", "irr_anxiety")}
    ratings["pefr_wright1_wright2"] = table("bland_altman_1986_pefr")[["wright1", "wright2"]]

    for row in table("irr_0.84.1_output").itertuples():
        model = "" if row.model == "oneway" else row.type[0]
        form = model + ("1" if row.unit == "single" else "k")

        found = icc(ratings[row.dataset].to_numpy(float), form, row.r0, as_irr=True)

        expected = (row.icc, row.ci95_low, row.ci95_high, row.F, row.df1, row.df2, row.p)
        assert np.hstack(astuple(found)) == pytest.approx(expected, rel=1e-7), row


def test_peak_flow_matches_bland_altman_and_lin(table):
    flow = table("bland_altman_1986_pefr").astype(float)
    published = table("bland_altman_1986_expected").set_index("quantity")["value"]
    lin = table("lin_ccc_pefr_expected").iloc[0]

    found = bland_altman(flow["mini1"].to_numpy(), flow["wright1"].to_numpy(), sds=2)
    agreed = concordance(flow["wright1"].to_numpy(), flow["mini1"].to_numpy())

    ours = np.hstack(
        [
            found.bias,
            found.sd_differences,
            found.limits_of_agreement,
            found.bias_ci95,
            found.lower_limit_ci95,
            found.upper_limit_ci95,
        ]
    )
    # The paper rounds at each step.
    assert ours == pytest.approx(published.drop(["se_mean", "se_loa"]).to_numpy(), abs=0.2)
    assert (agreed.ccc, *agreed.ccc_ci95) == pytest.approx((lin.ccc, lin.ci95_low, lin.ci95_high))


def test_a_steady_offset_lowers_agreement_but_not_consistency():
    first = np.array([50.0, 55, 60, 65, 70])  # variance 62.5; an offset of 10 adds 10²/2
    ratings = np.column_stack([first, first + 10])

    assert icc(ratings, "c1").value == pytest.approx(1)
    assert icc(ratings, "a1").value == pytest.approx(62.5 / (62.5 + 50))


@given(seed=st.integers(0, 999), scale=st.floats(0.01, 100), form=st.sampled_from(FORMS))
def test_an_icc_ignores_the_unit_and_lies_in_its_interval(seed, scale, form):
    rng = np.random.default_rng(seed)
    ratings = rng.normal(size=(12, 1)) * 3 + rng.normal(size=(12, 3))

    found = icc(ratings, form)

    assert icc(ratings * scale + 7, form).value == pytest.approx(found.value)
    assert found.ci95[0] < found.value < found.ci95[1] <= 1


def test_holm_steps_down_and_stays_monotone():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


@given(seed=st.integers(0, 999))
def test_auc_agrees_with_scikit_learn_on_ties(seed):
    scores, labels = np.random.default_rng(seed).integers(5, size=30) / 4, np.arange(30) % 3 == 0

    assert auc(labels, scores) == pytest.approx(roc_auc_score(labels, scores))


def test_repeating_each_infants_scans_adds_no_certainty():
    first, second = np.random.default_rng(0).normal(size=(2, 8))
    infants = np.repeat(np.arange(8), 20)

    (pair,) = contrasts({"a": first[infants], "b": second[infants]}, infants)

    assert pair.p_paired_holm == pytest.approx(stats.ttest_rel(first, second).pvalue)
    assert pair.p_unpaired == pytest.approx(stats.ttest_ind(first[infants], second[infants]).pvalue)
    assert pair.ci95 == pytest.approx(mean_ci95(second - first, np.arange(8)))
    assert pair.ci95 == pytest.approx(
        bootstrap_ci95(lambda some: (second - first)[infants][some].mean(), infants)
    )
