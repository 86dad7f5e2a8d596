"""Augmentation of a whole batch on its device, in a single warp."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from coxa.settings.method import Augmentation

_ELASTIC_NODES = 5


def warp(pictures: Tensor, limits: Augmentation) -> tuple[Tensor, Tensor]:
    """Zoom, stretch, turn, flip, shift and bend each sample, with one resampling for all channels.

    Returns:
        The pictures, and each sample's (dims, dims + 1) affine from its new positions to its old
        ones, in halves of the longest side and in the order x, y, z. It stays on the host.
    """
    count, _, *size = pictures.shape
    dims, device = len(size), pictures.device

    def draw(limit: float, *shape: int) -> Tensor:
        return (torch.rand(count, *shape) * 2 - 1) * limit

    scales = 1 / ((1 + draw(limits.zoom, 1)) * (1 + draw(limits.stretch, dims)))
    for axis in ("xyz".index(name) for name in limits.flip if name in "xyz"[:dims]):
        scales[:, axis] *= torch.where(draw(1) < 0, -1, 1)
    turns = draw(math.radians(limits.rotation_deg), dims, dims).triu(1)
    linear = torch.linalg.matrix_exp(turns - turns.mT) * scales[:, None]
    affine = torch.cat([linear, draw(2 * limits.shift / max(size), dims, 1)], dim=2)

    # PyTorch's coordinates run from -1 to 1 on every axis, whatever its length.
    sides = torch.tensor([length / max(size) for length in size[::-1]])
    theta = affine * functional.pad(sides, (0, 1), value=1) / sides[:, None]
    grid = _grid(theta.to(device, non_blocking=True), size)
    if limits.elastic:
        nodes = draw(2 * limits.elastic / max(size), dims, *[_ELASTIC_NODES] * dims)
        nodes *= (draw(1, *[1] * (dims + 1)) > 0) / sides.reshape(-1, *[1] * dims)
        mode = "trilinear" if dims == 3 else "bilinear"
        grid += functional.interpolate(
            nodes.to(device, non_blocking=True), size, mode=mode
        ).movedim(1, -1)
    return functional.grid_sample(pictures, grid, align_corners=False), affine


def move_spheres(spheres: Tensor, affine: Tensor) -> Tensor:
    """Return where (centre, radius) rows lie after the warp that `affine` describes."""
    to_new = torch.linalg.inv(affine[..., :-1])
    centres = (to_new @ (spheres[:, :-1] - affine[..., -1])[..., None])[..., 0]
    zoom = torch.linalg.det(to_new).abs() ** (1 / centres.shape[1])
    return torch.cat([centres, spheres[:, -1:] * zoom[:, None]], dim=1)


def retone(channels: list[Tensor], limits: Augmentation) -> None:
    """Change each sample's gamma and gain in place, alike in all these channels."""
    if channels:
        shape = (len(channels[0]), *[1] * (channels[0].ndim - 1))
        gamma = channels[0].new_empty(shape).uniform_(*limits.gamma)
        gain = channels[0].new_empty(shape).uniform_(1 - limits.gain, 1 + limits.gain)
        if limits.black:
            black = channels[0].new_empty(shape).uniform_(-limits.black, limits.black).clamp_(min=0)
            for channel in channels:
                channel.sub_(black).div_(1 - black)
        for channel in channels:
            channel.clamp_(min=1e-6).log_().mul_(gamma).exp_().mul_(gain).clamp_(max=1)


def _grid(theta: Tensor, size: list[int]) -> Tensor:
    """Return what `affine_grid` does, as a sum of one line for each axis: several times faster."""
    count, dims, _ = theta.shape
    grid = theta[..., -1].reshape(count, dims, *[1] * dims)
    for axis, length in enumerate(size):
        line = (2 * torch.arange(length, device=theta.device) + 1) / length - 1
        shape = [length if other == axis else 1 for other in range(dims)]
        grid = grid + (theta[..., dims - 1 - axis, None] * line).reshape(count, dims, *shape)
    return grid.movedim(1, -1)
