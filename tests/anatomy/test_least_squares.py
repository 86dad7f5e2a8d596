import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares

from coxa.anatomy.least_squares import robust_least_squares


@given(seed=st.integers(0, 999), max_radius=st.sampled_from([0.9, np.inf]))
def test_the_descent_ends_where_scipys_does_among_outliers_and_at_a_bound(seed, max_radius):
    rng = np.random.default_rng(seed)
    points = np.exp(1j * rng.uniform(0, 4, 80)) + rng.normal(0, 0.02, 80)
    points[:8] *= rng.uniform(0.3, 2, 8)
    start = np.append(rng.normal(0, 0.2, 2), 0.5)
    bounds = np.array([[-np.inf, -np.inf, 0], [np.inf, np.inf, max_radius]])

    def off_circle(terms):
        x, y, radius = terms.T[..., None]
        return np.abs(points - x - 1j * y) - radius

    expected = least_squares(off_circle, start, bounds=bounds, loss="soft_l1", f_scale=0.05).x

    assert robust_least_squares(off_circle, start, bounds, 0.05) == pytest.approx(
        expected, abs=2e-3
    )
