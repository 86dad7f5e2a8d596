import numpy as np
import pytest
import torch

from coxa.nets.line_network import _axis
from coxa.training.muon import Muon, orthogonalised


@pytest.mark.parametrize("bearing_deg", [-20, 0, 35, 78])
def test_a_lines_axis_has_twice_its_angle(bearing_deg):
    y, x = np.ogrid[-20:21, -20:21]
    z = (x + 1j * y) * np.exp(-1j * np.radians(bearing_deg))
    line = torch.tensor(np.exp(-(z.real**2) / 40 - z.imag**2 / 3))

    assert np.degrees(_axis(line[None, None]).angle().item()) / 2 == pytest.approx(
        bearing_deg, abs=0.05
    )


@pytest.mark.parametrize("shape", [(16, 40), (40, 16)])
def test_an_update_is_about_as_long_in_every_direction(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * torch.linspace(
        0.2, 5, shape[1]
    )

    values = torch.linalg.svdvals(orthogonalised(matrix))

    assert values.min() > 0.6 and values.max() < 1.25


def test_muon_fits_wide_and_narrow_weights():
    torch.manual_seed(0)
    layer, truth = torch.nn.Linear(16, 16), torch.nn.Linear(16, 16).requires_grad_(False)
    inputs, optimizer = torch.randn(200, 16), Muon(layer.parameters(), 0.01, 0.0)

    for _ in range(200):
        optimizer.zero_grad()
        (loss := (layer(inputs) - truth(inputs)).square().mean()).backward()
        optimizer.step()

    assert loss < 1e-3
