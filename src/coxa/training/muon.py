"""Muon (Jordan et al. 2024) for convolutions. PyTorch's own takes only matrices, in bfloat16."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_MIN_SIDE = 16  # a narrower layer, such as the first or the last, is left to Adam
_NEWTON_SCHULZ, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAM_RMS = 0.2  # of Adam's usual update, so that its learning rates carry over


class Muon(torch.optim.Optimizer):
    """Steps along each layer's orthogonalised momentum, and as AdamW for all other weights."""

    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(weights, {"lr": lr, "weight_decay": weight_decay})

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        with torch.no_grad():
            for group in self.param_groups:
                for weights in group["params"]:
                    if weights.grad is not None:
                        decay = group["weight_decay"] * (weights.ndim > 1)
                        update = self._update(weights.grad, self.state[weights])
                        weights.mul_(1 - group["lr"] * decay).sub_(update, alpha=group["lr"])
        return loss

    def _update(self, gradient: Tensor, state: dict[str, Any]) -> Tensor:
        if not state:
            state |= {"steps": 0, "mean": torch.zeros_like(gradient)}
        state["steps"] += 1
        mean = state["mean"].lerp_(gradient, 1 - _MOMENTUM)
        if min(len(gradient), gradient[0].numel()) >= _MIN_SIDE:
            matrix = gradient.lerp(mean, _MOMENTUM).flatten(1)
            scale = _ADAM_RMS * max(matrix.shape) ** 0.5
            return orthogonalised(matrix).mul_(scale).reshape(gradient.shape)
        squares = state.setdefault("squares", torch.zeros_like(gradient))
        squares.lerp_(gradient.square(), 1 - _SQUARES_MOMENTUM)
        spread = (squares / (1 - _SQUARES_MOMENTUM ** state["steps"])).sqrt_().add_(1e-8)
        return mean / spread.mul_(1 - _MOMENTUM ** state["steps"])


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return a matrix with the same singular vectors, and singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        polynomial = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, polynomial, matrix, beta=linear)
    return matrix
