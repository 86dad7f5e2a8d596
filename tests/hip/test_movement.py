import numpy as np
import pytest
from scipy import ndimage

import coxa
from coxa.settings.cohort import Cohort
from coxa.simulate.hip.infant import simulate_infant


@pytest.fixture(scope="module", params=["speckle", "pulses"])
def still(request):
    cohort = Cohort(exams=1, sweeps=1, doubtful=0, inadequate=0, variety="wide", echo=request.param)
    return next(simulate_infant(cohort, 3, 0))


def jolted(array, still, mm):
    """Shift the slices past the head's middle along the probe."""
    middle = round(ndimage.center_of_mass(still.labels["femoral_head"])[0])
    shifted = ndimage.shift(array[middle:], (0, 0, mm / still.scan.spacing_mm[0]), order=0)
    return np.concatenate([array[:middle], shifted])


def test_a_spoilt_head_mask_is_no_movement(still):
    labels = still.labels | {"femoral_head": jolted(still.labels["femoral_head"], still, 3)}

    (result,) = coxa.measure(still.scan, labels)

    assert result.status == "ok" and "movement" not in result.reason_codes


@pytest.mark.parametrize("mm", [-2, 4])
def test_a_jolt_in_the_echoes_is_movement_whatever_the_masks_say(still, mm):
    scan = coxa.Scan(jolted(still.scan.array, still, mm), "volume", still.scan.affine)

    (result,) = coxa.measure(scan, still.labels)

    assert (result.status, result.reason_codes[0]) == ("inadequate", "movement")
    assert float(result.reasons[0].split(" by ")[1].split()[0]) == pytest.approx(abs(mm), abs=0.7)
